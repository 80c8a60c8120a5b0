/* The state of one download. */
#ifndef CTK_NET_TRANSFER_H
#define CTK_NET_TRANSFER_H

#include "ctk/net/http.h"

#include <curl/curl.h>

/* What one request and its answer came to. */
typedef struct {
    CURLcode result;
    long code;
    uint64_t position; /* in the file, of the next byte of the body */
    uint64_t alive_at; /* when the body had ALIVE_SIZE bytes */
    curl_off_t alive_size;
    bool refused; /* by the sink or a stop, and the error is filled */
    bool stalled;
    int socket_error; /* the errno of a socket that could not be made */
    char detail[CURL_ERROR_SIZE];
} exchange;

typedef struct {
    ctk_arena *arena;
    ctk_http *http;
    ctk_http_request *request;
    CURL *easy;
    const char *address;
    uint64_t received;
    uint64_t stall_ms;
    bool no_ranges;
    exchange last;
    ctk_error *err;
} transfer;

/* For an answer that is not the file, and for a request that failed. Both fill the error, and say
 * whether another try may help. */
bool ctk_http_explain_response(transfer *t);
bool ctk_http_explain_failure(transfer *t);

#endif

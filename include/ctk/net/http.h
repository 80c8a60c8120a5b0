/* One GET, through redirects, retries and cut connections. Any thread may call this. */
#ifndef CTK_NET_HTTP_H
#define CTK_NET_HTTP_H

#include "ctk/base/stream.h"
#include "ctk/net/location.h"

#include <stdatomic.h>

/* The connections that stay open between requests. They close with the arena. */
typedef struct ctk_http ctk_http;
ctk_http *ctk_http_new(ctk_arena *arena);

typedef struct {
    const ctk_location *location;
    const char *path;
    uint64_t size;  /* 0 if it is not known */
    uint64_t start; /* the sink has this many bytes already */
    bool decode;    /* undo any Content-Encoding, although none is asked for */
    ctk_sink *sink;
    void *context;
    /* The buffer that the sink fills, to be emptied before each try; NULL to resume instead. */
    ctk_buffer *whole;
    const atomic_bool *stop; /* may be NULL */
    long answer;             /* a result: the last HTTP status, or 0 if none came */
    char encoding[32];       /* a result: the Content-Encoding of the file, or "" */
} ctk_http_request;

bool ctk_http_get(ctk_http *http, ctk_http_request *request, ctk_error *err);

/* For a file with no checksum: is a Content-Encoding to be undone? Servers often give a .gz file
 * that header without encoding it again. */
bool ctk_http_should_decode(const char *path);
/* From now on, asks proxies not to answer from their caches. No request may be in progress. */
void ctk_http_bypass_caches(ctk_http *http);

/* Is LOCATION, one of these LOCATIONS, not to be asked again in this run, because it hung? */
bool ctk_http_is_given_up(ctk_http *http, ctk_locations locations, const ctk_location *location);

/* How long a transfer may stall before it is retried. */
uint64_t ctk_stall_ms(void);
/* The wait before the first retry. */
uint64_t ctk_retry_delay_ms(void);

#endif

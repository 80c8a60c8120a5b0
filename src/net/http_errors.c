/* Why a download failed: the server, a proxy, or this machine. */
#include "transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* libcurl says so itself only from version 8.7. An https request is tunnelled, so its answer is
 * always the server's. */
static bool was_relayed_by_proxy(const transfer *t)
{
    const char *url = NULL;
    char *port = NULL;
    long connected = 0;
    curl_easy_getinfo(t->easy, CURLINFO_EFFECTIVE_URL, &url);
    curl_easy_getinfo(t->easy, CURLINFO_PRIMARY_PORT, &connected);
    CURLU *parsed = ctk_must(curl_url());
    bool relayed = url && strncasecmp(url, "http:", 5) == 0 &&
                   curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                   curl_url_get(parsed, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                   strtol(port, NULL, 10) != connected;
    curl_free(port);
    curl_url_cleanup(parsed);
    return relayed;
}

static bool is_temporary(long code)
{
    return code == 408 || code == 429 || code >= 500;
}

static bool explain_proxy(transfer *t, const char *who, long code)
{
    ctk_fail(t->err, CTK_UNREACHABLE, "%s: %s answered HTTP %ld", t->address, who, code);
    if (code == 407)
        ctk_remedy(t->err, "put the proxy's login in http_proxy and https_proxy");
    else
        ctk_remedy(t->err, "check that the proxy in http_proxy or https_proxy allows this server, "
                           "add the server to no_proxy, or name another with --mirror");
    return is_temporary(code);
}

bool ctk_http_explain_response(transfer *t)
{
    long code = t->last.code;
    if (code == 407)
        return explain_proxy(t, "the proxy", code);
    if (code == 403 && was_relayed_by_proxy(t)) {
        explain_proxy(t, "the proxy, or the server behind it,", code);
        t->err->withheld = true;
        return false;
    }
    ctk_fail(t->err, CTK_UNREACHABLE, "%s: the server answered HTTP %ld", t->address, code);
    t->err->absent = code == 404 || code == 410;
    t->err->withheld = code == 403;
    if (code == 401 || code == 403)
        ctk_remedy(t->err, "put that server's login in ~/.netrc, or name another with --mirror");
    t->no_ranges |= code == 416;
    return code == 416 || is_temporary(code);
}

/* The errno of a limit of this machine that made the request fail, or 0. */
static int local_cause(const exchange *x)
{
    if (x->result == CURLE_OUT_OF_MEMORY || strstr(x->detail, "thread failed to start"))
        return ENOMEM;
    return x->result == CURLE_COULDNT_CONNECT ? x->socket_error : 0;
}

bool ctk_http_explain_failure(transfer *t)
{
    const exchange *x = &t->last;
    long tunnel = 0;
    curl_easy_getinfo(t->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel);
    if (tunnel >= 300)
        return explain_proxy(t, "the proxy", tunnel);
    errno = local_cause(x);
    if (errno)
        return ctk_fail_errno(t->err, "cannot fetch %s", t->address);
    if (x->result == CURLE_BAD_CONTENT_ENCODING) {
        ctk_fail(t->err, CTK_UNREACHABLE,
                 "%s was sent with Content-Encoding: %s, which was not asked for and cannot be "
                 "decoded",
                 t->address, t->request->encoding);
        return ctk_remedy(t->err, "turn off compression on that server or proxy, or name another "
                                  "with --mirror");
    }
    /* libcurl may quote a proxy's address, password and all. */
    const char *why =
        *x->detail && !strchr(x->detail, '@') ? x->detail : curl_easy_strerror(x->result);
    if (x->stalled)
        why = ctk_format(t->arena, "the transfer stalled for %g s", (double)t->stall_ms / 1000);
    else if (x->result == CURLE_OK || x->result == CURLE_PARTIAL_FILE)
        why = ctk_format(t->arena, "the transfer was cut off after %" PRIu64 " bytes", t->received);
    else if (x->position > t->received)
        why = "the server sent the wrong range";
    t->no_ranges |= x->position > t->received;
    ctk_fail(t->err, CTK_UNREACHABLE, "cannot fetch %s: %s", t->address, why);
    switch (x->result) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return ctk_remedy(t->err, "install ca-certificates, name a private CA's certificate in "
                                  "CURL_CA_BUNDLE, or name another server with --mirror");
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return t->received > t->request->start;
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return false;
    default:
        return true;
    }
}

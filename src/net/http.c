#include "transfer.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    DEFAULT_RETRIES = 4,
    DEFAULT_DELAY_MS = 500,
    DEFAULT_STALL_MS = 20000,
    MAX_DELAY_MS = 60000,
    MAX_RESUMES = 50, /* and one more for each megabyte received */
    MAX_REDIRECTS = 10,
    MAX_IGNORED_BODY = 64 * 1024,
    LEAST_PROGRESS = 256, /* bytes in one stall period; less is a stall too */
};

struct ctk_http {
    pthread_mutex_t lock;
    ctk_arena arena;
    CTK_VECTOR(CURL *) idle;
    bool bypass_caches;
    /* The roots of locations. */
    ctk_strings answered; /* a request got a complete answer */
    ctk_strings hung;     /* a request stalled until its last try */
};

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    uint64_t value = 0;
    return text && ctk_parse_u64(text, &value) && value <= UINT32_MAX ? value : fallback;
}

uint64_t ctk_stall_ms(void)
{
    return setting("CTK_SYSROOT_STALL_MS", DEFAULT_STALL_MS);
}

uint64_t ctk_retry_delay_ms(void)
{
    return setting("CTK_SYSROOT_RETRY_DELAY_MS", DEFAULT_DELAY_MS);
}

static void close_connections(void *object)
{
    ctk_http *http = object;
    CTK_EACH (easy, http->idle)
        curl_easy_cleanup(*easy);
    ctk_arena_free(&http->arena);
}

ctk_http *ctk_http_new(ctk_arena *arena)
{
    ctk_http *http = CTK_NEW(arena, ctk_http);
    pthread_mutex_init(&http->lock, NULL);
    ctk_arena_defer(arena, close_connections, http);
    return http;
}

void ctk_http_bypass_caches(ctk_http *http)
{
    http->bypass_caches = true;
}

bool ctk_http_should_decode(const char *path)
{
    return !ctk_ends_with(path, ".gz") && !ctk_ends_with(path, ".tgz");
}

/* The last mirror left is asked again if it has ever answered, so that one optional file that
 * hangs does not stop the rest. */
bool ctk_http_is_given_up(ctk_http *http, ctk_locations locations, const ctk_location *location)
{
    pthread_mutex_lock(&http->lock);
    bool dispensable = !ctk_strings_have(http->answered, location->root);
    CTK_EACH (other, locations)
        dispensable |= !other->optional && !ctk_strings_have(http->hung, other->root);
    const bool hung = ctk_strings_have(http->hung, location->root);
    pthread_mutex_unlock(&http->lock);
    return hung && dispensable;
}

static bool has_file(long code)
{
    return code == 200 || code == 206;
}

static size_t on_header(char *data, size_t one, size_t size, void *context)
{
    static const char label[] = "content-range: bytes ";
    static const char encoding_label[] = "content-encoding:";
    transfer *t = context;
    char line[64] = "";
    memcpy(line, data, size < sizeof line ? size : sizeof line - 1);
    curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &t->last.code);
    if (has_file(t->last.code) && strncasecmp(line, label, strlen(label)) == 0)
        t->last.position = strtoull(line + strlen(label), NULL, 10);
    if (has_file(t->last.code) && strncasecmp(line, encoding_label, strlen(encoding_label)) == 0) {
        const char *name = ctk_trim(t->arena, line + strlen(encoding_label));
        if (strcasecmp(name, "identity") != 0)
            snprintf(t->request->encoding, sizeof t->request->encoding, "%s", name);
    }
    return one * size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    transfer *t = context;
    exchange *x = &t->last;
    if (!has_file(x->code))
        return x->alive_size < MAX_IGNORED_BODY ? one * size : 0;
    if (x->position > t->received)
        return 0;
    /* A server that ignores Range sends again what the sink already has. */
    uint64_t known = t->received - x->position;
    x->position += size;
    if (known >= size)
        return size;
    t->received = x->position;
    x->refused =
        !t->request->sink(t->request->context, (ctk_bytes){data + known, size - known}, t->err);
    return x->refused ? 0 : size;
}

/* libcurl calls this at least once a second. */
static int on_progress(void *context, curl_off_t total, curl_off_t size, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)total, (void)to_send, (void)sent;
    transfer *t = context;
    exchange *x = &t->last;
    if (size - x->alive_size >= LEAST_PROGRESS) {
        x->alive_size = size;
        x->alive_at = ctk_now_ms();
    }
    x->stalled |= ctk_now_ms() - x->alive_at > t->stall_ms;
    x->refused = x->refused || !ctk_keep_going(t->request->stop, t->err);
    return x->stalled || x->refused;
}

/* libcurl would report a lack of descriptors as a server that cannot be reached. */
static curl_socket_t on_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    (void)purpose;
    transfer *t = context;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0 && ctk_is_out_of_resources(errno))
        t->last.socket_error = errno;
    return fd;
}

/* libcurl reads the proxy variables itself, but leaves these to the curl command. */
static void set_ca_options(CURL *easy)
{
    /* A release's libcurl knows only Debian's path. The others are Fedora's, SUSE's and Alpine's.
     */
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *bundle = ctk_getenv("CURL_CA_BUNDLE");
    if (!bundle && ctk_getenv("SSL_CERT_DIR")) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, ctk_getenv("SSL_CERT_DIR"));
        curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, ctk_getenv("SSL_CERT_DIR"));
    }
    bundle = bundle ? bundle : ctk_getenv("SSL_CERT_FILE");
    for (size_t i = 0; !bundle && i < CTK_COUNT(bundles); i++)
        bundle = access(bundles[i], R_OK) == 0 ? bundles[i] : NULL;
    /* Without a bundle, the directory /etc/ssl/certs still counts. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, bundle);
}

static bool same_server(const char *url, const char *base)
{
    const char *host = strstr(base, "://") + 3;
    size_t size = (size_t)(host - base) + strcspn(host, "/");
    return strncasecmp(url, base, size) == 0 && url[size] == '/';
}

static void configure(transfer *t, const char *url)
{
    CURL *easy = t->easy;
    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "ctk-sysroot/" PACKAGE_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 256L * 1024);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, t->last.detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, t);
    if (t->request->decode)
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity");
    static char header[] = "Cache-Control: no-cache";
    static struct curl_slist no_cache = {header, NULL};
    if (t->http->bypass_caches)
        curl_easy_setopt(easy, CURLOPT_HTTPHEADER, &no_cache);
    set_ca_options(easy);
    const ctk_location *location = t->request->location;
    if (location->login && same_server(url, location->base)) {
        const char *colon = strchrnul(location->login, ':');
        const char *user = ctk_copy_n(t->arena, location->login, (size_t)(colon - location->login));
        curl_easy_setopt(easy, CURLOPT_USERNAME, ctk_url_decode(t->arena, user));
        curl_easy_setopt(easy, CURLOPT_PASSWORD, ctk_url_decode(t->arena, *colon ? colon + 1 : ""));
    } else {
        curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, ctk_getenv("NETRC"));
    }
    /* A range counts encoded bytes, and a decoder cannot start in the middle. */
    if (t->received && !t->no_ranges && !(t->request->decode && *t->request->encoding))
        curl_easy_setopt(easy, CURLOPT_RANGE, ctk_format(t->arena, "%" PRIu64 "-", t->received));
}

/* Redirects are followed here, so that each step gets only its own server's credentials. Fails
 * only where trying again is out of the question. */
static bool follow(transfer *t)
{
    const char *query = t->request->location->query;
    const char *url = ctk_format(t->arena, "%s%s", t->address, query ? query : "");
    for (int steps = 0; steps <= MAX_REDIRECTS; steps++) {
        t->last = (exchange){.alive_at = ctk_now_ms()};
        configure(t, url);
        t->last.result = curl_easy_perform(t->easy);
        if (t->last.refused)
            return false;
        const char *next = NULL;
        curl_easy_getinfo(t->easy, CURLINFO_REDIRECT_URL, &next);
        if (!next || t->last.code / 100 != 3)
            return true;
        bool secure = strncasecmp(url, "https:", 6) == 0;
        if (strncasecmp(next, "https://", 8) != 0 &&
            (secure || strncasecmp(next, "http://", 7) != 0))
            return ctk_fail(t->err, CTK_UNREACHABLE,
                            "%s redirects from %s to %.*s, which is unsafe", t->address,
                            secure ? "https" : "http", (int)strcspn(next, ":@"), next);
        url = ctk_copy(t->arena, next);
    }
    return ctk_fail(t->err, CTK_UNREACHABLE, "%s redirects more than %d times", t->address,
                    MAX_REDIRECTS);
}

static bool is_complete(const transfer *t, bool advanced)
{
    const exchange *x = &t->last;
    if (x->result != CURLE_OK || !has_file(x->code))
        return false;
    if (t->received >= t->request->size || !advanced)
        return true;
    /* Without a stated length, a cut looks like the end; and a range may come in parts. */
    curl_off_t length = -1;
    curl_easy_getinfo(t->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return length >= 0 && x->code == 200;
}

static bool wait_to_retry(transfer *t, uint64_t failures)
{
    const uint64_t delay = failures ? ctk_retry_delay_ms() << MIN(failures - 1, 15) : 0;
    curl_off_t asked = 0;
    curl_easy_getinfo(t->easy, CURLINFO_RETRY_AFTER, &asked);
    if (asked > MAX_DELAY_MS / 1000)
        return ctk_fail(t->err, CTK_UNREACHABLE, "%s, and asks for a wait of %jd s", t->err->cause,
                        (intmax_t)asked);
    ctk_note("%s; trying again", t->err->cause);
    return ctk_pause(MAX(MIN(delay, MAX_DELAY_MS), (uint64_t)MAX(asked, 0) * 1000),
                     t->request->stop, t->err);
}

static bool get(transfer *t)
{
    uint64_t retries = setting("CTK_SYSROOT_RETRIES", DEFAULT_RETRIES);
    uint64_t failures = 0;
    ctk_buffer *whole = t->request->whole;
    for (uint64_t tries = 1;; tries++) {
        if (whole) {
            *whole = (ctk_buffer){.arena = whole->arena};
            t->received = 0;
        }
        uint64_t before = t->received;
        ctk_debug("GET %s", t->address);
        if (!follow(t))
            return false;
        bool advanced = t->received > before && !whole;
        if (is_complete(t, advanced))
            return true;
        bool answered = t->last.code >= 200 && !has_file(t->last.code);
        if (!(answered ? ctk_http_explain_response(t) : ctk_http_explain_failure(t)))
            return false;
        /* A stall has cost its time already, so it counts twice. */
        failures = advanced ? 0 : failures + 1 + t->last.stalled;
        if (failures > retries || tries > retries + MAX_RESUMES + t->received / 1000000)
            return ctk_fail(t->err, CTK_UNREACHABLE, "%s (try %" PRIu64 ", the last)",
                            t->err->cause, tries);
        if (!wait_to_retry(t, failures))
            return false;
    }
}

bool ctk_http_get(ctk_http *http, ctk_http_request *request, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    transfer t = {&arena,    http, request, .received = request->start, .stall_ms = ctk_stall_ms(),
                  .err = err};
    t.address = ctk_location_address(&arena, request->location, request->path);
    /* The first handle also starts libcurl, which only one thread may do. */
    pthread_mutex_lock(&http->lock);
    t.easy = http->idle.count ? http->idle.items[--http->idle.count] : ctk_must(curl_easy_init());
    pthread_mutex_unlock(&http->lock);

    const bool done = get(&t);
    request->answer = t.last.code;

    curl_easy_reset(t.easy);
    pthread_mutex_lock(&http->lock);
    CTK_PUSH(&http->arena, http->idle, t.easy);
    if (done || err->absent || t.last.stalled)
        ctk_strings_add_once(&http->arena, t.last.stalled && !done ? &http->hung : &http->answered,
                             ctk_copy(&http->arena, request->location->root));
    pthread_mutex_unlock(&http->lock);
    return done;
}

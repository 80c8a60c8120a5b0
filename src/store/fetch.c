#include "fetch.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <inttypes.h>
#include <sys/param.h>

#define WRITE_SIZE (256 << 10)
/* A wrong file is read this far past twice the right size, to see what it is. */
#define SLACK (64 << 20)
#define MAX_MEASURED_SIZE UINT64_C(256000000000)

/* One copy of the blob on its way in. A thread of its own fills the spool and takes the hash.
 * Decoders read that file, so a slow one does not hold up the download or make memory grow. */
typedef struct {
    ctk_fetch *fetch;
    ctk_http_request request; /* says where the copy is, also if it is local */
    bool is_cached;
    bool is_retry;
    struct stat local; /* all zero for a download */
    const char *item;  /* the directory of the spool, unless that is a local file itself */
    const char *file;  /* the spool */
    bool is_partial;   /* the item outlasts this run */
    ctk_spool spool;
    ctk_buffer pending; /* libcurl's chunks are too small to write one by one */
    ctk_hasher hasher;
    ctk_mismatch found;
    bool arrived;
    bool deserves_retry; /* it is wrong, perhaps because of how it was asked for */
    ctk_error failure;
} incoming;

/* Hashes no more than the blob should have, so that a right file with extra bytes is recognised at
 * once. */
static bool account(void *context, ctk_bytes chunk, ctk_error *err)
{
    incoming *a = context;
    const ctk_fetch *fetch = a->fetch;
    const uint64_t expected = fetch->measure ? MAX_MEASURED_SIZE : fetch->blob.size;
    const size_t counted = MIN(chunk.size, expected - MIN(a->found.size, expected));
    ctk_hasher_add(&a->hasher, chunk.data, counted);
    ctk_progress_add(fetch->progress, (int64_t)counted);
    a->found.size += chunk.size;
    if (a->found.size <= expected)
        return ctk_keep_going(fetch->stop, err);
    if (fetch->measure)
        return ctk_fail(err, CTK_FAILED, "%s is larger than the limit of 256 GB", a->found.address);
    if (!*a->found.sha256.hex)
        a->found.sha256 = ctk_hasher_finish(&a->hasher);
    a->found.aborted = ctk_equal(a->found.sha256.hex, fetch->blob.sha256.hex) || !a->found.file ||
                       (a->item && a->found.size - expected > expected + SLACK);
    return a->found.aborted ? ctk_fail(err, CTK_CORRUPT, "too long")
                            : ctk_keep_going(fetch->stop, err);
}

static bool flush(incoming *a, ctk_error *err)
{
    const size_t size = a->pending.size;
    a->pending.size = 0;
    if (!ctk_write_all(a->spool.fd, a->pending.data, size, a->file, err))
        return false;
    if (a->request.location->remote)
        ctk_write_behind(a->spool.fd, a->spool.available, size);
    ctk_spool_grow(&a->spool, size);
    return true;
}

static bool receive(void *context, ctk_bytes chunk, ctk_error *err)
{
    incoming *a = context;
    ctk_buffer_add(&a->pending, chunk.data, chunk.size);
    return account(a, chunk, err) && (a->pending.size < WRITE_SIZE || flush(a, err));
}

static bool download(incoming *a, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_fetch *fetch = a->fetch;
    const bool is_readable = ctk_read_all(a->spool.fd, a->file, account, a, err);
    a->request.start = a->found.size;
    if (!is_readable)
        return false;
    if (a->request.start) {
        ctk_info("  resuming %s after %s", fetch->blob.name, ctk_human_size(&arena, a->found.size));
        ctk_spool_grow(&a->spool, a->found.size);
        if (a->found.size >= fetch->blob.size)
            return true;
    }
    a->request.size = fetch->blob.size;
    a->request.sink = receive;
    a->request.context = a;
    a->request.stop = fetch->stop;
    if (ctk_http_get(fetch->store->http, &a->request, err))
        return true;
    /* Object stores answer 403 for a file that they lack. */
    err->absent |= err->withheld && a->request.path == fetch->first_path;
    return false;
}

static bool read_source(incoming *a, ctk_error *err)
{
    const ctk_fetch *fetch = a->fetch;
    if (S_ISREG(a->local.st_mode))
        return ctk_read_all(a->spool.fd, a->found.address, account, a, err);
    if (S_ISDIR(a->local.st_mode))
        return ctk_write_directory_tar(a->found.address, fetch->blob.filter, fetch->measure,
                                       a->item ? receive : account, a, err);
    return download(a, err);
}

static void *produce(void *argument)
{
    incoming *a = argument;
    CTK_SCOPED_ARENA(arena);
    a->pending.arena = &arena;
    a->arrived = read_source(a, &a->failure) || a->found.aborted;
    /* Also after a failure, for the next run to resume. */
    a->arrived &= flush(a, &a->failure);
    if (!*a->found.sha256.hex)
        a->found.sha256 = ctk_hasher_finish(&a->hasher);
    ctk_hasher_discard(&a->hasher);
    const ctk_blob *blob = &a->fetch->blob;
    const bool matches =
        a->found.size == blob->size && ctk_equal(a->found.sha256.hex, blob->sha256.hex);
    const bool is_right = a->arrived && (matches || a->fetch->measure);
    if (a->arrived && !is_right)
        ctk_fail(&a->failure, CTK_CORRUPT, "%s is corrupt", a->found.address);
    ctk_spool_end(&a->spool, is_right ? NULL : &a->failure);
    return NULL;
}

/* A wrong hash is the better explanation of any failure of the consumer, so it is reported first.
 */
static bool run(incoming *a, ctk_error *err)
{
    const ctk_fetch *fetch = a->fetch;
    const ctk_input input = {{&a->spool, 0, UINT64_MAX}, &fetch->store->pool, fetch->rank};
    pthread_t producer;
    bool threaded = fetch->consume && pthread_create(&producer, NULL, produce, a) == 0;
    if (!threaded)
        produce(a);
    bool consumed = !fetch->consume || fetch->consume(fetch, input, err);
    if (threaded)
        pthread_join(producer, NULL);
    if (!a->spool.failure)
        return consumed;
    ctk_progress_add(fetch->progress, -(int64_t)MIN(a->found.size, fetch->blob.size));
    *err = a->failure;
    const char *encoding = a->request.encoding;
    a->deserves_retry = a->arrived && !a->is_retry && (a->request.start || *encoding);
    if (!a->arrived || a->is_cached || a->deserves_retry)
        return false;
    ctk_explain_mismatch(fetch, &a->found, err);
    return a->request.decode && ctk_context(err, "after decoding Content-Encoding: %s", encoding);
}

static bool open_local_copy(incoming *a, int *fd, ctk_error *err)
{
    if (!ctk_open_local(a->request.location, a->request.path, fd, err))
        return false;
    if (fstat(*fd, &a->local) != 0)
        return ctk_fail_errno(err, "cannot read %s", a->found.address);
    return S_ISREG(a->local.st_mode) ||
           (S_ISDIR(a->local.st_mode) && a->fetch->blob.filter && !a->is_cached) ||
           ctk_fail(err, CTK_UNREACHABLE, "%s is not a file", a->found.address);
}

/* Gives a download, or the tar of a directory, a file in the cache. */
static bool open_item(ctk_arena *arena, incoming *a, int *fd, ctk_error *err)
{
    const ctk_blob *blob = &a->fetch->blob;
    ctk_cache *cache = &a->fetch->store->cache;
    ctk_close(fd);
    if (a->request.location->remote && !a->fetch->measure && !a->is_retry)
        a->item = ctk_cache_open_partial(arena, cache, blob->sha256.hex, blob->path, fd);
    a->is_partial = a->item != NULL;
    if (!a->is_partial && !ctk_cache_tmpdir(arena, cache, &a->item, err))
        return false;
    a->file = ctk_path_join(arena, a->item, CTK_ITEM_DATA);
    if (!a->is_partial)
        *fd = ctk_open(a->file, O_RDWR | O_CREAT | O_EXCL, 0666);
    return *fd >= 0 || ctk_fail_file(err, "create", a->file);
}

static bool open_spool(ctk_arena *arena, incoming *a, int *fd, ctk_error *err)
{
    const bool remote = a->request.location->remote;
    a->file = a->found.address = ctk_location_address(arena, a->request.location, a->request.path);
    if (!remote && !open_local_copy(a, fd, err))
        return false;
    if ((remote || (S_ISDIR(a->local.st_mode) && a->fetch->consume)) &&
        !open_item(arena, a, fd, err))
        return false;
    a->found.file = S_ISDIR(a->local.st_mode) ? NULL : a->file;
    ctk_spool_init(&a->spool, *fd, a->fetch->stop);
    if (S_ISREG(a->local.st_mode)) {
        ctk_spool_grow(&a->spool, (uint64_t)a->local.st_size);
        ctk_spool_end(&a->spool, NULL);
    }
    return true;
}

static bool is_unchanged(int fd, const struct stat *before)
{
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_size == before->st_size &&
           now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

static bool fetch_copy(incoming *a, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    CTK_SCOPED_FD fd = -1;
    ctk_fetch *fetch = a->fetch;
    ctk_cache *cache = &fetch->store->cache;
    const char *label = fetch->blob.path;
    if ((fetch->key && !ctk_cache_tmpdir(&arena, cache, &fetch->item, err)) ||
        !open_spool(&arena, a, &fd, err))
        return false;
    const bool consumed = run(a, err);
    if (a->spool.failure) {
        const bool may_resume = !a->arrived && a->found.size && !ctk_is_out_of_space(err->number);
        if (a->is_partial && !may_resume)
            ctk_remove_all(a->item, &a->failure);
        return false;
    }
    /* The hash and the consumer each read it for themselves. */
    if (S_ISREG(a->local.st_mode) && !is_unchanged(fd, &a->local))
        return ctk_fail(err, CTK_CORRUPT, "%s changed while it was being read", a->found.address);
    fetch->blob.sha256 = a->found.sha256;
    fetch->blob.size = a->found.size;
    fetch->downloaded = a->request.location->remote;
    if (fetch->downloaded &&
        !ctk_cache_publish(cache, a->item, CTK_ARCHIVES, a->found.sha256.hex, label, err))
        return false;
    return consumed && (!fetch->key ||
                        ctk_cache_publish(cache, fetch->item, fetch->kind, fetch->key, label, err));
}

/* With a checksum to tell, the bytes are first resumed, and taken as they come. */
static bool fetch_path(ctk_fetch *fetch, const ctk_location *location, const char *path,
                       ctk_error *err)
{
    incoming a = {fetch, .request = {location, path,
                                     .decode = fetch->measure && ctk_http_should_decode(path)}};
    if (fetch_copy(&a, err))
        return true;
    if (!a.deserves_retry)
        return false;
    a = (incoming){fetch, {location, path, .decode = *a.request.encoding}, .is_retry = true};
    return fetch_copy(&a, err);
}

static bool fetch_from(const ctk_location *location, void *context, ctk_error *err)
{
    ctk_fetch *fetch = context;
    if (fetch->first_path && ctk_path_is_confined(fetch->first_path)) {
        if (fetch_path(fetch, location, fetch->first_path, err))
            return true;
        if (!err->absent)
            return false;
    }
    return fetch_path(fetch, location, fetch->blob.path, err);
}

static bool explain_absence(const ctk_blob *blob, ctk_error *err)
{
    ctk_fail(err, CTK_UNREACHABLE,
             "%s is listed, but the source %s does not have it (%s); if it was there before, it "
             "has been removed upstream",
             blob->name, blob->source, err->cause);
    err->absent = true;
    return ctk_remedy(err,
                      "name a location that has it with --mirror %s=URL, or, if a lockfile lists "
                      "it, regenerate that with `ctk-sysroot lock`",
                      blob->source);
}

bool ctk_fetch_blob(ctk_fetch *fetch, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_blob *blob = &fetch->blob;
    ctk_location item = {0};
    if (!fetch->measure)
        item.base = ctk_cache_find(&arena, &fetch->store->cache, CTK_ARCHIVES, blob->sha256.hex);
    if (item.base) {
        if (fetch_copy(&(incoming){fetch, {&item, .path = CTK_ITEM_DATA}, .is_cached = true}, err))
            return true;
        if (err->status == CTK_FAILED)
            return false;
        ctk_note("the cached copy of %s is corrupt, and was discarded", blob->name);
        if (ctk_path_is_inside(item.base, fetch->store->cache.writable))
            ctk_remove_all(item.base, err);
    }
    return ctk_try_locations(fetch->store, blob->source, blob->path, !fetch->measure, fetch_from,
                             fetch, err) ||
           (err->absent && !fetch->measure && explain_absence(blob, err));
}

ctk_availability ctk_blob_availability(ctk_store *store, const ctk_blob *blob)
{
    CTK_SCOPED_ARENA(arena);
    if (ctk_cache_find(&arena, &store->cache, CTK_ARCHIVES, blob->sha256.hex))
        return CTK_LOCAL;
    ctk_locations locations;
    ctk_error ignored;
    if (ctk_store_locations(&arena, store, blob->source, blob->path, true, &locations, &ignored))
        CTK_EACH (location, locations) {
            if (location->remote && !store->offline)
                return CTK_REMOTE;
            if (!location->remote &&
                access(ctk_location_address(&arena, location, blob->path), R_OK) == 0)
                return CTK_LOCAL;
        }
    return CTK_UNAVAILABLE;
}

bool ctk_store_has(ctk_store *store, const ctk_blob *blob)
{
    ctk_availability where = ctk_blob_availability(store, blob);
    ctk_bytes content;
    ctk_error why;
    if (where != CTK_REMOTE)
        return where == CTK_LOCAL;
    /* With a limit of no bytes, a file that exists is too large. */
    return ctk_fetch_document(store, blob->source, blob->path, 0, &content, &why) || !why.absent;
}

bool ctk_store_measure(ctk_store *store, ctk_blob *blob, ctk_error *err)
{
    ctk_fetch fetch = {store, *blob, .measure = true};
    fetch.blob.size = 0;
    const char *key = ctk_document_key(store, "measure", blob->source, blob->path);
    if (!ctk_store_prepare(store, err))
        return false;
    if (ctk_fetch_blob(&fetch, err) ||
        (ctk_store_leave_full_cache(store, err) && ctk_fetch_blob(&fetch, err))) {
        *blob = fetch.blob;
        const char *note = ctk_format(store->arena, "%s %" PRIu64, blob->sha256.hex, blob->size);
        if (fetch.downloaded)
            ctk_store_save(store, CTK_DOCUMENTS, key, blob->path, ctk_bytes_of(note));
        return true;
    }
    const char *note = store->offline ? ctk_store_load(store, CTK_DOCUMENTS, key).data : NULL;
    const ctk_strings words = ctk_split(store->arena, note ? note : "", " ");
    return words.count == 2 && ctk_digest_parse(words.items[0], &blob->sha256) &&
           ctk_parse_u64(words.items[1], &blob->size);
}

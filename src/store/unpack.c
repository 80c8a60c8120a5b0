/* From blobs to member lists: out of the cache where its copy is intact, else fetched. */
#include "fetch.h"
#include "member_list.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/base/wait.h"

#include <inttypes.h>

enum {
    CLAIM_POLL_MS = 25,
    /* Another run is waited for as long as its download would take at this rate. */
    SLOW_BYTES_PER_MS = 1000,
};

/* One blob through one filter. */
typedef struct {
    const ctk_blob *blob;
    const char *key;
    ctk_members members;
    bool ready;
} selection;

/* One blob's work, on one thread at a time. */
typedef struct {
    ctk_store *store;
    ctk_arena arena; /* lasts as long as the store */
    CTK_VECTOR(selection *) selections;
    bool ready;
} job;
typedef CTK_VECTOR(job *) jobs;

/* False if the cache has no such item; an item that is damaged leaves the selection not ready. */
static bool load(job *j, selection *s, int64_t intact_ns)
{
    const char *item = ctk_cache_find(&j->arena, &j->store->cache, CTK_UNPACKED, s->key);
    s->ready = item && ctk_member_list_load(&j->arena, item, intact_ns, &s->members);
    return item != NULL;
}

static bool load_job(size_t index, void *context, ctk_error *err)
{
    job *j = ((jobs *)context)->items[index];
    j->ready = true;
    CTK_EACH (s, j->selections) {
        if (load(j, *s, (*s)->blob->intact_ns) && !(*s)->ready && !ctk_interrupted())
            ctk_note("the cached files of %s were modified or corrupt; unpacking them again",
                     (*s)->blob->name);
        j->ready &= (*s)->ready;
    }
    return ctk_interrupt_check(err);
}

static bool extract(const ctk_fetch *fetch, ctk_input input, const char *item, ctk_error *err)
{
    if (ctk_extract(input, fetch->blob.filter, item, err))
        return true;
    if (!*err->remedy && !ctk_interrupted())
        ctk_remedy(err, "nothing of it was used; tell whoever publishes %s", fetch->blob.path);
    return ctk_context(err, "cannot unpack %s", fetch->blob.name);
}

/* Another run may have done it meanwhile. After the first filter, the archive is in the cache. */
static bool unpack(job *j, selection *s, ctk_fetch *fetch, ctk_error *err)
{
    if (s->ready || (load(j, s, s->blob->intact_ns) && s->ready))
        return true;
    fetch->progress = fetch->consume ? NULL : fetch->progress;
    fetch->blob = *s->blob;
    fetch->consume = extract;
    fetch->kind = CTK_UNPACKED;
    fetch->key = s->key;
    if (!ctk_fetch_blob(fetch, err))
        return false;
    load(j, s, INT64_MAX);
    return s->ready || ctk_fail(err, CTK_FAILED, "the files of %s have vanished from the cache, %s",
                                s->blob->name, j->store->cache.directory);
}

/* The claim only saves work: two runs can publish the same item safely. */
static bool wait_for_claim(const ctk_fetch *fetch, ctk_error *err)
{
    uint64_t deadline = ctk_now_ms() + ctk_stall_ms() + fetch->blob.size / SLOW_BYTES_PER_MS;
    for (bool first = true; !ctk_cache_claim(&fetch->store->cache, fetch->blob.sha256.hex);
         first = false) {
        if (first)
            ctk_info("  waiting for another run to fetch %s", fetch->blob.name);
        if (ctk_now_ms() > deadline)
            break;
        if (!ctk_pause(CLAIM_POLL_MS, fetch->stop, err))
            return false;
    }
    return true;
}

static bool fetch_job(size_t index, ctk_fetch *fetch, void *context, ctk_error *err)
{
    job *j = ((jobs *)context)->items[index];
    bool done = wait_for_claim(fetch, err);
    CTK_EACH (s, j->selections)
        done = done && unpack(j, *s, fetch, err);
    ctk_cache_release(&j->store->cache, fetch->blob.sha256.hex);
    return done;
}

static void free_arena(void *arena)
{
    ctk_arena_free(arena);
}

static selection *select_from(job *j, const ctk_blob *blob)
{
    ctk_digest filter = ctk_hash_bytes(ctk_bytes_of(blob->filter->key));
    const char *key =
        ctk_format(&j->arena, "%s-%" PRIu64 "-%.24s", blob->sha256.hex, blob->size, filter.hex);
    CTK_EACH (known, j->selections)
        if (ctk_equal((*known)->key, key))
            return *known;
    selection *s = CTK_NEW(&j->arena, selection);
    *s = (selection){.blob = blob, .key = key};
    CTK_PUSH(&j->arena, j->selections, s);
    return s;
}

static bool fetch_missing(ctk_store *store, jobs all, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    jobs missing = {0};
    ctk_blobs blobs = {0};
    CTK_EACH (j, all)
        if (!(*j)->ready) {
            CTK_PUSH(&arena, missing, *j);
            CTK_PUSH(&arena, blobs, *(*j)->selections.items[0]->blob);
        }
    bool done = ctk_fetch_all(store, blobs, 2, fetch_job, &missing, err);
    if (store->pool.blocks_seen)
        ctk_debug("xz: began %" PRIu64 " of %" PRIu64 " blocks", (uint64_t)store->pool.blocks_begun,
                  (uint64_t)store->pool.blocks_seen);
    return done;
}

bool ctk_store_unpack(ctk_store *store, const ctk_blob *blobs, size_t count, ctk_members *members,
                      ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    if (!ctk_store_prepare(store, err))
        return false;
    ctk_release_indexes(store);
    jobs all = {0};
    ctk_map by_hash = {0};
    selection **selections = ctk_alloc(&arena, count, sizeof *selections);
    for (size_t i = 0; i < count; i++) {
        const char *key = ctk_format(&arena, "%s %" PRIu64, blobs[i].sha256.hex, blobs[i].size);
        job *j = ctk_map_get(&by_hash, key);
        if (!j) {
            j = CTK_NEW(store->arena, job);
            j->store = store;
            ctk_arena_defer(store->arena, free_arena, &j->arena);
            ctk_map_put(&arena, &by_hash, key, j);
            CTK_PUSH(&arena, all, j);
        }
        selections[i] = select_from(j, &blobs[i]);
    }
    if (!ctk_parallel(all.count, store->cores, load_job, &all, err) ||
        !fetch_missing(store, all, err))
        return false;
    for (size_t i = 0; i < count; i++)
        members[i] = selections[i]->members;
    return true;
}

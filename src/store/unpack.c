/* From blobs to member lists: out of the cache where its copy is intact, else fetched. */
#include "fetch.h"
#include "member_list.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"
#include "ctk/base/parallel.h"

#include <inttypes.h>

enum {
    CLAIM_POLL_MS = 25,
    /* Another run is waited for as long as its download would take at this rate. */
    SLOW_BYTES_PER_MS = 1000,
};

/* One blob through one filter. One thread at a time works on it. */
typedef struct {
    ctk_store *store;
    const ctk_blob *blob;
    const char *key;
    ctk_arena *arena; /* lasts as long as the store */
    ctk_members members;
    bool ready;
} selection;
typedef CTK_VECTOR(selection *) selections;

/* False if the cache has no such item. One that is damaged leaves the selection not ready. */
static bool load(selection *s, int64_t intact_ns)
{
    const char *item = ctk_cache_find(s->arena, &s->store->cache, CTK_UNPACKED, s->key);
    s->ready = item && ctk_member_list_load(s->arena, item, intact_ns, &s->members);
    return item != NULL;
}

static bool load_job(size_t index, void *context, ctk_error *err)
{
    selection *s = ((selections *)context)->items[index];
    if (load(s, s->blob->intact_ns) && !s->ready && !ctk_interrupted())
        ctk_note("the cached files of %s were modified or corrupt; unpacking them again",
                 s->blob->name);
    return ctk_interrupt_check(err);
}

static bool extract(const ctk_fetch *fetch, ctk_input input, ctk_error *err)
{
    if (ctk_extract(input, fetch->blob.filter, fetch->item, err))
        return true;
    if (!*err->remedy && !ctk_interrupted())
        ctk_remedy(err, "nothing of it was used; tell whoever publishes %s", fetch->blob.path);
    return ctk_context(err, "cannot unpack %s", fetch->blob.name);
}

static bool unpack(selection *s, ctk_fetch *fetch, ctk_error *err)
{
    /* Another run may have done it meanwhile. */
    if (s->ready || (load(s, s->blob->intact_ns) && s->ready)) {
        fetch->consume = NULL;
        return true;
    }
    if (!ctk_fetch_blob(fetch, err))
        return false;
    load(s, INT64_MAX);
    return s->ready || ctk_fail(err, CTK_FAILED, "the files of %s have vanished from the cache, %s",
                                s->blob->name, s->store->cache.directory);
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

static bool fetch_job(ctk_fetch *fetch, ctk_error *err)
{
    const bool done = wait_for_claim(fetch, err) && unpack(fetch->context, fetch, err);
    ctk_cache_release(&fetch->store->cache, fetch->blob.sha256.hex);
    return done;
}

/* A blob's second filter waits for a second round, which finds the archive in the cache. */
static bool fetch_missing(ctk_store *store, selections all, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_fetches round = {0};
    ctk_map taken = {0};
    CTK_EACH (s, all)
        if (!(*s)->ready && ctk_map_add(&arena, &taken, (*s)->blob->sha256.hex))
            CTK_PUSH(&arena, round,
                     {store, *(*s)->blob, .consume = extract, .context = *s, .kind = CTK_UNPACKED,
                      .key = (*s)->key});
    return !round.count ||
           (ctk_fetch_all(store, round, 2, fetch_job, err) && fetch_missing(store, all, err));
}

static const char *key_of(ctk_arena *arena, const ctk_blob *blob)
{
    const ctk_digest filter = ctk_hash_bytes(ctk_bytes_of(blob->filter->key));
    return ctk_format(arena, "%s-%" PRIu64 "-%.24s", blob->sha256.hex, blob->size, filter.hex);
}

bool ctk_store_unpack(ctk_store *store, const ctk_blob *blobs, size_t count, ctk_members *members,
                      ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_release_indexes(store);
    selections all = {0};
    ctk_map by_key = {0};
    for (size_t i = 0; i < count; i++) {
        const char *key = key_of(&arena, &blobs[i]);
        if (ctk_map_get(&by_key, key))
            continue;
        selection *s = CTK_NEW(store->arena, selection);
        *s = (selection){store, &blobs[i], key, .arena = ctk_arena_child(store->arena)};
        ctk_map_put(&arena, &by_key, key, s);
        CTK_PUSH(&arena, all, s);
    }
    if (!ctk_store_prepare(store, err) ||
        !ctk_parallel(all.count, store->cores, load_job, &all, err) ||
        !fetch_missing(store, all, err))
        return false;
    if (store->pool.blocks_seen)
        ctk_debug("xz: began %" PRIu64 " of %" PRIu64 " blocks", (uint64_t)store->pool.blocks_begun,
                  (uint64_t)store->pool.blocks_seen);
    for (size_t i = 0; i < count; i++)
        members[i] = ((selection *)ctk_map_get(&by_key, key_of(&arena, &blobs[i])))->members;
    return true;
}

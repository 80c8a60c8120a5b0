/* Package indexes: decompressed once, and then mapped from the cache. */
#include "fetch.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/log.h"

#include <sys/mman.h>

enum {
    MAX_REREADS = 2
};

typedef struct {
    ctk_item_file *file;
    size_t limit;
} expansion;

static bool append(void *context, ctk_bytes chunk, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const expansion *e = context;
    if (chunk.size > e->limit - e->file->size)
        return ctk_fail(err, CTK_FAILED, "it is larger than the limit of %s",
                        ctk_human_size(&arena, e->limit));
    return ctk_item_file_append(e->file, chunk, err);
}

static bool append_member(ctk_visit *at, void *context, ctk_error *err)
{
    return ctk_archive_read(at->archive, append, context, err);
}

static bool expand(const ctk_fetch *fetch, ctk_input input, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    expansion *e = fetch->context;
    return (ctk_item_file_create(&arena, fetch->item, CTK_ITEM_DATA, &e->file, err) &&
            ctk_read_members(input, CTK_READ_PLAIN, append_member, e, err) &&
            ctk_item_file_seal(e->file, err)) ||
           ctk_context(err, "cannot read %s", fetch->blob.path);
}

void ctk_release_indexes(ctk_store *store)
{
    CTK_EACH (index, store->indexes)
        madvise((void *)(uintptr_t)index->content.data, index->content.size, MADV_DONTNEED);
}

static bool fetch_index(ctk_store *store, const ctk_index *index, size_t limit, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const ctk_blob *blob = &index->blob;
    ctk_fetch fetch = {
        .store = store,
        .blob = *blob,
        .format = CTK_READ_PLAIN,
        .first_path = index->first_path,
        .consume = expand,
        .context = &(expansion){.limit = limit},
        .kind = CTK_INDEXES,
        .key = blob->sha256.hex,
        .progress = ctk_progress_begin(&arena, 1, blob->size),
    };
    if (ctk_fetch_blob(&fetch, err))
        return true;
    if (store->offline && err->status == CTK_UNREACHABLE && !err->absent)
        return ctk_fail_offline(store, ctk_path_join(store->arena, blob->source, blob->path),
                                blob->source, blob->path, err);
    if (err->status == CTK_CORRUPT && !store->mismatched_index)
        store->mismatched_index = ctk_store_address(store, blob->source, blob->path);
    return false;
}

static bool map_index(ctk_store *store, ctk_index *index)
{
    const char *item =
        ctk_cache_find(store->arena, &store->cache, CTK_INDEXES, index->blob.sha256.hex);
    return ctk_read_sealed(store->arena, item, &index->content);
}

bool ctk_store_read_index(ctk_store *store, const ctk_blob *blob, const char *first_path,
                          size_t limit, ctk_bytes *content, ctk_error *err)
{
    if (!ctk_store_prepare(store, err))
        return false;
    ctk_release_indexes(store);
    ctk_index index = {*blob, .first_path = first_path ? ctk_copy(store->arena, first_path) : NULL};
    index.blob.source = ctk_copy(store->arena, blob->source);
    index.blob.name = index.blob.path = ctk_copy(store->arena, blob->path);
    if (!map_index(store, &index)) {
        while (!fetch_index(store, &index, limit, err))
            if (!ctk_store_leave_full_cache(store, err))
                return false;
        if (!map_index(store, &index))
            return ctk_fail(err, CTK_FAILED, "cannot read %s back from the cache, %s", blob->path,
                            store->cache.directory);
    }
    CTK_PUSH(store->arena, store->indexes, index);
    *content = index.content;
    return true;
}

bool ctk_store_should_reread(ctk_store *store)
{
    ctk_error interrupted;
    if (!store->mismatched_index || store->offline || store->rereads == MAX_REREADS)
        return false;
    ctk_note("%s does not match its release file, perhaps because the mirror is being updated; "
             "reading both again",
             store->mismatched_index);
    store->mismatched_index = NULL;
    store->documents.count = store->indexes.count = 0;
    ctk_http_bypass_caches(store->http);
    return ctk_pause(ctk_retry_delay_ms() << ++store->rereads, NULL, &interrupted);
}

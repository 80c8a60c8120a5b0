/* Many blobs at once. */
#include "fetch.h"

#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/store/cache_prune.h"

typedef struct {
    ctk_fetches fetches;
    ctk_fetch_job *job;
    ctk_progress *progress;
    atomic_bool stop;
    ctk_error first_failure;
} batch;

static int largest_first(const void *a, const void *b)
{
    const ctk_blob *left = &((const ctk_fetch *)a)->blob, *right = &((const ctk_fetch *)b)->blob;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return strcmp(left->path, right->path);
}

static bool run_job(size_t index, void *context, ctk_error *err)
{
    batch *b = context;
    ctk_fetch fetch = b->fetches.items[index];
    fetch.progress = b->progress;
    fetch.stop = &b->stop;
    fetch.rank = (unsigned)index;
    if (b->job(&fetch, err)) {
        ctk_progress_file(&fetch);
        return true;
    }
    if (!atomic_exchange(&b->stop, true))
        b->first_failure = *err;
    return false;
}

static bool fail_missing(ctk_arena *arena, const ctk_store *store, ctk_strings missing,
                         const ctk_blob *example, ctk_error *err)
{
    ctk_buffer list = {.arena = arena};
    ctk_buffer_format(&list, "%zu %s:", missing.count, missing.count == 1 ? "file" : "files");
    ctk_strings_sort(&missing);
    size_t shown = 0;
    CTK_EACH (file, missing) {
        if (list.size < sizeof err->cause / 2 && ++shown)
            ctk_buffer_format(&list, "\n  %s", *file);
        else
            ctk_warn("the cache lacks %s", *file);
    }
    if (shown < missing.count)
        ctk_buffer_format(&list, "\n  and the %zu above", missing.count - shown);
    return ctk_fail_offline(store, list.data, example->source, example->path, err);
}

/* Prints the download size, or lists every file that an offline run lacks. */
static bool preflight(ctk_store *store, ctk_fetches fetches, unsigned growth, uint64_t *total,
                      ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings missing = {0};
    const ctk_blob *example = NULL;
    uint64_t remote = 0;
    CTK_EACH (fetch, fetches) {
        const ctk_blob *blob = &fetch->blob;
        ctk_availability where = ctk_blob_availability(store, blob);
        if (where == CTK_UNAVAILABLE && store->offline) {
            example = blob;
            CTK_PUSH(&arena, missing,
                     ctk_format(&arena, "%s: %s/%s", blob->name, blob->source, blob->path));
        }
        remote += where == CTK_REMOTE ? blob->size : 0;
        *total += blob->size;
    }
    if (example)
        return fail_missing(&arena, store, missing, example, err);
    if (remote)
        ctk_info("Downloading %s", ctk_human_size(&arena, remote));
    ctk_warn_if_short_of_space(store->cache.writable, remote + *total * growth);
    return true;
}

bool ctk_fetch_all(ctk_store *store, ctk_fetches fetches, unsigned growth, ctk_fetch_job *job,
                   ctk_error *err)
{
    CTK_SORT(fetches, largest_first);
    do {
        CTK_SCOPED_ARENA(arena);
        uint64_t total = 0;
        if (!preflight(store, fetches, growth, &total, err))
            return false;
        batch b = {fetches, job, .progress = ctk_progress_begin(&arena, fetches.count, total)};
        if (ctk_parallel(fetches.count, store->transfers, run_job, &b, err))
            return true;
        if (b.stop)
            *err = b.first_failure;
    } while (ctk_store_leave_full_cache(store, err));
    return false;
}

/* Many blobs at once. */
#include "fetch.h"

#include "ctk/base/log.h"
#include "ctk/base/parallel.h"
#include "ctk/store/cache_prune.h"

typedef struct {
    ctk_store *store;
    ctk_blobs blobs;
    const ctk_blob **order;
    ctk_blob_job *job;
    void *context;
    ctk_progress progress;
    atomic_bool stop;
    ctk_error first_failure;
} batch;

static int largest_first(const void *a, const void *b)
{
    const ctk_blob *left = *(const ctk_blob *const *)a;
    const ctk_blob *right = *(const ctk_blob *const *)b;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return (left > right) - (left < right);
}

static bool run_job(size_t position, void *context, ctk_error *err)
{
    batch *b = context;
    const ctk_blob *blob = b->order[position];
    ctk_fetch fetch = {
        .store = b->store,
        .blob = *blob,
        .progress = &b->progress,
        .stop = &b->stop,
        .rank = (unsigned)position,
    };
    if (b->job((size_t)(blob - b->blobs.items), &fetch, b->context, err)) {
        const char *verb = fetch.key ? "unpacked" : "copied";
        ctk_progress_file(&b->progress, blob,
                          fetch.downloaded ? "fetched"
                          : fetch.consume  ? verb
                                           : NULL);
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
static bool preflight(ctk_store *store, ctk_blobs blobs, unsigned growth, uint64_t *total,
                      ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    ctk_strings missing = {0};
    const ctk_blob *example = NULL;
    uint64_t remote = 0;
    CTK_EACH (blob, blobs) {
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

static bool run_batch(batch *b, unsigned growth, ctk_error *err)
{
    uint64_t total = 0;
    if (!preflight(b->store, b->blobs, growth, &total, err))
        return false;
    ctk_progress_begin(&b->progress, b->blobs.count, total);
    bool done = ctk_parallel(b->blobs.count, b->store->transfers, run_job, b, err);
    ctk_progress_end(&b->progress);
    if (atomic_exchange(&b->stop, false))
        *err = b->first_failure;
    return done;
}

bool ctk_fetch_all(ctk_store *store, ctk_blobs blobs, unsigned growth, ctk_blob_job *job,
                   void *context, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    batch b = {store, blobs, ctk_alloc(&arena, blobs.count, sizeof *b.order), job,
               .context = context};
    for (size_t i = 0; i < blobs.count; i++)
        b.order[i] = &blobs.items[i];
    ctk_sort(b.order, blobs.count, sizeof *b.order, largest_first);
    while (!run_batch(&b, growth, err))
        if (!ctk_store_leave_full_cache(store, err))
            return false;
    return true;
}

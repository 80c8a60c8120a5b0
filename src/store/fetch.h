/* Gets a blob from the cache or its source, and lets a consumer work on it as it arrives. */
#ifndef CTK_STORE_FETCH_H
#define CTK_STORE_FETCH_H

#include "internal.h"

#include "ctk/archive/reader.h"

typedef struct ctk_progress ctk_progress;
typedef struct ctk_fetch ctk_fetch;
struct ctk_fetch {
    ctk_store *store;
    ctk_blob blob;
    bool measure;           /* the hash and size are to be found, not checked */
    ctk_read_as format;     /* what a valid file would be */
    const char *first_path; /* as for ctk_store_read_index; may be NULL, like all that follow */
    /* It reads bytes that are not checked yet, so it must publish nothing; and it is called again,
     * to start afresh, if another copy is tried. */
    bool (*consume)(const ctk_fetch *fetch, ctk_input input, ctk_error *err);
    void *context;
    /* With a key, the consumer fills the empty directory ITEM, which is then published. */
    const char *kind, *key, *item;
    ctk_progress *progress;
    const atomic_bool *stop;
    unsigned rank;   /* see ctk_input */
    bool downloaded; /* a result */
};
typedef CTK_VECTOR(ctk_fetch) ctk_fetches;

/* Succeeds once the hash is right and the consumer has succeeded. Any thread may call this. */
bool ctk_fetch_blob(ctk_fetch *fetch, ctk_error *err);

typedef enum {
    CTK_UNAVAILABLE,
    CTK_LOCAL, /* in the cache or a local directory */
    CTK_REMOTE,
} ctk_availability;
ctk_availability ctk_blob_availability(ctk_store *store, const ctk_blob *blob);

/* A bar on a terminal, and plain lines elsewhere, until the arena is freed. */
ctk_progress *ctk_progress_begin(ctk_arena *arena, size_t files, uint64_t total);
/* A negative SIZE takes back the bytes of a failed attempt. PROGRESS may be NULL. */
void ctk_progress_add(ctk_progress *progress, int64_t size);
void ctk_progress_file(const ctk_fetch *finished);

/* Runs the fetch, or takes its consumer away where there is nothing to do. */
typedef bool ctk_fetch_job(ctk_fetch *fetch, ctk_error *err);
/* Several at once, the largest first. The first failure stops the rest; if the cache was full, all
 * the jobs run again. GROWTH is about how many times a blob's size a job adds to the cache. */
bool ctk_fetch_all(ctk_store *store, ctk_fetches fetches, unsigned growth, ctk_fetch_job *job,
                   ctk_error *err);

/* A file that does not match the blob's checksum or size. */
typedef struct {
    const char *address;
    const char *file; /* that holds it; NULL for a directory */
    uint64_t size;
    ctk_digest sha256; /* of no more bytes than the blob should have */
    bool aborted;      /* the transfer was stopped because it was too long */
} ctk_mismatch;
/* Fails with status 4, and says whether the file changed upstream or is corrupt. */
bool ctk_explain_mismatch(const ctk_fetch *fetch, const ctk_mismatch *found, ctk_error *err);

/* A tar of what FILTER wants in DIRECTORY, whose bytes depend only on names, contents and x bits.
 */
bool ctk_write_directory_tar(const char *directory, const ctk_filter *filter, bool warn,
                             ctk_sink *sink, void *context, ctk_error *err);

#endif

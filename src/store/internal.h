/* What the store's files share. */
#ifndef CTK_STORE_INTERNAL_H
#define CTK_STORE_INTERNAL_H

#include "cache.h"
#include "item_file.h"
#include "source.h"

#include "ctk/archive/pool.h"
#include "ctk/base/map.h"
#include "ctk/net/http.h"
#include "ctk/store/store.h"

typedef struct {
    const char *source; /* NULL for a mirror of all sources */
    ctk_location location;
} ctk_mirror;

typedef struct {
    const char *location;
    bool always;
} ctk_default_location;

typedef struct {
    const char *source;
    const char *path;
    ctk_bytes content; /* its data is NULL where the source has no such file */
} ctk_document;
typedef CTK_VECTOR(ctk_document) ctk_documents;

typedef struct {
    ctk_blob blob;
    const char *first_path;
    ctk_bytes content;
} ctk_index;

struct ctk_store {
    ctk_arena *arena;
    bool offline;
    bool copy;
    unsigned transfers;
    unsigned cores;
    CTK_VECTOR(ctk_mirror) mirrors;
    ctk_map defaults;      /* source -> ctk_default_location */
    ctk_locations located; /* those that a user typed, with their credentials */
    ctk_cache cache;
    ctk_http *http;
    ctk_pool pool;

    /* What this run has read. */
    ctk_documents documents;
    ctk_documents listings;
    CTK_VECTOR(ctk_index) indexes;
    const char *mismatched_index; /* the first that did not match its release file */
    unsigned rereads;
};

/* Opens the cache, on first use. Call it before any thread is started. */
bool ctk_store_prepare(ctk_store *store, ctk_error *err);

/* After a failure, and on the main thread: was the cache full, and is it worth another try, now
 * that TMPDIR takes its place? */
bool ctk_store_leave_full_cache(ctk_store *store, ctk_error *err);

/* Small items that are one sealed file, by any key. The data is NULL where there is none, and
 * failing to save one is not an error. */
ctk_bytes ctk_store_load(ctk_store *store, const char *kind, const char *key);
void ctk_store_save(ctk_store *store, const char *kind, const char *key, const char *label,
                    ctk_bytes content);

/* Asks one location. */
typedef bool ctk_attempt(const ctk_location *location, void *context, ctk_error *err);
/* Asks each location of PATH in turn, until one has the file or fails for a reason that the next
 * cannot cure. */
bool ctk_try_locations(const ctk_store *store, const char *source, const char *path, bool by_hash,
                       ctk_attempt *attempt, void *context, ctk_error *err);
/* Opens PATH, a file or directory, in a local location. */
bool ctk_open_local(const ctk_location *location, const char *path, int *fd, ctk_error *err);

/* The cache's key for what was last seen at PATH. WHAT tells the kinds of answer apart. */
const char *ctk_document_key(const ctk_store *store, const char *what, const char *source,
                             const char *path);
/* As ctk_store_read, but never from the cache, and leaving no trace. */
bool ctk_fetch_document(ctk_store *store, const char *source, const char *path, size_t limit,
                        ctk_bytes *content, ctk_error *err);
bool ctk_looks_like_web_page(ctk_bytes start);
/* MISSING describes what the cache lacks. Also names a local mirror of PATH, which is one of those
 * files, or a cache that cannot be read. */
bool ctk_fail_offline(const ctk_store *store, const char *missing, const char *source,
                      const char *path, ctk_error *err);
/* Gives the pages of the indexes back to the system; they return when they are read. */
void ctk_release_indexes(ctk_store *store);

#endif

/* The cache on disk. An item is a directory, CACHE/v1/KIND/KEY, that is written aside and renamed
 * in. Nothing is flushed: every reader checks what it reads. Any thread may call these, once
 * ctk_cache_open has returned. */
#ifndef CTK_STORE_CACHE_H
#define CTK_STORE_CACHE_H

#include "ctk/base/text.h"

#include <stdatomic.h>
#include <sys/types.h>

#define CTK_CACHE_LAYOUT "v1"
#define CTK_ITEM_DATA "data"
#define CTK_ITEM_LABEL "label"

#define CTK_ARCHIVES "archives"
#define CTK_UNPACKED "unpacked"
#define CTK_INDEXES "indexes"
#define CTK_DOCUMENTS "documents"
#define CTK_NOTES "notes"
#define CTK_PARTIAL "partial" /* unfinished downloads */
#define CTK_WORK "tmp"        /* one directory for each live run */
/* All of those, and NULL. */
extern const char *const ctk_cache_kinds[];

/* Start from {.directory = CACHE, .locks = -1}. */
typedef struct {
    const char *directory;
    const char *root;     /* DIRECTORY/v1 */
    const char *writable; /* the root, or a temporary stand-in for one that is read-only or full */
    const char *work;
    int locks;
    mode_t shared; /* the permissions that others get whatever the umask; 0 for a private cache */
    gid_t group;
    atomic_uint tmpdirs;
} ctk_cache;

/* Makes the cache if need be. May be called again after a failure. */
bool ctk_cache_open(ctk_arena *arena, ctk_cache *cache, ctk_error *err);
/* If ERR says that the cache is full, moves this run's writes to TMPDIR and returns true. No other
 * thread may be using the cache. */
bool ctk_cache_leave_if_full(ctk_arena *arena, ctk_cache *cache, ctk_error *err);
/* Clears away what killed runs left. */
void ctk_cache_sweep(const char *directory);

/* The item's directory, or NULL. From now on `cache prune` leaves that item alone, even one that
 * has yet to be published. */
const char *ctk_cache_find(ctk_arena *arena, ctk_cache *cache, const char *kind, const char *key);
/* A new directory for an item, removed with the arena unless it is published. */
bool ctk_cache_tmpdir(ctk_arena *arena, ctk_cache *cache, const char **tmpdir, ctk_error *err);
/* The directory of an unfinished download, to be published like a tmpdir. Its data, which may be
 * empty, is locked until FD is closed. NULL if that fails, as when another run has it. */
const char *ctk_cache_open_partial(ctk_arena *arena, ctk_cache *cache, const char *key,
                                   const char *label, int *fd);
/* Replaces any item of that key. LABEL is what `cache list` shows. */
bool ctk_cache_publish(ctk_cache *cache, const char *tmpdir, const char *kind, const char *key,
                       const char *label, ctk_error *err);

/* Tells other runs that this one is fetching KEY. False if one of them is. */
bool ctk_cache_claim(ctk_cache *cache, const char *key);
void ctk_cache_release(ctk_cache *cache, const char *key);
/* Removes the item's directory, unless a run is using it; then REMOVED is false. */
bool ctk_cache_remove_unused(const char *item, bool *removed, ctk_error *err);

#endif

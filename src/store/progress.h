/* A bar on a terminal, and plain lines elsewhere. Any thread may call these. */
#ifndef CTK_STORE_PROGRESS_H
#define CTK_STORE_PROGRESS_H

#include "ctk/store/store.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    bool interactive;
    uint64_t total;
    uint64_t done;
    uint64_t moved; /* by this run, for the rate */
    size_t files;
    size_t files_done;
    uint64_t started_at;
    uint64_t shown_at;
} ctk_progress;

void ctk_progress_begin(ctk_progress *progress, size_t files, uint64_t total);
/* A negative SIZE takes back the bytes of a failed attempt. PROGRESS may be NULL. */
void ctk_progress_add(ctk_progress *progress, int64_t size);
/* With no HOW, another run did the work. */
void ctk_progress_file(ctk_progress *progress, const ctk_blob *blob, const char *how);
void ctk_progress_end(ctk_progress *progress);

#endif

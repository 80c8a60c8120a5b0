/* A file that one thread fills while others read it. The writer never waits for a reader. */
#ifndef CTK_ARCHIVE_SPOOL_H
#define CTK_ARCHIVE_SPOOL_H

#include "ctk/base/stream.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    int fd;
    const atomic_bool *stop; /* makes reads fail; may be NULL */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t available;
    bool ended;
    const ctk_error *failure;
} ctk_spool;

void ctk_spool_init(ctk_spool *spool, int fd, const atomic_bool *stop);
/* Says that the file has SIZE more bytes. */
void ctk_spool_grow(ctk_spool *spool, uint64_t size);
/* With a FAILURE, which must outlast the readers, every read fails with it. */
void ctk_spool_end(ctk_spool *spool, const ctk_error *failure);

/* What is left to read of a part of a spool. */
typedef struct {
    ctk_spool *spool;
    uint64_t start;
    uint64_t end; /* UINT64_MAX: to the spool's end */
} ctk_span;

/* Could the first SIZE bytes be read without waiting? */
bool ctk_span_ready(ctk_span span, uint64_t size);
/* Waits for the first SIZE bytes. GOT is less only at the end. */
bool ctk_span_read(ctk_span span, void *data, size_t size, size_t *got, ctk_error *err);

#endif

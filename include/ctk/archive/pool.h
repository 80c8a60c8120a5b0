/* Shares out cores and memory among a run's xz decoders, the most urgent first. */
#ifndef CTK_ARCHIVE_POOL_H
#define CTK_ARCHIVE_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define CTK_CANCELLED UINT64_MAX

/* One decoder's place in the pool. Set MEMORY, and leave the rest at zero. */
typedef struct ctk_ticket {
    uint64_t memory;
    uint64_t rank;
    bool has_memory;
    bool has_core;
    struct ctk_ticket *next;
} ctk_ticket;

typedef struct {
    unsigned cores;
    const char *scratch; /* a directory for blocks that are decoded before their turn */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned cores_used;
    uint64_t memory_used;
    ctk_ticket *waiting;
    _Atomic uint64_t blocks_seen;
    _Atomic uint64_t blocks_begun;
} ctk_pool;

void ctk_pool_init(ctk_pool *pool, unsigned cores, const char *scratch);
/* A lower rank goes first. Any thread may set it, also to CTK_CANCELLED. */
void ctk_pool_rank(ctk_pool *pool, ctk_ticket *ticket, uint64_t rank);
/* Waits for memory and a core, which are kept until they are released. Call it before each piece of
 * work, to give way to more urgent work. False if the ticket is cancelled. */
bool ctk_pool_acquire(ctk_pool *pool, ctk_ticket *ticket);
void ctk_pool_release(ctk_pool *pool, ctk_ticket *ticket, bool memory_too);

#endif

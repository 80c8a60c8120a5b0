#include "ctk/archive/pool.h"

/* Two cores then stay under 150 MB, though only one can decode `xz -9`, which needs 65 MiB. */
#define MEMORY_PER_CORE (UINT64_C(48) << 20)

void ctk_pool_init(ctk_pool *pool, unsigned cores, const char *scratch)
{
    *pool =
        (ctk_pool){cores, scratch, PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

/* The minimum keeps the decoders that have begun to three for each core. */
static uint64_t charge(const ctk_ticket *ticket)
{
    return ticket->memory > MEMORY_PER_CORE / 3 ? ticket->memory : MEMORY_PER_CORE / 3;
}

/* One that is alone may have any amount. */
static bool fits(const ctk_pool *pool, const ctk_ticket *ticket)
{
    return ticket->has_memory || !pool->memory_used ||
           pool->memory_used + charge(ticket) <= pool->cores * MEMORY_PER_CORE;
}

/* One that has memory goes before one that waits for it, however urgent that is. */
static bool is_outranked(const ctk_pool *pool, const ctk_ticket *ticket)
{
    for (const ctk_ticket *other = pool->waiting; other; other = other->next)
        if (other->rank < ticket->rank && (!ticket->has_memory || fits(pool, other)))
            return true;
    return false;
}

static void set_holdings(ctk_pool *pool, ctk_ticket *ticket, bool core, bool memory)
{
    pool->cores_used = pool->cores_used - ticket->has_core + core;
    pool->memory_used -= ticket->has_memory ? charge(ticket) : 0;
    pool->memory_used += memory ? charge(ticket) : 0;
    ticket->has_core = core;
    ticket->has_memory = memory;
    pthread_cond_broadcast(&pool->changed);
}

static void wait_in_line(ctk_pool *pool, ctk_ticket *ticket)
{
    ticket->next = pool->waiting;
    pool->waiting = ticket;
    while (ticket->rank != CTK_CANCELLED &&
           (pool->cores_used >= pool->cores || !fits(pool, ticket) || is_outranked(pool, ticket)))
        pthread_cond_wait(&pool->changed, &pool->lock);
    ctk_ticket **link = &pool->waiting;
    while (*link != ticket)
        link = &(*link)->next;
    *link = ticket->next;
}

bool ctk_pool_acquire(ctk_pool *pool, ctk_ticket *ticket)
{
    pthread_mutex_lock(&pool->lock);
    if (!ticket->has_core || is_outranked(pool, ticket)) {
        set_holdings(pool, ticket, false, ticket->has_memory);
        wait_in_line(pool, ticket);
        set_holdings(pool, ticket, true, true);
    }
    const bool wanted = ticket->rank != CTK_CANCELLED;
    pthread_mutex_unlock(&pool->lock);
    return wanted;
}

void ctk_pool_release(ctk_pool *pool, ctk_ticket *ticket, bool memory_too)
{
    pthread_mutex_lock(&pool->lock);
    set_holdings(pool, ticket, false, ticket->has_memory && !memory_too);
    pthread_mutex_unlock(&pool->lock);
}

void ctk_pool_rank(ctk_pool *pool, ctk_ticket *ticket, uint64_t rank)
{
    pthread_mutex_lock(&pool->lock);
    if (ticket->rank != rank)
        pthread_cond_broadcast(&pool->changed);
    ticket->rank = rank;
    pthread_mutex_unlock(&pool->lock);
}

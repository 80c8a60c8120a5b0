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
    return !pool->memory_used ||
           pool->memory_used + charge(ticket) <= pool->cores * MEMORY_PER_CORE;
}

/* The ticket that gets the next core, or NULL. Memory is given strictly by rank. While the first in
 * that line does not fit, those that have memory go on, since only they can free it. */
static const ctk_ticket *next_in_line(const ctk_pool *pool)
{
    const ctk_ticket *begun = NULL, *fresh = NULL;
    for (const ctk_ticket *each = pool->waiting; each; each = each->next) {
        const ctk_ticket **best = each->has_memory ? &begun : &fresh;
        if (!*best || each->rank < (*best)->rank)
            *best = each;
    }
    return fresh && fits(pool, fresh) && (!begun || fresh->rank < begun->rank) ? fresh : begun;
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
           (pool->cores_used >= pool->cores || next_in_line(pool) != ticket))
        pthread_cond_wait(&pool->changed, &pool->lock);
    ctk_ticket **link = &pool->waiting;
    while (*link != ticket)
        link = &(*link)->next;
    *link = ticket->next;
}

bool ctk_pool_acquire(ctk_pool *pool, ctk_ticket *ticket)
{
    pthread_mutex_lock(&pool->lock);
    const ctk_ticket *next = next_in_line(pool);
    if (!ticket->has_core || (next && next->rank < ticket->rank)) {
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

/* A forked child gets a copy of everything. The interpreter forks too, and pinned and managed
 * memory becomes private and remote. It is copied first, since the parent may then write to it. */
#include "runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *copy, *original;
    size_t size;
} Saved;

static Channel for_child;
static Saved *saved;
static size_t saved_count;

static void save(Region *region)
{
    Saved own = {map_private(region->size), (void *)region->base, mapped_size(region->size)};
    if (!own.copy)
        stop("out of memory for a child's copy of pinned and managed memory");
    mprotect(own.original, region->size, PROT_READ | PROT_WRITE);
    memcpy(own.copy, own.original, region->size);
    if (region->guarded_for)
        mprotect(own.original, region->size, PROT_NONE);
    region->guarded_for = NULL;
    region->remote = true;
    *APPEND(saved, saved_count) = own;
}

static void before_fork(void)
{
    lock_runtime();
    if (!channel.shared)
        return;
    int other_end;
    for_child = open_channel(&other_end);
    RegionTable *table = REGIONS_OF(for_child.shared);
    memcpy(table, region_table, sizeof *table + region_table->count * sizeof(Region));
    for (Region *region = table->entries; region < table->entries + table->count; region++)
        if (is_mapped(region->kind) && !region->remote)
            save(region);
    send_descriptor(channel.socket, other_end);
    close(other_end);
    ask_interpreter(ASK_FORK, 0, 0, 0);
}

static void close_channel(Channel unused)
{
    close(unused.socket);
    munmap(unused.shared, SHARED_BYTES);
}

static void in_parent(void)
{
    for (; saved_count; saved_count--)
        munmap(saved[saved_count - 1].copy, saved[saved_count - 1].size);
    if (channel.shared)
        close_channel(for_child);
    unlock_runtime(NULL);
}

static void in_child(void)
{
    for (const Saved *own = saved; saved_count; saved_count--, own++)
        mremap(own->copy, own->size, own->size, MREMAP_MAYMOVE | MREMAP_FIXED, own->original);
    if (channel.shared) {
        close_channel(channel);
        channel = for_child;
        region_table = REGIONS_OF(channel.shared);
    }
    forget_work();
    unlock_runtime(NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

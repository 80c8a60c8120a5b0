#include "ctk/base/arena.h"

#include "ctk/base/error.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under ASan each allocation gets its own block, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum {
    FIRST_BLOCK_SIZE = 0,
    BLOCK_SIZE = 0,
    ALIGNMENT = 1
};
#else
enum {
    FIRST_BLOCK_SIZE = 512, /* many arenas hold one path */
    BLOCK_SIZE = 16 * 1024,
    ALIGNMENT = alignof(max_align_t)
};
#endif

struct ctk_arena_block {
    struct ctk_arena_block *next;
    size_t used;
    size_t size;
    alignas(max_align_t) unsigned char data[];
};

struct ctk_arena_cleanup {
    struct ctk_arena_cleanup *next;
    void (*release)(void *);
    void *object;
};

void *ctk_must(void *allocation)
{
    if (!allocation) {
        fputs("ctk-sysroot: error: out of memory\n  remedy: " CTK_MEMORY_REMEDY "\n", stderr);
        _Exit(1);
    }
    return allocation;
}

void *ctk_alloc(ctk_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        ctk_must(NULL);
    size_t needed = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct ctk_arena_block *block = arena->blocks;
    if (!block || block->size - block->used < needed) {
        const size_t usual = block ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
        const size_t room = needed > usual ? needed : usual;
        block = ctk_must(calloc(1, sizeof *block + room));
        block->size = room;
        /* A block that this request fills goes second, so that the first keeps serving. */
        struct ctk_arena_block **slot =
            arena->blocks && room == needed ? &arena->blocks->next : &arena->blocks;
        block->next = *slot;
        *slot = block;
    }
    block->used += needed;
    return block->data + block->used - needed;
}

void ctk_arena_defer(ctk_arena *arena, void (*release)(void *), void *object)
{
    struct ctk_arena_cleanup *cleanup = CTK_NEW(arena, struct ctk_arena_cleanup);
    *cleanup = (struct ctk_arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

void ctk_arena_free(ctk_arena *arena)
{
    for (struct ctk_arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->object);
    arena->cleanups = NULL;
    while (arena->blocks) {
        struct ctk_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

static void free_child(void *child)
{
    ctk_arena_free(child);
}

ctk_arena *ctk_arena_child(ctk_arena *parent)
{
    ctk_arena *child = CTK_NEW(parent, ctk_arena);
    ctk_arena_defer(parent, free_child, child);
    return child;
}

void *ctk_vector_room(ctk_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count < 4 ? 8 : count * 2;
    void *larger = ctk_alloc(arena, *capacity, size);
    if (items)
        memcpy(larger, items, count * size);
    return larger;
}

void ctk_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

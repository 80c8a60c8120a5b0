/* Memory that is freed in one step. Running out of memory ends the program, so no caller checks.
 * An arena belongs to one thread at a time. */
#ifndef CTK_BASE_ARENA_H
#define CTK_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct ctk_arena_block *blocks;
    struct ctk_arena_cleanup *cleanups;
} ctk_arena;

/* Declares an arena that is freed when it goes out of scope. */
#define CTK_SCOPED_ARENA(name) __attribute__((cleanup(ctk_arena_free))) ctk_arena name = {0}

/* Zeroed memory for COUNT objects. */
void *ctk_alloc(ctk_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define CTK_NEW(arena, type) ((type *)ctk_alloc(arena, 1, sizeof(type)))

/* Has RELEASE called on OBJECT when the arena is freed, newest first. */
void ctk_arena_defer(ctk_arena *arena, void (*release)(void *), void *object);
void ctk_arena_free(ctk_arena *arena);
/* An arena for another thread, which is freed with its PARENT. */
ctk_arena *ctk_arena_child(ctk_arena *parent);

/* Returns the result of a library's allocation, or ends the program if it is NULL. */
void *ctk_must(void *allocation) __attribute__((returns_nonnull));

/* A growing array in an arena. Pushing may move its items. */
#define CTK_VECTOR(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

void *ctk_vector_room(ctk_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#define CTK_PUSH(arena, vector, ...)                                                               \
    do {                                                                                           \
        __typeof__(*(vector).items) pushed_ = __VA_ARGS__;                                         \
        (vector).items = ctk_vector_room(arena, (vector).items, (vector).count,                    \
                                         &(vector).capacity, sizeof pushed_);                      \
        (vector).items[(vector).count++] = pushed_;                                                \
    } while (0)

/* Declares ITEM as a pointer to each element in turn. The vector must not grow meanwhile. */
#define CTK_EACH(item, vector)                                                                     \
    for (__typeof__(*(vector).items) *item = (vector).items;                                       \
         item && item != (vector).items + (vector).count; item++)

/* Pushes each element of MORE, which must be another vector. */
#define CTK_APPEND(arena, vector, more)                                                            \
    do {                                                                                           \
        const __typeof__(more) more_ = more;                                                       \
        CTK_EACH (each_, more_)                                                                    \
            CTK_PUSH(arena, vector, *each_);                                                       \
    } while (0)

void ctk_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define CTK_SORT(vector, compare)                                                                  \
    ctk_sort((vector).items, (vector).count, sizeof *(vector).items, compare)

#define CTK_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif

/* A hash table from strings to pointers, in an arena. Start from {0}. Keys are not copied. */
#ifndef CTK_BASE_MAP_H
#define CTK_BASE_MAP_H

#include "ctk/base/arena.h"

#include <stdbool.h>

typedef struct {
    struct ctk_map_slot *slots;
    size_t count;
    size_t capacity;
} ctk_map;

void *ctk_map_get(const ctk_map *map, const char *key);
/* Putting NULL removes the key's value. */
void ctk_map_put(ctk_arena *arena, ctk_map *map, const char *key, void *value);
/* For a map that serves as a set: adds KEY, and returns whether it is new. */
bool ctk_map_add(ctk_arena *arena, ctk_map *map, const char *key);

#endif

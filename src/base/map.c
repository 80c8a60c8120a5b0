#include "ctk/base/map.h"

#include <stdint.h>
#include <string.h>

struct ctk_map_slot {
    const char *key;
    void *value;
    uint64_t hash;
};

static uint64_t fnv1a(const char *key)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001b3U;
    return hash ^ (hash >> 32);
}

static struct ctk_map_slot *slot_for(const ctk_map *map, const char *key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        struct ctk_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(ctk_arena *arena, ctk_map *map)
{
    ctk_map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : 32;
    map->slots = ctk_alloc(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *ctk_map_get(const ctk_map *map, const char *key)
{
    return map->capacity ? slot_for(map, key, fnv1a(key))->value : NULL;
}

void ctk_map_put(ctk_arena *arena, ctk_map *map, const char *key, void *value)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(arena, map);
    uint64_t hash = fnv1a(key);
    struct ctk_map_slot *slot = slot_for(map, key, hash);
    map->count += !slot->key;
    *slot = (struct ctk_map_slot){key, value, hash};
}

bool ctk_map_add(ctk_arena *arena, ctk_map *map, const char *key)
{
    if (ctk_map_get(map, key))
        return false;
    ctk_map_put(arena, map, key, map);
    return true;
}

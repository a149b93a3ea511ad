#include "base/map.h"

#include <stdlib.h>

static size_t home_of(const struct prof_map *map, uint64_t key)
{
    return prof_mix(key ^ key >> 29) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it would go. */
static struct prof_map_entry *find(const struct prof_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

uint64_t prof_map_get(const struct prof_map *map, uint64_t key)
{
    return map->capacity ? find(map, key)->value : 0;
}

static bool grow(struct prof_map *map)
{
    struct prof_map larger = {NULL, map->capacity ? map->capacity * 2 : 16, map->count};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *find(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

bool prof_map_set(struct prof_map *map, uint64_t key, uint64_t value)
{
    if (!prof_map_get(map, key)) {
        if (map->count >= map->capacity / 2 && !grow(map))
            return false;
        map->count++;
    }
    *find(map, key) = (struct prof_map_entry){key, value};
    return true;
}

void prof_map_remove(struct prof_map *map, uint64_t key)
{
    if (!prof_map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->entries);
    /* Pull back each later entry whose search would now stop at the hole. */
    for (size_t next = (hole + 1) & mask; map->entries[next].key; next = (next + 1) & mask) {
        size_t displacement = (next - home_of(map, map->entries[next].key)) & mask;
        if (displacement >= ((next - hole) & mask)) {
            map->entries[hole] = map->entries[next];
            hole = next;
        }
    }
    map->entries[hole] = (struct prof_map_entry){0};
    map->count--;
}

void prof_map_free(struct prof_map *map)
{
    free(map->entries);
    *map = (struct prof_map){0};
}

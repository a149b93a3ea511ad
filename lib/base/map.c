#include "base/map.h"

#include <stdlib.h>

static bool grow(struct prof_map *map)
{
    struct prof_map larger = {NULL, map->capacity ? map->capacity * 2 : 8, map->count};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *prof_map_entry_of(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

bool prof_map_set(struct prof_map *map, uint64_t key, uint64_t value)
{
    if (!value) {
        prof_map_remove(map, key);
        return true;
    }
    if (!prof_map_get(map, key)) {
        if (map->count >= map->capacity / 2 && !grow(map))
            return false;
        map->count++;
    }
    *prof_map_entry_of(map, key) = (struct prof_map_entry){key, value};
    return true;
}

void prof_map_remove(struct prof_map *map, uint64_t key)
{
    if (!prof_map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(prof_map_entry_of(map, key) - map->entries);
    /* Pull back each later entry whose search would now stop at the hole. */
    for (size_t next = (hole + 1) & mask; map->entries[next].value; next = (next + 1) & mask) {
        size_t displacement = (next - prof_key_scatter(map->entries[next].key)) & mask;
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

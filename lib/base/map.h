/* A hash map from non-zero 64-bit keys to non-zero 64-bit values. Zeroed, it is empty. */
#ifndef PROF_BASE_MAP_H
#define PROF_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct prof_map_entry {
    uint64_t key;
    uint64_t value;
};

struct prof_map {
    struct prof_map_entry *entries;
    size_t capacity;
    size_t count;
};

static inline uint64_t prof_mix(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

static inline uint64_t prof_pair(uint32_t high, uint32_t low)
{
    return high * (UINT64_C(1) << 32) + low;
}

/* 0 if absent. */
uint64_t prof_map_get(const struct prof_map *map, uint64_t key);

/* False if out of memory. */
bool prof_map_set(struct prof_map *map, uint64_t key, uint64_t value);

void prof_map_remove(struct prof_map *map, uint64_t key);
void prof_map_free(struct prof_map *map);

#endif

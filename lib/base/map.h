/* The hash table, from 64-bit keys to non-zero 64-bit values. Zeroed, it is empty. */
#ifndef PROF_BASE_MAP_H
#define PROF_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct prof_map_entry {
    uint64_t key;
    uint64_t value; /* 0 in a free entry */
};

struct prof_map {
    struct prof_map_entry *entries;
    size_t capacity;
    size_t count;
};

/* Part of the store format, through prof_file_fingerprint(). */
static inline uint64_t prof_mix(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

static inline uint64_t prof_pair(uint32_t high, uint32_t low)
{
    return high * (UINT64_C(1) << 32) + low;
}

/* Spreads keys that differ in few bits, also in the highest. */
static inline uint32_t prof_key_scatter(uint64_t key)
{
    return (uint32_t)prof_mix(key ^ key >> 29);
}

static inline uint64_t prof_key_of_bytes(const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = prof_mix(size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        /* Both halves of the product, so that no later word can cancel a change in a high bit. */
        const __uint128_t product = (__uint128_t)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return prof_mix(prof_mix(hash ^ word));
}

/* In a map with a capacity: the key's entry, or the free one where it would go. */
static inline struct prof_map_entry *prof_map_entry_of(const struct prof_map *map, uint64_t key)
{
    size_t index = prof_key_scatter(key) & (map->capacity - 1);
    while (map->entries[index].key != key && map->entries[index].value)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

/* 0 if absent. */
static inline uint64_t prof_map_get(const struct prof_map *map, uint64_t key)
{
    return map->capacity ? prof_map_entry_of(map, key)->value : 0;
}

/* A value of 0 removes the key. False if out of memory. */
bool prof_map_set(struct prof_map *map, uint64_t key, uint64_t value);

void prof_map_remove(struct prof_map *map, uint64_t key);
void prof_map_free(struct prof_map *map);

#endif

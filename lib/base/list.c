#include "base/list.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room to double a capacity, and to keep the slots half empty, in 32 bits. */
#define MAX_ITEMS (UINT32_C(1) << 30)

void *prof_list_reach(struct prof_list *list, uint32_t index, size_t item_size)
{
    if (index >= MAX_ITEMS)
        return NULL;
    if (!list->items || index >= list->capacity) {
        uint32_t capacity = list->capacity ? list->capacity : 2;
        while (capacity <= index)
            capacity *= 2;
        void *items = reallocarray(list->items, capacity, item_size);
        if (!items)
            return NULL;
        list->items = items;
        list->capacity = capacity;
    }
    char *items = list->items;
    if (index >= list->count) {
        memset(items + list->count * item_size, 0, (index + 1 - list->count) * item_size);
        list->count = index + 1;
    }
    return items + index * item_size;
}

void prof_list_free(struct prof_list *list)
{
    free(list->items);
    *list = (struct prof_list){0};
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *slot_of(const struct prof_keyed_list *keyed, uint64_t key)
{
    const uint64_t *keys = keyed->keys.items;
    uint32_t mask = keyed->slot_count - 1;
    uint32_t at = prof_key_scatter(key) & mask;
    while (keyed->slots[at] && keys[keyed->slots[at] - 1] != key)
        at = (at + 1) & mask;
    return &keyed->slots[at];
}

static bool double_slots(struct prof_keyed_list *keyed)
{
    uint32_t slot_count = keyed->slot_count ? keyed->slot_count * 2 : 8;
    uint32_t *slots = slot_count ? calloc(slot_count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(keyed->slots);
    keyed->slots = slots;
    keyed->slot_count = slot_count;
    const uint64_t *keys = keyed->keys.items;
    for (uint32_t i = 0; i < keyed->list.count; i++)
        *slot_of(keyed, keys[i]) = i + 1;
    return true;
}

void *prof_keyed_find(const struct prof_keyed_list *keyed, uint64_t key, size_t item_size)
{
    uint32_t number = keyed->slot_count ? *slot_of(keyed, key) : 0;
    return number ? (char *)keyed->list.items + (number - 1) * item_size : NULL;
}

void *prof_keyed_obtain(struct prof_keyed_list *keyed, uint64_t key, size_t item_size)
{
    void *item = prof_keyed_find(keyed, key, item_size);
    if (item)
        return item;

    uint32_t index = keyed->list.count;
    if (index >= keyed->slot_count / 2 && !double_slots(keyed))
        return NULL;
    uint64_t *stored_key = prof_list_reach(&keyed->keys, index, sizeof key);
    if (!stored_key)
        return NULL;
    *stored_key = key;
    item = prof_list_append(&keyed->list, item_size);
    if (item)
        *slot_of(keyed, key) = index + 1;
    return item;
}

void *prof_keyed_match(struct prof_keyed_list *keyed, const void *key, size_t key_size,
                       size_t item_size)
{
    /* A key whose hash is taken by another one gets the next free number. */
    uint64_t hash = prof_key_of_bytes(key, key_size);
    void *item = prof_keyed_find(keyed, hash, item_size);
    while (item && memcmp(item, key, key_size) != 0)
        item = prof_keyed_find(keyed, ++hash, item_size);
    if (item)
        return item;
    item = prof_keyed_obtain(keyed, hash, item_size);
    return item ? memcpy(item, key, key_size) : NULL;
}

void prof_keyed_free(struct prof_keyed_list *keyed)
{
    prof_list_free(&keyed->list);
    prof_list_free(&keyed->keys);
    free(keyed->slots);
    *keyed = (struct prof_keyed_list){0};
}

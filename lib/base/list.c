#include "base/list.h"

#include <stdlib.h>
#include <string.h>

/* Leaves room to double a capacity in 32 bits. */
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

void *prof_keyed_find(const struct prof_keyed_list *keyed, uint64_t key, size_t item_size)
{
    uint64_t number = prof_map_get(&keyed->numbers, key);
    return number ? (char *)keyed->list.items + (number - 1) * item_size : NULL;
}

void *prof_keyed_obtain(struct prof_keyed_list *keyed, uint64_t key, size_t item_size)
{
    void *item = prof_keyed_find(keyed, key, item_size);
    if (item)
        return item;

    uint32_t index = keyed->list.count;
    uint64_t *stored_key = prof_list_reach(&keyed->keys, index, sizeof key);
    item = stored_key ? prof_list_append(&keyed->list, item_size) : NULL;
    if (!item || !prof_map_set(&keyed->numbers, key, index + 1)) {
        keyed->list.count = keyed->keys.count = index;
        return NULL;
    }
    *stored_key = key;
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
    prof_map_free(&keyed->numbers);
}

/* A growing array, and one whose items are found by a key. Both start as all zero. */
#ifndef PROF_BASE_LIST_H
#define PROF_BASE_LIST_H

#include "base/map.h"

#include <stddef.h>
#include <stdint.h>

/** Growing moves the items. Every call on one list passes the same `item_size`. */
struct prof_list {
    void *items;
    uint32_t count;
    uint32_t capacity;
};

/** The item at `index`, after extending the list to it with zeroed items. NULL without memory. */
void *prof_list_reach(struct prof_list *list, uint32_t index, size_t item_size);

/** A new, zeroed last item. NULL without memory. */
static inline void *prof_list_append(struct prof_list *list, size_t item_size)
{
    return prof_list_reach(list, list->count, item_size);
}

/** Appends a copy. False without memory. */
static inline bool prof_list_push(struct prof_list *list, const void *item, size_t item_size)
{
    void *added = prof_list_append(list, item_size);
    return added && memcpy(added, item, item_size);
}

void prof_list_free(struct prof_list *list);

struct prof_keyed_list {
    struct prof_list list; /**< the items, in the order of their first use */
    struct prof_list keys;
    struct prof_map numbers; /**< by key: an item's index plus 1 */
};

/** NULL if no item has this key. */
void *prof_keyed_find(const struct prof_keyed_list *keyed, uint64_t key, size_t item_size);

/** The item of this key, zeroed if it is new. NULL without memory. */
void *prof_keyed_obtain(struct prof_keyed_list *keyed, uint64_t key, size_t item_size);

/** For a list whose items begin with a key of `key_size` bytes, which has no padding. A new item is
 *  zero after its key. NULL without memory. */
void *prof_keyed_match(struct prof_keyed_list *keyed, const void *key, size_t key_size,
                       size_t item_size);

void prof_keyed_free(struct prof_keyed_list *keyed);

#endif

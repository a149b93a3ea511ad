#include "symbols/core/ranges.h"

#include <stdlib.h>

static int compare_starts(const void *left, const void *right)
{
    uint64_t left_start = ((const struct prof_address_range *)left)->start;
    uint64_t right_start = ((const struct prof_address_range *)right)->start;
    return (left_start > right_start) - (left_start < right_start);
}

void prof_ranges_sort(struct prof_list *list, size_t item_size)
{
    if (list->count)
        qsort(list->items, list->count, item_size, compare_starts);
}

void *prof_ranges_find(const struct prof_list *list, uint64_t address, size_t item_size)
{
    struct prof_address_range *last = NULL;
    for (uint32_t low = 0, high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct prof_address_range *range = (void *)((char *)list->items + middle * item_size);
        if (range->start <= address) {
            last = range;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return last && address < last->end ? last : NULL;
}

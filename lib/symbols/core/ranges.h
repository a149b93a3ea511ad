/* Lists whose items begin with a range of addresses. */
#ifndef PROF_SYMBOLS_CORE_RANGES_H
#define PROF_SYMBOLS_CORE_RANGES_H

#include "base/list.h"

struct prof_address_range {
    uint64_t start;
    uint64_t end;
};

void prof_ranges_sort(struct prof_list *list, size_t item_size);

/** In a sorted list, the last item that starts at or before the address, if it covers it. */
void *prof_ranges_find(const struct prof_list *list, uint64_t address, size_t item_size);

#endif

/* Which regions, functions or lines are running, and which of them to try next. */
#ifndef PROF_SOURCES_CAUSAL_CENSUS_H
#define PROF_SOURCES_CAUSAL_CENSUS_H

#include "sources/gpu/filter.h"

#include <stdatomic.h>

#define PROF_CENSUS_MAX_NAMES 4096
#define PROF_CENSUS_PLACES (2 * PROF_CENSUS_MAX_NAMES)

/* Zeroed, it is empty. Names are compared by address. Any thread may add, without a lock or an
 * allocation, which a prof_map would need. One thread does the rest. */
struct prof_census {
    struct prof_census_entry {
        _Atomic(const char *) name;
        _Atomic uint32_t hits; /* since the last count */
        uint32_t counted_hits;
        double share; /* of all that were counted */
        uint32_t trials;
    } entries[PROF_CENSUS_PLACES];
    _Atomic uint32_t name_count;
    _Atomic bool has_overflowed;
};

/* Regions all weigh the same, since how often one begins says nothing of its time. */
void prof_census_add_region(struct prof_census *census, const char *name);
void prof_census_add_sample(struct prof_census *census, const char *name);

/* Turns the hits into shares, and starts over. */
void prof_census_count(struct prof_census *census);

/* Of the names with at least `smallest_share` that pass the filter, the one that is most due for a
 * trial, which is then counted. NULL if there is none. */
const char *prof_census_choose(struct prof_census *census, const struct prof_gpu_filter *filter,
                               double smallest_share);

void prof_census_clear(struct prof_census *census);

#endif

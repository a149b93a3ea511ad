/* Which regions, functions or lines are running, and which of them to try next. */
#ifndef PROF_SOURCES_CAUSAL_CANDIDATES_H
#define PROF_SOURCES_CAUSAL_CANDIDATES_H

#include "sources/gpu/filter.h"

#include <stdatomic.h>

#define PROF_CANDIDATES_MAX_NAMES 4096
#define PROF_CANDIDATES_PLACES (2 * PROF_CANDIDATES_MAX_NAMES)

/* Zeroed, it is empty. Names are compared by address. Any thread may add, without a lock or an
 * allocation, which a prof_map would need. One thread does the rest. */
struct prof_candidates {
    struct prof_candidate {
        _Atomic(const char *) name;
        _Atomic uint32_t hits; /* since the last count */
        uint32_t counted_hits;
        double share; /* of all that were counted */
        uint32_t trials;
    } entries[PROF_CANDIDATES_PLACES];
    _Atomic uint32_t name_count;
    _Atomic bool has_overflowed;
};

/* Regions all weigh the same, since how often one begins says nothing of its time. */
void prof_candidates_add_region(struct prof_candidates *candidates, const char *name);
void prof_candidates_add_sample(struct prof_candidates *candidates, const char *name);

/* Turns the hits into shares, and starts over. */
void prof_candidates_count(struct prof_candidates *candidates);

/* Of the names with at least `smallest_share` that pass the filter, the one that is most due for a
 * trial, which is then counted. NULL if there is none. */
const char *prof_candidates_choose(struct prof_candidates *candidates,
                                   const struct prof_gpu_filter *filter, double smallest_share);

void prof_candidates_clear(struct prof_candidates *candidates);

#endif

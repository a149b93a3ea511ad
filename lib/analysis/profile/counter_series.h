/* How much the cumulative counters of one part grow from one reading to the next. */
#ifndef PROF_ANALYSIS_PROFILE_COUNTER_SERIES_H
#define PROF_ANALYSIS_PROFILE_COUNTER_SERIES_H

#include "analysis/profile/totals.h"

/** Starts as all zero. */
struct prof_counter_series {
    struct prof_keyed_list latest; /**< by counter and agent */
};

/** Sets *growth to that since the previous reading of the same counter and agent. It is zero for
 *  the first, and across a fall, which is taken for a reset. 0 or -ENOMEM. */
int prof_counter_series_advance(struct prof_counter_series *series, const struct prof_view *reading,
                                struct prof_growth *growth);

static inline void prof_counter_series_free(struct prof_counter_series *series)
{
    prof_keyed_free(&series->latest);
}

#endif

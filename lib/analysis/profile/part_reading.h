/* Feeds one part to a profile, and lets the reader skip what the filter rules out. */
#ifndef PROF_ANALYSIS_PROFILE_PART_READING_H
#define PROF_ANALYSIS_PROFILE_PART_READING_H

#include "analysis/ranks/rank_reading.h"
#include "analysis/run/roster.h"

enum {
    PROF_PART_HAS_RANK = 1
};

/** `rank` is NULL for a visit without one. A visit that is not selected gives only its messages to
 *  `rank`. Without any visit, the run's only part is read until it turns out to have a rank: then
 *  the result is PROF_PART_HAS_RANK. Otherwise it is 0 or -ENOMEM. */
int prof_part_read(const struct prof_visit *visit, struct prof_profile *profile,
                   struct prof_rank_reading *rank);

#endif

/* What is taken from the records of a rank besides its profile: its time span, and its messages.
 * Calls that can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_RANKS_RANK_READING_H
#define PROF_ANALYSIS_RANKS_RANK_READING_H

#include "analysis/profile/profile.h"
#include "analysis/ranks/rank_messages.h"

struct prof_rank_reading {
    /** Holds this rank alone. If its filter rules the rank out, only the matcher gains anything. */
    struct prof_profile *profile;
    struct prof_rank_messages messages;
    struct prof_period regions;
    struct prof_period sessions;
    bool has_messages;
};

struct prof_rank_reading prof_rank_reading_begin(struct prof_profile *profile,
                                                 struct prof_matching *matching, uint32_t rank);

int prof_rank_reading_begin_part(struct prof_rank_reading *reading, const struct prof_scan *scan);

/** Must get all of the part's messages, whatever the filter, and all its losses. Its `user` is the
 * reading. */
prof_record_visitor prof_rank_reading_add;

void prof_rank_reading_end_part(struct prof_rank_reading *reading,
                                const struct prof_profile_part *part);

/** Sums up the rank in the profile's `ranks`. */
int prof_rank_reading_finish(struct prof_rank_reading *reading);

#endif

/* The least that clocks must be moved later, at each of their times, for a set of messages to
 * arrive after they were sent. Moving a receive moves the sends near it, and so other receives. */
#ifndef PROF_ANALYSIS_CLOCKS_LIFTS_H
#define PROF_ANALYSIS_CLOCKS_LIFTS_H

#include "analysis/clocks/timeline.h"

/** Arrays of two have the send, and then the receive. */
struct prof_tie {
    uint32_t clocks[2];
    uint64_t own_ns[2];
    int64_t slack_ns; /**< negative if it arrives early */
};

enum {
    PROF_LIFTS_IMPOSSIBLE = 1
};

/** Changes the clocks' alignments. A lift may fall by `slope` in each nanosecond; with 0, clocks
 *  move as a whole. PROF_LIFTS_IMPOSSIBLE if none were found in a time linear in the ties: then
 *  nothing has changed. Else 0 or -ENOMEM. */
int prof_lifts_apply(struct prof_timeline *timeline, const struct prof_tie *ties, uint32_t count,
                     double slope);

#endif

/* One picture of `prof top`: where the time has gone lately, and where the threads are now. */
#ifndef PROF_CLI_COMMANDS_TOP_FRAME_H
#define PROF_CLI_COMMANDS_TOP_FRAME_H

#include "analysis/profile/follower.h"

/** What the previous frame showed. Starts as all zero. */
struct prof_top_history {
    struct prof_list totals; /**< by the number of a region's name */
    uint64_t time_ns;        /**< 0 before the first frame */
    uint64_t events;
};

/** Shows at most `limit` regions (0 for all), and updates the history. 0 or -ENOMEM. */
int prof_top_put_frame(const struct prof_follower *follower, struct prof_top_history *history,
                       uint64_t limit);

#endif

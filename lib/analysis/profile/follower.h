/* Keeps a profile up to date while a run is being recorded, with the parts that join it later. */
#ifndef PROF_ANALYSIS_PROFILE_FOLLOWER_H
#define PROF_ANALYSIS_PROFILE_FOLLOWER_H

#include "analysis/profile/profile.h"

/** Set the first three members, and the rest to zero. */
struct prof_follower {
    const char *store;
    const char *run;              /**< its name, so that a newer run does not take its place */
    struct prof_profile *profile; /**< each update gives its run another reader */

    /* As of the latest update. */
    prof_reader *reader; /**< knows all parts */
    bool running;        /**< some part was still being recorded when the update began */
    bool behind;         /**< the time ran out with more to read */

    bool reader_is_shared; /**< with a feed, which will close it */
    bool rereads;          /**< the run is in summary mode, and is read anew each time */
    struct prof_strings known_paths;
    struct prof_list feeds;
    uint32_t next_feed;
};

/** Reads what has been stored since the last time. While the run goes on, it stops at about
 *  `deadline_ns`. Gives 0, -ENOMEM, or an error of the reader, which prof_last_error() names. */
int prof_follower_update(struct prof_follower *follower, uint64_t deadline_ns);

void prof_follower_free(struct prof_follower *follower);

#endif

/* Any number of the ends of messages, sorted in bounded memory. What does not fit goes to a
 * nameless file in $TMPDIR. Failure sticks: nothing more is taken or given after it. */
#ifndef PROF_ANALYSIS_RANKS_ENDPOINTS_H
#define PROF_ANALYSIS_RANKS_ENDPOINTS_H

#include "analysis/run/team.h"
#include "analysis/sorter.h"

/** One rank's side of an operation. Times are on the run's timeline. */
struct prof_endpoint {
    uint64_t key; /**< a hash of what the two sides have in common */
    uint64_t order;
    /* Of the call that may have waited for the other side. */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t site; /**< 0 if its waiting is not asked for */
    uint32_t rank;
    uint32_t awaited_rank;
    uint32_t flags;
    uint32_t reserved;
};

/** Starts as all zero. */
struct prof_endpoints {
    struct prof_sorter sorter;
    int error;
};

void prof_endpoints_add(struct prof_endpoints *endpoints, const struct prof_endpoint *endpoint);

/** Ends the adding. They come by key, order, awaited rank and flags, and then as they were added.
 */
bool prof_endpoints_next(struct prof_endpoints *endpoints, struct prof_endpoint *endpoint);

/** Moves all of one key to one of the first `owners` members. 0 or -ENOMEM. */
int prof_endpoints_share_out(struct prof_endpoints *endpoints, const struct prof_team *team,
                             uint32_t owners);

/** Makes it as new, and gives the failure that it had, or 0. */
int prof_endpoints_free(struct prof_endpoints *endpoints);

/** For building a key, one value at a time. */
static inline uint64_t prof_endpoint_key(uint64_t key, uint64_t value)
{
    return prof_mix(prof_mix(prof_mix(key + 1) ^ value));
}

#endif

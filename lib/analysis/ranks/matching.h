/* Finds out who waited for whom.
 *
 * Messages with one communicator, sender, receiver and tag do not overtake each other, so the n-th
 * receive that was posted belongs to the n-th send. Likewise, the n-th collective on a communicator
 * is the same one in all its members. Ranks are read one after another and leave their endpoints
 * here; sorting then brings the sides together. Calls that can fail return 0 or -ENOMEM.
 */
#ifndef PROF_ANALYSIS_RANKS_MATCHING_H
#define PROF_ANALYSIS_RANKS_MATCHING_H

#include "analysis/clocks/timeline.h"
#include "analysis/ranks/endpoints.h"
#include "analysis/ranks/ranks.h"

#include <prof/message.h>

/** Starts as all zero. */
struct prof_matching {
    struct prof_endpoints sends;
    struct prof_endpoints receives;
    struct prof_endpoints arrivals;
    struct prof_endpoints unnumbered; /**< the present rank's arrivals, by communicator */
    struct prof_endpoints delays;     /**< in calls that may complete several operations */
    struct prof_bytes void_ranks;     /**< uint32_t */
};

/** One rank's side of a send, receive or collective. Times are on the run's timeline. */
struct prof_operation {
    const prof_message_record *message;
    uint32_t rank;
    uint64_t communicator; /**< its global_id */
    uint64_t posted_ns;
    uint32_t tie;            /**< orders those that were posted at one time */
    uint64_t site;           /**< a prof_call_site.key, or 0 if its waiting is not asked for */
    struct prof_period call; /**< the one that completed it, cut to the window */
    bool is_cut;
};

void prof_matching_add(struct prof_matching *matching, const struct prof_operation *operation);

/** Takes back all that a rank has added. */
void prof_matching_void_rank(struct prof_matching *matching, uint32_t rank);
void prof_matching_end_rank(struct prof_matching *matching);

/** Adds this member's share of the waiting to `ranks`. */
int prof_matching_finish(struct prof_matching *matching, const struct prof_team *team,
                         struct prof_ranks *ranks);

/** `send` is NULL for a receive without one. */
typedef int prof_pair_visitor(const struct prof_endpoint *send, const struct prof_endpoint *receive,
                              void *user);

/** An endpoint's `order` is when it was posted, and its `site` is passed on unread. */
struct prof_match_visitor {
    prof_pair_visitor *message;
    /** The arrivals at one collective come in a row, and share a key. NULL if none are added. */
    int (*arrival)(const struct prof_endpoint *arrival, void *user);
    void *user;
};

/** In place of prof_matching_finish(): shows this member's share of the matches. If the file for
 *  sorting fails, some are left out, and `file_error` is set unless it is already. */
int prof_matching_visit(struct prof_matching *matching, const struct prof_team *team,
                        const struct prof_match_visitor *visitor, int *file_error);

void prof_matching_free(struct prof_matching *matching);

#endif

/* What a run's messages prove about its clocks. An exchange is a message, or one collective call
 * of a communicator, between different clocks: all that give to it began before any that takes
 * from it ended. Calls that can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_CLOCKS_EXCHANGES_H
#define PROF_ANALYSIS_CLOCKS_EXCHANGES_H

#include "analysis/clocks/timeline.h"
#include "analysis/ranks/endpoints.h"

enum prof_side_flag {
    PROF_SIDE_GIVES = 1,
    PROF_SIDE_TAKES = 2,
    PROF_SIDE_BLOCKS = 4 /**< its call waited for nothing but this exchange */
};

/** One clock's share in an exchange, in its own time. */
struct prof_side {
    uint32_t clock;
    uint32_t flags;
    uint64_t begin_ns;  /**< if it gives: when the last of its ranks began */
    uint64_t end_ns;    /**< if it takes: when the first of them ended */
    uint64_t waited_ns; /**< how long that one's call took, less the time to move the data */
};

struct prof_exchange {
    const struct prof_side *sides;
    uint32_t count;
};

/** Any number, in bounded memory. Starts as all zero; free `sides`. */
struct prof_exchanges {
    struct prof_endpoints sides;
    /** Unless it is NULL, each clock is shown as its twin there. */
    const struct prof_timeline *twins;
    int file_error; /**< a negative errno value once the file for sorting has failed */
};

/** Matches the messages of all ranks. Only member 0 gets the exchanges. */
int prof_exchanges_read(struct prof_exchanges *exchanges, const struct prof_timeline *timeline,
                        prof_reader *reader, const struct prof_team *team);

typedef int prof_exchange_visitor(struct prof_exchange exchange, void *user);

/** Shows them all, in an order that does not depend on the team. It can be called again. */
int prof_exchanges_visit(struct prof_exchanges *exchanges, prof_exchange_visitor *visit,
                         void *user);

typedef int prof_bound_visitor(const struct prof_side *giver, const struct prof_side *taker,
                               void *user);

/** The same, as pairs on different clocks. To stay linear in its members, a collective gives only
 *  the pairs that have its first giver or its first taker. */
int prof_exchanges_visit_bounds(struct prof_exchanges *exchanges, prof_bound_visitor *visit,
                                void *user);

/** How long after the giver's begin the taker ended, on the timeline. Negative, it is wrong. */
static inline int64_t prof_slack_of(const struct prof_timeline *timeline,
                                    const struct prof_side *giver, const struct prof_side *taker)
{
    const uint64_t begin_ns =
        prof_align(&prof_timeline_clock(timeline, giver->clock)->alignment, giver->begin_ns);
    const uint64_t end_ns =
        prof_align(&prof_timeline_clock(timeline, taker->clock)->alignment, taker->end_ns);
    return end_ns >= begin_ns ? (int64_t)prof_lesser(end_ns - begin_ns, INT64_MAX)
                              : -(int64_t)prof_lesser(begin_ns - end_ns, INT64_MAX);
}

#endif

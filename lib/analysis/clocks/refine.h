/* The steps that place clocks by their messages, in the order in which refine.c takes them. Calls
 * return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_CLOCKS_REFINE_H
#define PROF_ANALYSIS_CLOCKS_REFINE_H

#include "analysis/clocks/exchanges.h"

/** Which clocks exchange messages with which. Starts as all zero. It keeps a few links for each
 *  clock, and all that connect the run. */
struct prof_links {
    struct prof_keyed_list links; /**< by the two clocks */
    uint32_t *first_end;          /**< for each clock, and one more: an index into `ends` */
    uint32_t *ends;               /**< twice the index of a link, plus 1 at its higher clock */
    /** All clocks: first those that stay where they are, and the others after a neighbour, if they
     *  have one. */
    uint32_t *order;
    uint32_t connected; /**< how many at the front of `order` have a path to those that stay */
};

/** Also gives each clock that was not measured the span of its messages. */
int prof_links_find(struct prof_links *links, struct prof_timeline *timeline,
                    struct prof_exchanges *exchanges);

/** Estimates each clock's offset and drift from its messages with the clocks before it in `order`,
 *  which has every clock once. Those that are given, or have no message with an earlier one, stay
 *  as they are. A few messages may be left arriving a little early. */
int prof_clocks_fit(struct prof_timeline *timeline, const uint32_t *order,
                    struct prof_exchanges *exchanges);

/** Moves clocks later, as little and as gently as will do, until nothing arrives before it was
 *  sent. Measured clocks stay. What cannot be put right, as it contradicts other messages, is left.
 *  A clock's error grows by what its correction varies. */
int prof_clocks_repair(struct prof_timeline *timeline, struct prof_exchanges *exchanges);

/** Once the clocks are placed: sets the methods of the connected ones, and adds to their errors. */
int prof_links_bound_errors(struct prof_links *links, struct prof_timeline *timeline,
                            struct prof_exchanges *exchanges);

void prof_links_free(struct prof_links *links);

static inline bool prof_clock_is_given(const struct prof_clock *clock)
{
    return clock->method <= PROF_CLOCK_MEASURED;
}

#endif

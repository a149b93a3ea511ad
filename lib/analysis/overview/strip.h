/* One row of a timeline: events that do not overlap, in the order of their times.
 *
 * A strip starts exact, with a block for each event. Once it has a grain, neighbours that together
 * last less than the grain share a block, so an event longer than the grain always keeps its own.
 */
#ifndef PROF_ANALYSIS_OVERVIEW_STRIP_H
#define PROF_ANALYSIS_OVERVIEW_STRIP_H

#include "analysis/clocks/timeline.h"
#include "base/list.h"

enum {
    PROF_BLOCK_NAMES = 3,
    PROF_TALLY_SLOTS = 16
};

/** An event weighs its duration plus 1, so that instants have a weight too. */
struct prof_strip_block {
    struct prof_period span;
    uint64_t count;
    uint64_t busy_ns;                 /**< the sum of the events' durations */
    uint32_t names[PROF_BLOCK_NAMES]; /**< the heaviest first; 0 past the last */
    float weights[PROF_BLOCK_NAMES];  /**< at least this much belongs to each name */
};

/** Starts as all zero. */
struct prof_strip {
    struct prof_list blocks;
    uint64_t grain_ns;
    /** While the last block grows, its names are counted here, with room for more than it keeps. */
    bool is_tallying;
    uint32_t tally_names[PROF_TALLY_SLOTS];
    uint64_t tally_weights[PROF_TALLY_SLOTS];
};

/** NULL if it is empty. */
static inline struct prof_strip_block *prof_strip_last(const struct prof_strip *strip)
{
    struct prof_strip_block *blocks = strip->blocks.items;
    return strip->blocks.count ? &blocks[strip->blocks.count - 1] : NULL;
}

/** What most events of a large run come to. False if it takes prof_strip_add(). */
static inline bool prof_strip_add_quickly(struct prof_strip *strip, struct prof_period span,
                                          uint32_t name)
{
    const uint32_t slot = name % PROF_TALLY_SLOTS;
    if (!strip->is_tallying || strip->tally_names[slot] != name)
        return false;
    struct prof_strip_block *last =
        (struct prof_strip_block *)strip->blocks.items + strip->blocks.count - 1;
    if (span.start_ns < last->span.end_ns || span.end_ns - last->span.start_ns >= strip->grain_ns)
        return false;
    last->span.end_ns = span.end_ns;
    last->count++;
    last->busy_ns += span.end_ns - span.start_ns;
    strip->tally_weights[slot] += span.end_ns - span.start_ns + 1;
    return true;
}

/** The event must not start before the last one ends, and `name` is not 0. 0 or -ENOMEM. */
int prof_strip_add(struct prof_strip *strip, struct prof_period span, uint32_t name);

/** Raises the grain until there are at most `limit` blocks, which is 2 or more. */
void prof_strip_coarsen(struct prof_strip *strip, uint32_t limit);

/** Brings the last block's names up to date. */
void prof_strip_settle(struct prof_strip *strip);

#endif

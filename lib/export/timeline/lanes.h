/* Fits spans, which come by their starts, into a row of a timeline. Lane 0 is the row itself, where
 * spans may nest. What overlaps there in any other way goes to further lanes, one span at a time.
 */
#ifndef PROF_EXPORT_TIMELINE_LANES_H
#define PROF_EXPORT_TIMELINE_LANES_H

#include "analysis/clocks/timeline.h"
#include "base/list.h"

/** The depth of a span that is no region. */
#define PROF_NO_DEPTH UINT32_MAX

/** Starts as all zero. */
struct prof_lanes {
    struct prof_list open;    /**< of lane 0, from the outermost */
    struct prof_list further; /**< a heap, by when each lane is free again */
};

/** Takes off the innermost span of lane 0 if it is over before this one, and gives its end. Call it
 *  until it gives false, before placing a span. The depth decides only for one without duration. */
bool prof_lanes_close_before(struct prof_lanes *lanes, struct prof_period span, uint32_t depth,
                             uint64_t *end_ns);

static inline bool prof_lanes_close_any(struct prof_lanes *lanes, uint64_t *end_ns)
{
    return prof_lanes_close_before(lanes, (struct prof_period){UINT64_MAX, UINT64_MAX}, 0, end_ns);
}

/** Gives the span's lane, or -ENOMEM. Only one in lane 0 is closed later. */
int prof_lanes_place(struct prof_lanes *lanes, struct prof_period span, uint32_t depth,
                     bool may_nest);

void prof_lanes_free(struct prof_lanes *lanes);

#endif

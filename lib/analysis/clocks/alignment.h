/* The map from one clock to its run's: straight lines through points. */
#ifndef PROF_ANALYSIS_CLOCKS_ALIGNMENT_H
#define PROF_ANALYSIS_CLOCKS_ALIGNMENT_H

#include "analysis/profile/packing.h"
#include "base/arithmetic.h"

#include <stdbool.h>

struct prof_alignment_point {
    uint64_t own_ns;
    uint64_t run_ns;
};

/** All zero, it changes no time. A copy borrows the points of the original. */
struct prof_alignment {
    struct prof_list points;
    /** Outside the points, the drift of the nearest two goes on. Otherwise their offset stays. */
    bool extends_drift;
};

/** Points come in the order of their times. One that would make a clock run backwards, or twice
 *  as fast as the other, is left out. 0 or -ENOMEM. */
int prof_alignment_add(struct prof_alignment *alignment, uint64_t own_ns, uint64_t run_ns);

/** Leaves out inner points, evenly, until there are at most `most`, which is 2 or more. */
void prof_alignment_thin(struct prof_alignment *alignment, uint32_t most);

/** Moves every time on the run's clock by the same amount. 0 or -ENOMEM. */
int prof_alignment_shift(struct prof_alignment *alignment, int64_t ns);

static inline void prof_alignment_free(struct prof_alignment *alignment)
{
    prof_list_free(&alignment->points);
}

uint64_t prof_alignment_apply(const struct prof_alignment *alignment, uint64_t ns);

/** From the part's clock to the run's. It never reverses the order of two times. */
static inline uint64_t prof_align(const struct prof_alignment *alignment, uint64_t ns)
{
    return alignment->points.count ? prof_alignment_apply(alignment, ns) : ns;
}

/** The same for a time of which 0 means that it is unknown. */
static inline uint64_t prof_align_if_known(const struct prof_alignment *alignment, uint64_t ns)
{
    return ns ? prof_align(alignment, ns) : 0;
}

/** The way back, within a nanosecond or two. */
uint64_t prof_unalign(const struct prof_alignment *alignment, uint64_t ns);

void prof_alignment_pack(const struct prof_alignment *alignment, struct prof_bytes *bytes);

/** Replaces the points. */
void prof_alignment_unpack(struct prof_alignment *alignment, struct prof_unpacking *from);

#endif

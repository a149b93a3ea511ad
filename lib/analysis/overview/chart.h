/* A timeline of bounded size. A lane is a thread, a GPU queue or the like, and has a strip for each
 * depth. When the blocks outgrow their budget, the fullest strips are coarsened, so that outer
 * regions and quiet lanes stay exact the longest. */
#ifndef PROF_ANALYSIS_OVERVIEW_CHART_H
#define PROF_ANALYSIS_OVERVIEW_CHART_H

#include "analysis/overview/strip.h"

enum {
    PROF_LANE_MAX_DEPTH = 64,
    PROF_CHART_MAX_STRIPS = 16384,
    PROF_CHART_MAX_BLOCKS = 400000,
    PROF_LABEL_SIZE = 96
};

enum prof_lane_kind {
    PROF_LANE_REGIONS,
    PROF_LANE_CALLS,
    PROF_LANE_MARKS,
    PROF_LANE_RANGES,
    PROF_LANE_TRACK,
    PROF_LANE_STREAM,
    PROF_LANE_QUEUE,
    PROF_LANE_DEVICE /**< GPU work that names neither a stream nor a queue */
};

struct prof_chart_process {
    uint32_t pid;
    int64_t rank; /**< -1 if it has none */
};

struct prof_chart_lane {
    enum prof_lane_kind kind;
    uint32_t id; /**< of the thread, track, stream, queue or agent */
    uint32_t part;
    struct prof_chart_process process;
    char hostname[PROF_LABEL_SIZE];
    char label[PROF_LABEL_SIZE];
    struct prof_list strips;
};

/** Starts as all zero. */
struct prof_chart {
    struct prof_list lanes;
    uint32_t strip_count;
    uint32_t block_count;
    uint64_t too_deep; /**< events that found no strip */
};

static inline struct prof_chart_lane *prof_lane_at(const struct prof_chart *chart, uint32_t index)
{
    return (struct prof_chart_lane *)chart->lanes.items + index;
}

static inline struct prof_strip *prof_lane_strip(const struct prof_chart_lane *lane, uint32_t depth)
{
    return (struct prof_strip *)lane->strips.items + depth;
}

/** Puts the event in the first strip, from `depth` on, that has ended by its start. 0 or -ENOMEM.
 */
int prof_chart_add(struct prof_chart *chart, struct prof_chart_lane *lane, uint32_t depth,
                   struct prof_period span, uint32_t name);

/** Coarsens the fullest strips until there are at most `limit` blocks, or two in each strip. */
void prof_chart_shrink(struct prof_chart *chart, uint32_t limit);

/** Moves a lane to the run's timeline, and gives what it spans. No event may follow. */
struct prof_period prof_lane_finish(struct prof_chart_lane *lane,
                                    const struct prof_alignment *alignment);

void prof_chart_free(struct prof_chart *chart);

#endif

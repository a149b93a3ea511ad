/* What pictures of a run need beyond its totals: a timeline, counters over time, and sampled
 * stacks. Its size is bounded whatever the run's, and it counts what it leaves out. */
#ifndef PROF_ANALYSIS_OVERVIEW_OVERVIEW_H
#define PROF_ANALYSIS_OVERVIEW_OVERVIEW_H

#include "analysis/overview/chart.h"
#include "analysis/overview/curves.h"
#include "analysis/run/run.h"
#include "analysis/run/scan.h"
#include "base/string_pool.h"

enum {
    /** Of a run with more, this many are drawn, evenly spread. Stacks come from all. */
    PROF_OVERVIEW_MAX_PARTS = 64,
    PROF_OVERVIEW_MAX_NOTABLE = 8
};

/** The number of all names that come once the pool is full. */
#define PROF_NAME_LEFT_OUT 1U

/** A string pool that stops growing. Names are numbered from 1. Starts as all zero. */
struct prof_overview_names {
    struct prof_strings strings;
    size_t bytes;
};

/** `name` may be NULL. 0 without memory. */
uint32_t prof_overview_name(struct prof_overview_names *names, const char *name);

/** A parent comes before its children. */
struct prof_sample_node {
    uint32_t parent; /**< its index plus 1, or 0 at the top */
    uint32_t name;
    uint64_t samples; /**< with those of its children */
};

/** CPU samples by their stack of functions. Starts as all zero. */
struct prof_sample_tree {
    struct prof_keyed_list nodes;
    uint64_t cut_short; /**< samples that count for a caller, because the tree was full */
};

static inline struct prof_sample_node *prof_sample_node_at(const struct prof_sample_tree *tree,
                                                           uint32_t index)
{
    return (struct prof_sample_node *)tree->nodes.list.items + index;
}

/** Set `has_samples` if stacks are wanted; the rest starts as zero. Names that
 * are added before reading are sure of a place. */
struct prof_overview {
    bool has_samples;
    /** The caller may name ranks to draw besides the even spread. */
    uint32_t notable_ranks[PROF_OVERVIEW_MAX_NOTABLE];
    uint32_t notable_count;
    struct prof_overview_names names;
    struct prof_chart chart;
    struct prof_curves curves;
    struct prof_sample_tree samples;
    uint64_t origin_ns;      /**< the run's first event, which --from and --until count from */
    struct prof_period span; /**< of the lanes and curves; may be PROF_PERIOD_NONE */
    uint32_t parts_drawn;
    uint32_t parts_left_out;
    uint64_t lanes_left_out; /**< of the parts that are drawn, like the next */
    uint64_t curves_left_out;
};

/** 0 or -ENOMEM. Free the overview either way. */
int prof_overview_read(struct prof_overview *overview, struct prof_run *run);
/** One step of that: reads the events of these kinds from a part. 0 or -ENOMEM. */
int prof_overview_add_part(struct prof_overview *overview, struct prof_scan *scan, uint64_t kinds);

void prof_overview_free(struct prof_overview *overview);

#endif

/* CPU samples by their stack of functions, in bounded memory. */
#ifndef PROF_ANALYSIS_OVERVIEW_SAMPLE_TREE_H
#define PROF_ANALYSIS_OVERVIEW_SAMPLE_TREE_H

#include "analysis/overview/names.h"
#include "analysis/run/scan.h"

/** A parent comes before its children. */
struct prof_sample_node {
    uint32_t parent; /**< its index plus 1, or 0 at the top */
    uint32_t name;
    uint64_t samples; /**< with those of its children */
};

/** Starts as all zero. */
struct prof_sample_tree {
    struct prof_keyed_list nodes;
    uint64_t samples;
    uint64_t cut_short; /**< samples that count for a caller, because the tree was full */
};

static inline struct prof_sample_node *prof_sample_node_at(const struct prof_sample_tree *tree,
                                                           uint32_t index)
{
    return (struct prof_sample_node *)tree->nodes.list.items + index;
}

/** 0 or -ENOMEM. */
int prof_sample_tree_add(struct prof_sample_tree *tree, struct prof_overview_names *names,
                         const struct prof_scan *scan, const prof_cpu_sample *sample);

#endif

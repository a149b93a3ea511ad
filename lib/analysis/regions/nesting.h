/* Finds each region's place in the call tree, from regions that come in the order of their ends.
 *
 * A region adopts the parentless regions just before it that are deeper and lie within its time.
 * One whose parent has not come yet waits under a placeholder, already summed with those inside
 * it. So memory follows the number of call paths and not of regions. What is never adopted ends
 * up at the top of the tree.
 *
 * That would be slow for each region, so they are taken a stretch at a time. What lies between two
 * siblings of a stretch is whole, and a backward pass, which meets parents first, adds each region
 * there straight to its node.
 */
#ifndef PROF_ANALYSIS_REGIONS_NESTING_H
#define PROF_ANALYSIS_REGIONS_NESTING_H

#include "model/call_tree.h"

enum {
    PROF_STRETCH_CAPACITY = 1280 /**< a reader's batch of plain regions fits */
};

struct prof_nested_call {
    uint64_t start_ns;
    uint64_t end_ns; /**< not before start_ns */
    uint32_t name;
    uint32_t depth;
};

/** Consecutive regions of one thread. */
struct prof_stretch {
    uint32_t thread;
    uint32_t count;
    bool open; /**< all of them */
    /** Unless it is NULL, the calls are counted elsewhere, and each adds only its GPU time. */
    const uint64_t *gpu_ns;
    struct prof_nested_call calls[PROF_STRETCH_CAPACITY];
};

/** The state of one part's threads. Starts as all zero. */
struct prof_nesting {
    struct prof_keyed_list threads;
    uint32_t gaps;
};

/** Adds the stretch to the tree, and empties it. 0 or -ENOMEM. */
int prof_nesting_add(struct prof_nesting *nesting, struct prof_call_tree *tree,
                     struct prof_stretch *stretch);

static inline bool prof_loss_leaves_gap(const prof_loss *loss)
{
    return PROF_LOSS_IS_DROP(loss->cause) || loss->cause == PROF_LOSS_EVICTED;
}

/** Says that regions are missing here, so that those before and after may differ in parent. */
static inline void prof_nesting_note_gap(struct prof_nesting *nesting)
{
    nesting->gaps++;
}

/** Moves all that still waits to the top of the tree, and frees the state. 0 or -ENOMEM. */
int prof_nesting_finish(struct prof_nesting *nesting, struct prof_call_tree *tree);

#endif

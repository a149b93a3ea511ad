/* The region whose work is spread least evenly over the threads of a process.
 *
 * The call tree is shared by all threads. What one of them added is the difference between the
 * tree's sums before and after its turn, so the cost is for each turn and not for each region.
 */
#ifndef PROF_ANALYSIS_REGIONS_THREAD_LOADS_H
#define PROF_ANALYSIS_REGIONS_THREAD_LOADS_H

#include "analysis/profile/packing.h"
#include "analysis/regions/nesting.h"

struct prof_profile_part;

/** Of self times, among threads that entered the region and ran side by side. All zero for none. */
struct prof_thread_imbalance {
    const char *region;      /**< from the string pool */
    const char *thread_name; /**< of the slowest, from the pool too; may be NULL */
    uint64_t thread;
    int64_t rank; /**< -1 if its process has none */
    uint64_t threads;
    uint64_t max_ns;
    uint64_t mean_ns;
    uint64_t span_ns;       /**< from the slowest's first region to its last */
    uint64_t skipped_parts; /**< whose threads were not compared; see prof_thread_loads_note() */
};

/** Absorbing keeps the worse of the two. */
void prof_thread_imbalance_pack(const struct prof_thread_imbalance *imbalance,
                                struct prof_bytes *bytes);
void prof_thread_imbalance_absorb(struct prof_thread_imbalance *worst, struct prof_unpacking *from);

/** The state of one part. Starts as all zero. */
struct prof_thread_loads {
    struct prof_list sums;        /**< by name */
    struct prof_keyed_list loads; /**< by thread and name */
    struct prof_keyed_list spans; /**< by thread */
    uint32_t thread;              /**< whose turn it is */
    uint64_t regions;
    uint64_t steps;
    bool has_given_up;
};

/** Call it before each stretch goes into the tree. It gives up if memory runs out, or if turns are
 *  so short for the size of the tree that they would slow the reading. */
void prof_thread_loads_note(struct prof_thread_loads *loads, const struct prof_call_tree *tree,
                            const struct prof_stretch *stretch);

/** Merges the part's imbalance into `worst`, and frees its loads. */
void prof_thread_loads_finish(struct prof_profile_part *part, struct prof_thread_imbalance *worst);

#endif

/* How much of the time the GPUs had work of a process, from the first that it gave each to the
 * last. Work comes in no order and overlaps, and memory is bounded all the same. */
#ifndef PROF_ANALYSIS_GPU_USE_H
#define PROF_ANALYSIS_GPU_USE_H

#include "analysis/profile/packing.h"
#include "model/kinds.h"

/** Summed over each pair of a process and a GPU. Starts as all zero. */
struct prof_gpu_use {
    uint64_t pairs;
    uint64_t span_ns;
    uint64_t busy_ns;
    uint64_t longest_gap_ns;
    uint64_t estimates; /**< how many of the pairs may have been less busy than that */
};

void prof_gpu_use_pack(const struct prof_gpu_use *use, struct prof_bytes *bytes);
void prof_gpu_use_absorb(struct prof_gpu_use *use, struct prof_unpacking *from);

/** The work of one part. Starts as all zero. */
struct prof_gpu_work {
    struct prof_keyed_list agents;
};

/** Takes any event, and ignores all but a device's work. 0 or -ENOMEM. */
int prof_gpu_work_add(struct prof_gpu_work *work, const struct prof_view *event);

/** Adds the work to `use`, and frees it. */
void prof_gpu_work_finish(struct prof_gpu_work *work, struct prof_gpu_use *use);

#endif

/* PC samples, by instruction and by the reason for a stall. Texts come from the string pool. */
#ifndef PROF_ANALYSIS_GPU_HOT_SPOTS_H
#define PROF_ANALYSIS_GPU_HOT_SPOTS_H

#include "analysis/profile/packing.h"
#include "analysis/run/catalog.h"

#include <prof/gpu.h>

struct prof_instruction {
    const char *kernel; /**< without one, the code object */
    const char *file;
    uint64_t offset;
    uint64_t line;
};

struct prof_hot_spot {
    struct prof_instruction instruction;
    const char *instruction_type;
    uint64_t samples;
    bool knows_stalls; /**< some sample said whether it had stalled */
    uint64_t stalled_samples;
    const char *commonest_reason;
    uint64_t commonest_reason_samples;
};

struct prof_kernel_stall {
    struct prof_kernel_stall_key {
        const char *kernel;
        const char *reason;
    } key;
    uint64_t samples;
};

/** Starts as all zero. */
struct prof_hot_spots {
    struct prof_keyed_list spots;          /**< prof_hot_spot */
    struct prof_keyed_list kernel_stalls;  /**< prof_kernel_stall */
    struct prof_keyed_list spot_stalls;    /**< counts, by spot and reason */
    struct prof_keyed_list kernel_samples; /**< counts, by the address of the kernel's name */
    uint64_t samples;
};

/** 0 or -ENOMEM. */
int prof_hot_spots_add(struct prof_hot_spots *hot_spots, const struct prof_catalog *catalog,
                       const prof_pc_sample *sample);

uint64_t prof_hot_spots_in_kernel(const struct prof_hot_spots *hot_spots, const char *kernel);

void prof_hot_spots_pack(const struct prof_hot_spots *hot_spots, struct prof_bytes *bytes);
void prof_hot_spots_absorb(struct prof_hot_spots *hot_spots, struct prof_unpacking *from);

void prof_hot_spots_free(struct prof_hot_spots *hot_spots);

#endif

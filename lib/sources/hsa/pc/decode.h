/* The 64-byte records in which the runtime delivers PC samples. */
#ifndef PROF_SOURCES_HSA_PC_DECODE_H
#define PROF_SOURCES_HSA_PC_DECODE_H

#include <prof/gpu.h>

#include <stdbool.h>

struct prof_hsa_raw_sample {
    uint64_t pc;
    uint64_t execution_mask;
    uint32_t workgroup[3];
    uint32_t wave_and_chiplet;
    uint32_t hardware_id;
    uint32_t snapshot[3]; /* stochastic only */
    uint64_t system_tick;
    uint32_t ring_slot;
    uint32_t doorbell;
};

_Static_assert(sizeof(struct prof_hsa_raw_sample) == 64, "the runtime's record");

/* Fills in what the record alone says, for an enum prof_pc_method and the gfx9 family. False if the
 * hardware marked it as invalid. */
bool prof_hsa_decode_sample(const struct prof_hsa_raw_sample *raw, uint32_t method,
                            prof_pc_sample *sample);

uint64_t prof_hsa_sample_pc(const struct prof_hsa_raw_sample *raw, uint32_t method,
                            const char *architecture);

#endif

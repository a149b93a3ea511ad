/* From a sample's registers and copied stack to its frames. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_UNWIND_H
#define PROF_SOURCES_SAMPLING_UNWIND_UNWIND_H

#include "sources/sampling/unwind/machine.h"
#include "sources/sampling/unwind/mappings.h"

#include <prof/sampling.h>

#define PROF_MOST_FRAMES 1024

struct prof_unwound_sample {
    /* Without thread, region and correlation id. Its name is valid for ever, but not interned. */
    prof_cpu_sample record;
    uint64_t frames[PROF_MOST_FRAMES];
};

/* Unwinds the PERF_RECORD_SAMPLE at `position`. False if it has no registers, as when the thread
 * was exiting. */
bool prof_unwind_sample(const struct prof_perf_buffer *buffer, uint64_t position,
                        struct prof_mappings *mappings, struct prof_unwound_sample *sample);

/* For samples that found no room in their buffer. */
prof_loss prof_sample_loss(uint32_t thread, uint64_t count);

#endif

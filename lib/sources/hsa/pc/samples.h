/* From the runtime's raw PC samples to records. */
#ifndef PROF_SOURCES_HSA_PC_SAMPLES_H
#define PROF_SOURCES_HSA_PC_SAMPLES_H

#include "sources/hsa/pc/decode.h"

/* Leaves out those of dispatches that the filters left out, and counts invalid ones as lost. */
void prof_hsa_emit_samples(const struct prof_hsa_raw_sample *samples, size_t count, uint32_t agent,
                           uint32_t method);

#endif

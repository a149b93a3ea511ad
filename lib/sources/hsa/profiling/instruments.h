/* What the rewriting of a dispatch asks of the counters and the thread trace. */
#ifndef PROF_SOURCES_HSA_PROFILING_INSTRUMENTS_H
#define PROF_SOURCES_HSA_PROFILING_INSTRUMENTS_H

#include "sources/hsa/profiling/serializer.h"

/* Each fills in a zeroed measurement if this dispatch of the kernel is to have one. */
void prof_hsa_counters_measure(const struct prof_hsa_agent *gpu, struct prof_hsa_kernel *kernel,
                               struct prof_hsa_measurement *measurement);
void prof_hsa_thread_trace_measure(const struct prof_hsa_agent *gpu, struct prof_hsa_kernel *kernel,
                                   struct prof_hsa_measurement *measurement);

/* A GPU has one set of counter registers, for one of these at a time. */
enum prof_hsa_counter_use {
    PROF_HSA_NOT_COUNTING,
    PROF_HSA_COUNTING_DISPATCHES,
    PROF_HSA_STREAMING
};

extern _Atomic(enum prof_hsa_counter_use) prof_hsa_counter_use;

/* False, with the reason, if the registers have the other use. */
bool prof_hsa_counters_claim(enum prof_hsa_counter_use use, struct prof_source_status *status);

/* Before each dispatch while that is PROF_HSA_STREAMING. A GPU's stream begins with its first.
 * Returns whether it runs. */
bool prof_hsa_streaming_begin(const struct prof_hsa_agent *gpu);

#endif

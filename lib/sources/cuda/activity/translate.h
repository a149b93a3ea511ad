/* CUPTI's activity records, as ours. */
#ifndef PROF_SOURCES_CUDA_ACTIVITY_TRANSLATE_H
#define PROF_SOURCES_CUDA_ACTIVITY_TRANSLATE_H

#include "sources/cuda/calls/origins.h"
#include "sources/cuda/kernels.h"
#include "sources/cuda/libraries.h"

/* On any thread. */
void prof_cuda_emit_dispatch(const CUpti_ActivityKernel9 *run,
                             const struct prof_cuda_kernel *kernel,
                             const struct prof_cuda_origin *origin);

/* On the collector: emits it, or counts it as lost. Kinds that we did not ask for are skipped. */
void prof_cuda_translate(const CUpti_Activity *activity);

/* How many kernels outside graphs have come since the last call. */
uint64_t prof_cuda_take_kernel_count(void);

void prof_cuda_translate_forget(void);

#endif

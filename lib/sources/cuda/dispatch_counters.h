/* Hardware counters for each dispatch. While they are on, kernels run one at a time. */
#ifndef PROF_SOURCES_CUDA_DISPATCH_COUNTERS_H
#define PROF_SOURCES_CUDA_DISPATCH_COUNTERS_H

#include "sources/cuda/kernels.h"
#include "sources/cuda/libraries.h"
#include "sources/cuda/origins.h"

/* `names` is the text of gpu-counters. What is wrong with it is reported as a problem. */
void prof_cuda_counters_start(const char *names);
bool prof_cuda_counters_are_on(void);
void prof_cuda_counters_stop(uint64_t timeout_ns);

/* Around each launch of a kernel or graph, so that no other slips into a measurement. `kernel` is
 * NULL for one that is not to be measured. If it returns true, the dispatch is emitted from here,
 * since CUPTI cannot trace a kernel that it profiles. */
bool prof_cuda_counters_begin(const CUpti_CallbackData *launch,
                              const struct prof_cuda_kernel *kernel,
                              const struct prof_cuda_origin *origin);
void prof_cuda_counters_end(bool was_launched);

/* Before a context is destroyed. */
void prof_cuda_counters_detach(CUcontext context);

void prof_cuda_counters_forget(void);

#endif

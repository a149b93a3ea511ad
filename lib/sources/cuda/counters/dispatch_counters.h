/* Hardware counters for each dispatch. While they are on, kernels run one at a time. */
#ifndef PROF_SOURCES_CUDA_COUNTERS_DISPATCH_COUNTERS_H
#define PROF_SOURCES_CUDA_COUNTERS_DISPATCH_COUNTERS_H

#include "sources/cuda/calls/origins.h"
#include "sources/cuda/kernels.h"
#include "sources/cuda/libraries.h"

/* `names` is the text of gpu-counters. What is wrong with it is reported as a problem. */
void prof_cuda_counters_start(const char *names);
bool prof_cuda_counters_are_on(void);
void prof_cuda_counters_stop(uint64_t timeout_ns);

/* Around each call that gives the GPU work or begins a capture. Work that slipped into a
 * measurement would be counted with it, and a capture would be broken by it. False if counters
 * are off, and `leave` is then not due. */
bool prof_cuda_counters_enter(bool is_alone);
void prof_cuda_counters_leave(void);

/* Around a launch, after entering alone. If `begin` returns true, `end` is due, and emits the
 * dispatch, since CUPTI cannot trace a kernel that it profiles. */
bool prof_cuda_counters_begin(const CUpti_CallbackData *launch,
                              const struct prof_cuda_kernel *kernel,
                              const struct prof_cuda_origin *origin);
void prof_cuda_counters_end(bool was_launched);

/* Before a context is destroyed. */
void prof_cuda_counters_detach(CUcontext context);

void prof_cuda_counters_forget(void);

#endif

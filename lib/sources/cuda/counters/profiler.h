/* CUPTI's range profiler on one context, for one kernel at a time. */
#ifndef PROF_SOURCES_CUDA_COUNTERS_PROFILER_H
#define PROF_SOURCES_CUDA_COUNTERS_PROFILER_H

#include "sources/cuda/counters/metrics.h"
#include "sources/cuda/libraries.h"

struct prof_cuda_profiler;

/* `metrics` must outlive it. NULL, with the problem reported, on failure. */
struct prof_cuda_profiler *prof_cuda_profiler_create(CUcontext context,
                                                     const struct prof_cuda_metrics *metrics);
/* NULL is fine. */
void prof_cuda_profiler_destroy(struct prof_cuda_profiler *profiler);

/* Fills in the metric's name, unit and description. */
void prof_cuda_profiler_explain(const struct prof_cuda_profiler *profiler, size_t metric,
                                prof_counter_info *info);

/* Around one launch. CUPTI replays the kernel if the metrics need several passes. `end` waits for
 * it, and gives a value for each metric and then its nanoseconds; false if it did not run. Both
 * report their problems. */
bool prof_cuda_profiler_begin(struct prof_cuda_profiler *profiler);
bool prof_cuda_profiler_end(struct prof_cuda_profiler *profiler, double *values);

#endif

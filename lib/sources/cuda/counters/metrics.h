/* The hardware counters that gpu-counters names, as CUPTI's metrics. */
#ifndef PROF_SOURCES_CUDA_COUNTERS_METRICS_H
#define PROF_SOURCES_CUDA_COUNTERS_METRICS_H

#include <stddef.h>

#define PROF_CUDA_MAX_METRICS 64
#define PROF_CUDA_LONGEST_METRIC 128

struct prof_cuda_metric {
    char name[PROF_CUDA_LONGEST_METRIC]; /* in our records */
    char cupti_name[PROF_CUDA_LONGEST_METRIC];
    const char *unit; /* NULL: ask CUPTI */
};

struct prof_cuda_metrics {
    size_t count;
    struct prof_cuda_metric list[PROF_CUDA_MAX_METRICS];
};

/* "cycles, DRAM-bytes, lts__t_bytes.sum". Names with "__" are CUPTI's, which only it can check.
 * Fails with a message. */
int prof_cuda_metrics_parse(const char *text, struct prof_cuda_metrics *metrics);

#endif

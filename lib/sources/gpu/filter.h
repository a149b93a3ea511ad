/* Which dispatches a session wants, by the kernel's name and by their number. */
#ifndef PROF_SOURCES_GPU_FILTER_H
#define PROF_SOURCES_GPU_FILTER_H

#include "base/bytes.h"
#include "base/list.h"

/* Zeroed, it passes everything. */
struct prof_gpu_filter {
    struct prof_bytes patterns; /* one after another: + or -, then a string for fnmatch() */
    struct prof_list ranges;
};

/* "gemm, reduce*float, !warmup": a kernel passes if either of its names contains one of the plain
 * patterns (or there is none), and none of those after a "!". False if malformed or out of memory.
 */
bool prof_gpu_filter_add_names(struct prof_gpu_filter *filter, const char *text);

/* "1-10, 15, 100-", counted from 1. */
bool prof_gpu_filter_add_ranges(struct prof_gpu_filter *filter, const char *text);

void prof_gpu_filter_free(struct prof_gpu_filter *filter);

static inline bool prof_gpu_filter_passes_all(const struct prof_gpu_filter *filter)
{
    return !filter->patterns.size && !filter->ranges.count;
}

/* Either name may be NULL. */
bool prof_gpu_filter_passes_name(const struct prof_gpu_filter *filter, const char *name,
                                 const char *mangled_name);
bool prof_gpu_filter_passes_number(const struct prof_gpu_filter *filter, uint64_t number);

#endif

/* The kernels that CUPTI has named. One name is one kernel, whichever module it comes from. */
#ifndef PROF_SOURCES_CUDA_KERNELS_H
#define PROF_SOURCES_CUDA_KERNELS_H

#include "sources/gpu/selection.h"

struct prof_cuda_kernel {
    uint32_t id;
    bool has_resources; /* only for the collector */
    const char *name;
    const char *mangled_name;
    struct prof_gpu_verdict verdict;
};

/* The started sessions. */
extern struct prof_gpu_selection prof_cuda_selection;

/* Describes a new one. It lasts for ever. NULL if out of memory. */
struct prof_cuda_kernel *prof_cuda_kernel_named(const char *mangled_name);

/* What only a run of it tells. After the first call, this does nothing. */
void prof_cuda_kernel_set_resources(struct prof_cuda_kernel *kernel, uint32_t registers,
                                    uint32_t shared_bytes, uint32_t local_bytes);

/* Counts one dispatch of it, and says whether a session wants that one. */
bool prof_cuda_kernel_select(struct prof_cuda_kernel *kernel);

void prof_cuda_kernels_forget(void);

#endif

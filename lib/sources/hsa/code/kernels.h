/* Kernel symbols, by the address of their descriptor, which is what a dispatch packet names. */
#ifndef PROF_SOURCES_HSA_CODE_KERNELS_H
#define PROF_SOURCES_HSA_CODE_KERNELS_H

#include "sources/hsa/runtime/agents.h"

/* Never freed: a dispatch may be reported after its code has been unloaded. */
struct prof_hsa_kernel {
    struct prof_hsa_kernel *older;
    uint32_t id;
    uint64_t descriptor;
    uint64_t entry;      /* the first instruction */
    uint64_t code_bytes; /* 0 if unknown */
    const char *name;
    const char *mangled_name;
    struct prof_gpu_verdict verdict;

    /* Each is under the mutex of its user in profiling/. */
    uint64_t counted_dispatches;
    uint64_t traced_in; /* the thread trace's generation */
    bool may_wait_for_others;
};

/* Describes a kernel symbol and makes it findable. NULL if out of memory. */
struct prof_hsa_kernel *prof_hsa_add_kernel(hsa_handle symbol, uint64_t descriptor,
                                            uint32_t code_object,
                                            const struct prof_hsa_agent *agent,
                                            const struct hsa_loader *loader);
void prof_hsa_remove_kernel(const struct prof_hsa_kernel *kernel);

struct prof_hsa_kernel *prof_hsa_find_kernel(uint64_t descriptor);

#endif

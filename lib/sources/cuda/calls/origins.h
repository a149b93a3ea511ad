/* Who launched what. The launching thread notes it, and the collector looks it up when CUPTI
 * delivers the finished work, which carries nothing but the call's number. */
#ifndef PROF_SOURCES_CUDA_CALLS_ORIGINS_H
#define PROF_SOURCES_CUDA_CALLS_ORIGINS_H

#include "sources/cuda/calls/mailbox.h"

/* How many are remembered. A graph gives no sign of its last node, so they go by age alone. */
#define PROF_CUDA_MAX_ORIGINS (UINT32_C(1) << 18)

enum prof_cuda_choice {
    PROF_CUDA_UNDECIDED, /* the kernel's name was not known at the launch */
    PROF_CUDA_SELECTED,
    PROF_CUDA_REJECTED
};

struct prof_cuda_origin {
    uint32_t call; /* CUPTI's correlation id */
    uint32_t thread;
    uint64_t id;
    uint64_t launch_ns;
    const char *region;
    uint64_t correlation;
    uint64_t source_address;
    uint64_t destination_address;
    enum prof_cuda_choice choice;
    bool expects_kernel; /* exactly one, unless the call fails */
};

extern struct prof_cuda_mailbox prof_cuda_new_origins;

/* From any thread, with its own page, before the work is submitted. */
static inline void prof_cuda_origins_add(struct prof_cuda_page **page,
                                         const struct prof_cuda_origin *origin)
{
    prof_cuda_mailbox_post(&prof_cuda_new_origins, page, origin, sizeof *origin);
}

/* For the collector. `find` sees what was added before the latest `update`, and its result is valid
 * until the next. NULL if there is none. */
void prof_cuda_origins_update(void);
const struct prof_cuda_origin *prof_cuda_origins_find(uint32_t call);

/* How many kernels must come. Each thread's latest launch is left out: it may have raced with the
 * stop, and missed CUPTI's tracing. */
uint64_t prof_cuda_origins_expected_kernels(void);

void prof_cuda_origins_free(void);

void prof_cuda_origins_forget(void);

#endif

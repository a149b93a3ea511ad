/* The hooked runtime, and what the sessions want of it.
 *
 * A call of the program goes through the runtime's table to a wrapper that reports it
 * (api_calls.c), then to this source's hook for that function if there is one, then to the runtime.
 */
#ifndef PROF_SOURCES_HSA_RUNTIME_RUNTIME_H
#define PROF_SOURCES_HSA_RUNTIME_RUNTIME_H

#include "sources/gpu/selection.h"
#include "sources/hsa/runtime/layout.h"

struct prof_hsa_functions {
    hsa_any_function *at[PROF_HSA_FUNCTION_COUNT];
};

/* The first five are written only while the runtime starts, when no call can be under way. */
struct prof_hsa_runtime {
    struct prof_hsa_layout layout;
    struct prof_hsa_functions real;
    struct prof_hsa_functions hooked; /* the hook where there is one, else the real function */
    /* Whether intercepting a queue exposes the program to no known fault of this release. */
    bool passes_packets_unharmed;
    bool has_other_tool; /* which has hooked the making of queues */

    _Atomic bool is_asked_for; /* by any session so far, or by the environment */
    _Atomic uint64_t starts;   /* of sessions */
    struct prof_gpu_selection selection;
};

extern struct prof_hsa_runtime prof_hsa;

/* NOLINTBEGIN(bugprone-macro-parentheses): names are pasted */
#define HSA_FUNCTION(functions, name) ((hsa_##name##_fn *)(functions)->at[PROF_HSA_FN_##name])
#define HSA(name) HSA_FUNCTION(&prof_hsa.real, name)

/* The inner literal checks the hook's type. */
#define HSA_HOOK(name, hook) \
    (prof_hsa.hooked.at[PROF_HSA_FN_##name] = (hsa_any_function *)(hsa_##name##_fn *){hook})
/* NOLINTEND(bugprone-macro-parentheses) */

/* The tables tell the releases apart by the first function that each added. */
#define PROF_HSA_HAS(name) (prof_hsa.real.at[PROF_HSA_FN_##name] != NULL)
#define PROF_HSA_IS_AT_LEAST_7 PROF_HSA_HAS(amd_portable_export_dmabuf_v2)

static inline bool prof_hsa_is_tracing(void)
{
    return prof_gpu_wants(&prof_hsa.selection, PROF_GPU_TRACE);
}

static inline struct hsa_signal_block *prof_hsa_signal_block(hsa_handle signal)
{
    return (struct hsa_signal_block *)(uintptr_t)signal;
}

#endif

/* The wrappers that report calls into the runtime, as records and to the tools' callbacks. */
#ifndef PROF_SOURCES_HSA_RUNTIME_API_CALLS_H
#define PROF_SOURCES_HSA_RUNTIME_API_CALLS_H

#include "sources/gpu/api_callbacks.h"
#include "sources/hsa/runtime/runtime.h"

const char *prof_hsa_function_name(enum prof_hsa_function function);

/* Goes in the function's slot, and calls prof_hsa.hooked. */
hsa_any_function *prof_hsa_wrapper_of(enum prof_hsa_function function);

/* Whether a call that this thread makes now is to be reported. */
bool prof_hsa_reports_calls(void);

/* Reports one call, of HSA or of HIP. Fill in the name, category, id and arguments of
 * `callbacks.event` before the begin. Both keep errno. */
struct prof_hsa_call {
    struct prof_gpu_call callbacks;
    prof_api_call record;
    bool has_callbacks;
    bool is_recorded;
};
void prof_hsa_call_begin(struct prof_hsa_call *call);
void prof_hsa_call_end(struct prof_hsa_call *call, uint64_t result);

/* A reported HIP call, whose id goes to the HSA calls and the work within it. */
struct prof_hsa_outer_call {
    uint64_t id;      /* 0 for none */
    uintptr_t stream; /* see hip/streams.h */
};

/* The one that this thread is in. */
extern PROF_THREAD_LOCAL struct prof_hsa_outer_call prof_hsa_outer_call;

/* For a dispatch or copy: the id of the HIP call that this thread is in. Else that of its HSA call,
 * if that is being reported and has launched nothing yet. Else a fresh one. */
uint64_t prof_hsa_launch_id(void);

/* While set, this thread's calls are prof's own, and are not reported. Returns what was
 * set before. */
bool prof_hsa_hide_calls(bool hides);

#endif

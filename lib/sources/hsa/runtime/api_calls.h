/* The wrappers that report calls into the runtime, as records and to the tools' callbacks. */
#ifndef PROF_SOURCES_HSA_RUNTIME_API_CALLS_H
#define PROF_SOURCES_HSA_RUNTIME_API_CALLS_H

#include "sources/hsa/runtime/runtime.h"

const char *prof_hsa_function_name(enum prof_hsa_function function);

/* Goes in the function's slot, and calls prof_hsa.hooked. */
hsa_any_function *prof_hsa_wrapper_of(enum prof_hsa_function function);

/* For a dispatch or copy: the id of the call that launches it, if that is being reported and has
 * launched nothing yet, else a fresh one. */
uint64_t prof_hsa_launch_id(void);

/* While set, this thread's calls are prof's own, and are not reported. */
void prof_hsa_hide_calls(bool hides);

#endif

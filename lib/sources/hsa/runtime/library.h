/* The runtime's shared library, and getting it to call prof when it starts. Each of these may take
 * the dynamic loader's lock. */
#ifndef PROF_SOURCES_HSA_RUNTIME_LIBRARY_H
#define PROF_SOURCES_HSA_RUNTIME_LIBRARY_H

#include "sources/hsa/runtime/runtime.h"
#include "sources/hsa/runtime/shim.h"

/* Leaves no trace in the process. */
bool prof_hsa_library_is_loaded(void);

/* A handle for dlsym(), valid for ever. NULL if it is not loaded, or with `loads` not installed. */
void *prof_hsa_library(bool loads);

/* Its exported functions, which work whether or not it is hooked. False if it lacks the basics. */
bool prof_hsa_library_functions(void *library, struct prof_hsa_functions *functions);

/* Whether it is loaded, and between hsa_init and the last hsa_shut_down. */
bool prof_hsa_library_is_running(void);

struct prof_hsa_arming {
    bool was_running; /* so the tool is not called until the runtime is shut down and restarted */
    char failure[200];
};

/* From now on, the runtime calls `tool` whenever it starts. Only the first call does anything. */
const struct prof_hsa_arming *prof_hsa_arm(const struct prof_hsa_tool *tool);

#endif

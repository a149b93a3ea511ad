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

/* Another of ROCm's libraries, by preference from beside this one. NULL unless that is loaded. */
void *prof_hsa_load_companion(const char *name);

/* ROCm 7.0 and 7.1 may have the same tables. */
bool prof_hsa_library_is_of_rocm_7_0(void);

/* Whether a function lies in the same file as the runtime's table, and so is not a tool's hook. */
bool prof_hsa_is_in_library(const void *table, hsa_any_function *function);

/* Beside a rocprofiler-sdk tool, which PyTorch always brings, the runtime loads others only if a
 * variable says so. This sets it, unless the user has. */
void prof_hsa_allow_beside_sdk(void);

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

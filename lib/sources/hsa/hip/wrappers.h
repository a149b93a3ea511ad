/* The wrappers that report HIP's calls, as records and to the tools' callbacks. */
#ifndef PROF_SOURCES_HSA_HIP_WRAPPERS_H
#define PROF_SOURCES_HSA_HIP_WRAPPERS_H

#include "sources/hsa/hip/functions.h"

#include <stddef.h>

/* HIP 6.3 has about 450. */
#define PROF_HIP_MAX_FUNCTIONS 1024

/* An entry is written once, before its wrapper can be called. */
extern struct prof_hip_function prof_hip_functions[PROF_HIP_MAX_FUNCTIONS];

/* The address of a function that takes the place of that entry's. */
uintptr_t prof_hip_wrapper_of(size_t index);

#endif

/* Runs a test on what looks like a later runtime. See programs/later_runtime.h. */
#ifndef TESTS_HSA_HELPERS_LATER_H
#define TESTS_HSA_HELPERS_LATER_H

#include "programs/later_runtime.h"
#include "rig.h"

/** Before the runtime starts. Skips the test if ROCm 5's tables would have to be lengthened. */
struct later_runtime *use_later_runtime(const char *words);

/** use_later_runtime() and rig_start("gpu"). */
struct rig later_start(const char *words, struct later_runtime **runtime);

#endif

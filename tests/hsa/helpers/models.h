/* Choosing the simulated GPUs and aqlprofile. Call these before the runtime starts. */
#ifndef TESTS_HSA_HELPERS_MODELS_H
#define TESTS_HSA_HELPERS_MODELS_H

#include "device/simulated_gpu.h"

#include <stdbool.h>

/** Skips the test on real GPUs, and if the runtime is too old for that architecture. */
const struct simulated_model *simulate_model(const char *architecture);

/** Opens gpus_aqlprofile_path(), which a later dlopen() of the bare name then finds. */
void *load_aqlprofile(void);

/** The same, after skipping the test on ROCm 5, where prof does not use it. */
void need_aqlprofile(void);
void offer_aqlprofile_to_children(void);

bool is_rocm_6(void);

/** Skips the test on ROCm 5. */
void need_rocm_6(const char *what_for);

/** Skips the test if the runtime or that library has no streaming counters. */
void need_streaming(void);

#endif

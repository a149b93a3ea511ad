/* Choosing the simulated GPUs and aqlprofile. Call these before the runtime starts. */
#ifndef TESTS_HSA_HELPERS_MODELS_H
#define TESTS_HSA_HELPERS_MODELS_H

#include "device/simulated_gpu.h"

/** Skips the test on real GPUs, and if the runtime is too old for that architecture. */
const struct simulated_model *simulate_model(const char *architecture);

/** Opens gpus_aqlprofile_path(), which a later dlopen() of the bare name then finds. */
void *load_aqlprofile(void);

/** Skips the test if the runtime or that library has no streaming counters. */
void need_streaming(void);

#endif

/* What the tests on a real GPU share. Each runs in a process of its own. */
#ifndef TESTS_CUDA_DEVICE_H
#define TESTS_CUDA_DEVICE_H

#include "../support/recorded.h"
#include "kernels.h"

#include <stdio.h>

#define CUDA(call) ASSERT_EQ(call, cudaSuccess)
#define MILLISECOND UINT64_C(1000000)

/** Prints a figure that was measured. */
#define MEASURED(format, ...) fprintf(stderr, "measured: " format "\n", __VA_ARGS__)

/** Skips the test if there is no GPU. It does not initialise CUDA. */
void need_gpu(void);

/** Skips the test if the trace says that the driver refused permission. */
void need_permission(void);

void *device_memory(size_t bytes);
cudaStream_t new_stream(void);

/** Launches that many tiny kernels, and waits for them. */
void run_tiny(int count);

#endif

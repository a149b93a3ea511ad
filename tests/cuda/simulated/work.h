/* Work on the simulated device. */
#ifndef TESTS_CUDA_SIMULATED_WORK_H
#define TESTS_CUDA_SIMULATED_WORK_H

#include "../support/recorded.h"
#include "device.h"

#define COMPLETE(activity) simulated_complete(&(activity), sizeof(activity))

/** Starts a session, and then the device. */
struct recording record_device(const char *settings);

/** The record of a kernel that starts now and takes 1 us, for the caller to change and complete. */
CUpti_ActivityKernel9 kernel_of(uint32_t call, const char *name);
CUpti_ActivityKernel9 launch_kernel(const char *name);

void run_kernel(const char *name);

#endif

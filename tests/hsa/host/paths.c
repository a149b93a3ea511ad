/* Which GPUs, code object and aqlprofile the environment chooses. */
#include "device/simulated_gpu.h"
#include "gpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *gpus_architecture(void)
{
    const char *model = getenv(SIMULATED_MODEL);
    return model ? model : GPU_ARCHITECTURE;
}

const char *gpus_kernels_path(void)
{
    static char path[PATH_MAX];
    if (!getenv(SIMULATED_MODEL))
        return KERNELS_PATH;
    snprintf(path, sizeof path, "%s.%s", KERNELS_PATH, gpus_architecture());
    return path;
}

const char *gpus_aqlprofile_path(void)
{
    static char path[PATH_MAX];
    const char *rocm = getenv("PROF_TEST_ROCM");
    if (!rocm)
        return AQLPROFILE_PATH;
    snprintf(path, sizeof path, "%s/lib/libhsa-amd-aqlprofile64.so.1", rocm);
    return path;
}

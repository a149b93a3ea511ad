#include "sources/gpu/absence.h"

#include <unistd.h>

void prof_gpu_explain_no_cuda(struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                           access("/dev/nvidiactl", F_OK) == 0
                               ? "the program has not started CUDA"
                               : "there is no NVIDIA driver or GPU (/dev/nvidiactl is missing)",
                           NULL);
}

void prof_gpu_explain_no_hsa(bool is_loaded, struct prof_source_status *status)
{
    const char *reason = "the program has not loaded the HSA runtime";
    if (is_loaded)
        reason =
            access("/dev/kfd", R_OK | W_OK) != 0
                ? "there is no AMD GPU, or no access to /dev/kfd"
                : "the program has not started the HSA runtime, or has kept it from loading tools";
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, reason, NULL);
}

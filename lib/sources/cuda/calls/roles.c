#include "sources/cuda/calls/roles.h"

#include <fnmatch.h>
#include <stddef.h>

/* The first match counts. */
static const struct {
    const char *pattern;
    enum prof_cuda_role role;
} rules[] = {
    {"cuLaunchHostFunc*", PROF_CUDA_UNWATCHED},
    {"cuLaunchCooperativeKernelMultiDevice", PROF_CUDA_MAKES_WORK},
    {"cuLaunch*", PROF_CUDA_LAUNCHES_KERNEL},
    {"cuGraphLaunch*", PROF_CUDA_LAUNCHES_GRAPH},

    {"cuMemcpy[HD]to[HD]*_v2*", PROF_CUDA_COPIES},
    {"cuMemcpy", PROF_CUDA_COPIES},
    {"cuMemcpy_ptds", PROF_CUDA_COPIES},
    {"cuMemcpyAsync*", PROF_CUDA_COPIES},
    {"cuMemcpy*", PROF_CUDA_MAKES_WORK},
    {"cuMemsetD*_v2*", PROF_CUDA_FILLS},
    {"cuMemsetD*Async*", PROF_CUDA_FILLS},

    {"cuMemAlloc*", PROF_CUDA_MAKES_WORK},
    {"cuMemFree*", PROF_CUDA_MAKES_WORK},
    {"cuMemHostAlloc*", PROF_CUDA_MAKES_WORK},
    {"cuMemHostRegister*", PROF_CUDA_MAKES_WORK},
    {"cuMemHostUnregister", PROF_CUDA_MAKES_WORK},
    {"cuMemCreate", PROF_CUDA_MAKES_WORK},
    {"cuMemRelease", PROF_CUDA_MAKES_WORK},
    {"cuMemMap", PROF_CUDA_MAKES_WORK},
    {"cuMemUnmap", PROF_CUDA_MAKES_WORK},
    {"cu*Array*Create*", PROF_CUDA_MAKES_WORK},
    {"cu*ArrayDestroy", PROF_CUDA_MAKES_WORK},

    {"cuStreamBeginCapture*", PROF_CUDA_BEGINS_CAPTURE},
    {"cuStreamEndCapture*", PROF_CUDA_ENDS_CAPTURE},
    {"cu*Synchronize*", PROF_CUDA_SYNCHRONIZES},
};

enum prof_cuda_role prof_cuda_role_of(const char *function)
{
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (fnmatch(rules[i].pattern, function, 0) == 0)
            return rules[i].role;
    return PROF_CUDA_UNWATCHED;
}

#include "work.h"

struct recording record_device(const char *settings)
{
    struct recording recording = record_to_store(settings);
    simulated_start();
    return recording;
}

CUpti_ActivityKernel9 kernel_of(uint32_t call, const char *name)
{
    uint64_t now_ns = prof_now();
    return (CUpti_ActivityKernel9){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                   .start = now_ns,
                                   .end = now_ns + 1000,
                                   .correlationId = call,
                                   .name = name};
}

CUpti_ActivityKernel9 launch_kernel(const char *name)
{
    return kernel_of(
        simulated_call("cudaLaunchKernel", CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, NULL, name, 0),
        name);
}

void run_kernel(const char *name)
{
    CUpti_ActivityKernel9 kernel = launch_kernel(name);
    COMPLETE(kernel);
}

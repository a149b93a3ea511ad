#include "device.h"

#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void need_gpu(void)
{
    if (access("/dev/nvidiactl", F_OK) != 0)
        cr_skip_test("there is no NVIDIA GPU");
}

void need_permission(void)
{
    const char *reason = cuda_status()->reason;
    if (!reason || !strstr(reason, "permission"))
        return;
    /* A container may hide the driver's parameters. */
    const char *path = "/proc/driver/nvidia/params";
    char *parameters = path_exists(path) ? read_file(path, NULL) : NULL;
    bool is_open_to_all = parameters && strstr(parameters, "RmProfilingAdminOnly: 0");
    free(parameters);
    cr_assert_not(is_open_to_all, "the driver lets every user profile, but: %s", reason);
    cr_skip_test("%s", reason);
}

void *device_memory(size_t bytes)
{
    void *memory;
    CUDA(cudaMalloc(&memory, bytes));
    return memory;
}

cudaStream_t new_stream(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void run_tiny(int count)
{
    for (int i = 0; i < count; i++)
        launch_tiny(NULL);
    CUDA(cudaGetLastError());
    CUDA(cudaDeviceSynchronize());
}

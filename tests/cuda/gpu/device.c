#include "device.h"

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
    if (reason && strstr(reason, "permission"))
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

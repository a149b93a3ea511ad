/* Usage: hip_program STORE SETTINGS
 * An ordinary HIP program that links prof. It checks its own results, prints the milliseconds that
 * its events measured, and leaves it to the exit to stop the session. As a library, it is opened by
 * hip_loader.c. */
#include <hip/hip_runtime.h>

#include "job_kernel.h"

#include <prof/prof.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(condition) check(condition, #condition)
#define CHECK_HIP(call) check((call) == hipSuccess, #call)

static void check(bool holds, const char *what)
{
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(1);
    }
}

namespace solver
{
template <typename Real> __global__ void relax(job work)
{
    do_job(work);
}

__global__ void node(job work)
{
    do_job(work);
}
} // namespace solver

static void round_trip()
{
    PROF_SCOPE("transfer");
    const size_t count = 1 << 20;
    std::vector<unsigned> sent(count);
    std::vector<unsigned> received(count);
    for (size_t i = 0; i < count; i++)
        sent[i] = i;

    unsigned *device = nullptr;
    CHECK_HIP(hipMalloc(&device, count * sizeof *device));
    CHECK_HIP(hipMemcpy(device, sent.data(), count * sizeof *device, hipMemcpyHostToDevice));
    CHECK_HIP(hipMemcpy(received.data(), device, count * sizeof *device, hipMemcpyDeviceToHost));
    CHECK_HIP(hipFree(device));
    CHECK(received == sent);
}

static float solve(hipStream_t stream)
{
    PROF_SCOPE("solve");
    unsigned *result = nullptr;
    hipEvent_t begun = nullptr;
    hipEvent_t ended = nullptr;
    CHECK_HIP(hipHostMalloc(&result, sizeof *result));
    CHECK_HIP(hipEventCreate(&begun));
    CHECK_HIP(hipEventCreate(&ended));

    unsigned expected = *result = 0;
    CHECK_HIP(hipEventRecord(begun, stream));
    for (unsigned tag = 1; tag <= 5; tag++) {
        prof_correlation_push(tag);
        solver::relax<float>
            <<<dim3(10, 2), dim3(64), 256, stream>>>(job{JOB_MAGIC, tag, nullptr, result, 2000, 0});
        prof_correlation_pop();
        expected = JOB_STEP(expected, tag);
    }
    CHECK_HIP(hipEventRecord(ended, stream));
    CHECK_HIP(hipEventSynchronize(ended));
    CHECK(*result == expected);

    float milliseconds = 0;
    CHECK_HIP(hipEventElapsedTime(&milliseconds, begun, ended));
    CHECK_HIP(hipEventDestroy(begun));
    CHECK_HIP(hipEventDestroy(ended));
    CHECK_HIP(hipHostFree(result));
    return milliseconds;
}

/* Three kernels, with the tags 11 to 13, from one call with the correlation id 10. */
static void launch_graph()
{
    PROF_SCOPE("graph");
    hipStream_t stream = nullptr;
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    CHECK_HIP(hipStreamCreate(&stream));
    CHECK_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (unsigned tag = 11; tag <= 13; tag++)
        solver::node<<<1, 1, 0, stream>>>(job{JOB_MAGIC, tag, nullptr, nullptr, 10, 0});
    CHECK_HIP(hipStreamEndCapture(stream, &graph));
    CHECK_HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    prof_correlation_push(10);
    CHECK_HIP(hipGraphLaunch(executable, stream));
    prof_correlation_pop();
    CHECK_HIP(hipStreamSynchronize(stream));
    CHECK_HIP(hipGraphExecDestroy(executable));
    CHECK_HIP(hipGraphDestroy(graph));
    CHECK_HIP(hipStreamDestroy(stream));
}

static void fail_once()
{
    prof_correlation_push(20);
    CHECK(hipSetDevice(99) == hipErrorInvalidDevice);
    prof_correlation_pop();
    CHECK(hipGetLastError() == hipErrorInvalidDevice);
    CHECK_HIP(hipGetLastError());
}

extern "C" void use_hip()
{
    int devices = 0;
    CHECK_HIP(hipGetDeviceCount(&devices));
    round_trip();
    hipStream_t stream = nullptr;
    CHECK_HIP(hipStreamCreate(&stream));
    std::printf("%f\n", solve(stream));
    launch_graph();
    CHECK_HIP(hipStreamDestroy(stream));
    fail_once();
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    /* HIP is up before the session is, and this function is bound. */
    int devices = 0;
    CHECK_HIP(hipGetDeviceCount(&devices));

    prof_session_opts opts = {};
    opts.size = sizeof opts;
    opts.store = argv[1];
    opts.settings = argv[2];
    prof_session *session = nullptr;
    CHECK(prof_session_create(&opts, &session) == 0 && prof_session_start(session) == 0);
    use_hip();
    return 0;
}

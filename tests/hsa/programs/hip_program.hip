/* Usage: hip_program STORE
 * An ordinary HIP program that links prof. It checks its own results, prints the milliseconds that
 * its events measured, and leaves it to the exit to stop the session. */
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

static float solve()
{
    PROF_SCOPE("solve");
    unsigned *result = nullptr;
    hipStream_t stream = nullptr;
    hipEvent_t begun = nullptr;
    hipEvent_t ended = nullptr;
    CHECK_HIP(hipHostMalloc(&result, sizeof *result));
    CHECK_HIP(hipStreamCreate(&stream));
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
    CHECK_HIP(hipStreamDestroy(stream));
    CHECK_HIP(hipHostFree(result));
    return milliseconds;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    /* HIP is up before the session is. */
    int devices = 0;
    CHECK_HIP(hipGetDeviceCount(&devices));

    prof_session_opts opts = {};
    opts.size = sizeof opts;
    opts.store = argv[1];
    opts.settings = "gpu";
    prof_session *session = nullptr;
    CHECK(prof_session_create(&opts, &session) == 0 && prof_session_start(session) == 0);

    round_trip();
    std::printf("%f\n", solve());
    return 0;
}

/* Starting late, ending abruptly, forking, and sharing the GPU with other tools. */
#include "device.h"
#include "sources/cuda/libraries.h"
#include "support/scratch.h"

#include <prof/gpu.h>

#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

TestSuite(lifecycle, .init = need_gpu, .timeout = 60);

Test(lifecycle, sessions_join_and_leave_a_running_program)
{
    for (int count = 1; count <= 3; count++) {
        run_tiny(10);
        struct recording recording = record_to_store("gpu = on");
        run_tiny(count);
        finish_and_read(recording);
        assert_trace_is_whole();
        ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), count);
    }
}

static void await_success(pid_t child)
{
    int status;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
}

/* A child records, and exits with a kernel still running and without stopping its session. */
static void exit_abruptly(const char *settings)
{
    const char *store = scratch_path("child.prof");
    pid_t child = fork();
    if (child == 0) {
        prof_session *session;
        prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
        REQUIRE(prof_session_create(&opts, &session) == 0 && prof_session_start(session) == 0);
        run_tiny(5);
        launch_spin(NULL, 200 * MILLISECOND);
        exit(0);
    }
    await_success(child);
    read_recorded(store);
    need_permission();
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 6);
}

Test(lifecycle, exit_keeps_the_work_in_flight)
{
    exit_abruptly("gpu-api = on");
}

Test(lifecycle, exit_keeps_the_pc_samples)
{
    exit_abruptly("gpu-pc-sample = on");
    ASSERT_LE(1, trace_count(recorded, PROF_KIND_PC_SAMPLE));
}

Test(lifecycle, exit_keeps_the_counters)
{
    exit_abruptly("gpu-counters = cycles");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH_COUNTER), 6);
}

Test(lifecycle, a_child_forked_before_cuda_starts_can_trace)
{
    struct recording recording = record_to_store("gpu = on");
    exit_abruptly("gpu = on");
    run_tiny(2);
    pid_t late_child = fork();
    if (late_child == 0)
        exit(0);
    await_success(late_child);
    finish_and_read(recording);
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
}

Test(lifecycle, stop_does_not_wait_for_a_long_kernel)
{
    struct recording recording = record_to_store("gpu = on; timeout = 500 ms");
    run_tiny(4);
    launch_spin(NULL, 2500 * MILLISECOND);
    finish_and_read(recording);
    ASSERT_EQ(cudaStreamQuery(NULL), cudaErrorNotReady);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 4);
    ASSERT_EQ(trace_dropped(recorded), 1);
    CUDA(cudaDeviceSynchronize());
}

static void note_size(const prof_api_event *event, void *size)
{
    /* cudaMalloc_v3020_params: the place for the address, and the size. */
    if (event->phase == PROF_API_EXIT && strcmp(event->name, "cudaMalloc") == 0)
        *(size_t *)size = ((const size_t *)event->arguments)[1];
}

Test(lifecycle, a_tool_sees_the_arguments_of_calls)
{
    struct recording recording = record_to_store("gpu = on");
    run_tiny(1);
    size_t size = 0;
    ASSERT_OK(prof_api_callback_add(note_size, &size));
    device_memory(4321);
    ASSERT_OK(prof_api_callback_remove(note_size, &size));
    finish_and_read(recording);
    ASSERT_EQ(size, 4321);
}

static void ignore_callback(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *data)
{
    (void)user, (void)domain, (void)id, (void)data;
}

Test(lifecycle, an_earlier_cupti_client_gives_a_reason)
{
    struct prof_source_status status;
    CUpti_SubscriberHandle other;
    cr_assert(prof_cuda_open(&status));
    ASSERT_EQ(prof_cuda.cuptiSubscribe(&other, ignore_callback, NULL), CUPTI_SUCCESS);
    struct recording recording = record_to_store("gpu = on");
    run_tiny(1);
    finish_and_read(recording);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(cuda_status()->reason, "another CUPTI client");
}

static void run_without_privileges(const char *settings, uint32_t kind)
{
    struct prof_source_status status;
    cr_assert(prof_cuda_open(&status));
    if (geteuid() == 0)
        REQUIRE(chown(scratch_dir(), NOBODY, NOBODY) == 0 && setgroups(0, NULL) == 0 &&
                setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    if (access("/dev/nvidiactl", R_OK | W_OK) != 0)
        cr_skip_test("only root may use the GPU");
    struct recording recording = record_to_store(settings);
    launch_spin(NULL, 50 * MILLISECOND);
    run_tiny(1);
    finish_and_read(recording);
    if (trace_count(recorded, kind))
        cr_skip_test("this driver lets every user read counters");
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(cuda_status()->reason, "refuses permission");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
}

Test(lifecycle, refused_counters_give_a_reason)
{
    run_without_privileges("gpu-counters = cycles", PROF_KIND_DISPATCH_COUNTER);
}

Test(lifecycle, refused_pc_samples_give_a_reason)
{
    run_without_privileges("gpu-pc-sample = on", PROF_KIND_PC_SAMPLE);
}

#include "sources/cuda/calls/origins.h"
#include "support/warnings.h"
#include "work.h"

#include <prof/gpu.h>

#include <pthread.h>
#include <string.h>

TestSuite(lifecycle, .init = warnings_capture, .timeout = 60);

enum {
    THREADS = 3,
    LAUNCHES = PROF_CUDA_MAX_ORIGINS / THREADS + 5000
};

static void *flood(void *number)
{
    prof_correlation_push((uintptr_t)number);
    for (int i = 0; i < LAUNCHES; i++)
        run_kernel("flood");
    return NULL;
}

Test(lifecycle, more_launches_than_are_remembered_keep_their_threads)
{
    struct recording recording = record_device("gpu = on; timeout = 60 s");
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, flood, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    finish_and_read(recording);

    assert_trace_is_whole();
    size_t counts[THREADS + 1] = {0};
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_DISPATCH); i++)
        counts[((const prof_dispatch *)trace_nth(recorded, PROF_KIND_DISPATCH, i))->correlation]++;
    for (size_t i = 1; i <= THREADS; i++)
        ASSERT_EQ(counts[i], LAUNCHES);
}

static void *launch_once(void *number)
{
    prof_correlation_push((uintptr_t)number);
    run_kernel("once");
    return NULL;
}

Test(lifecycle, work_keeps_the_origin_of_a_thread_that_has_ended)
{
    const size_t count = 600;
    struct recording recording = record_device("gpu-api = on");
    for (size_t i = 1; i <= count; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, launch_once, (void *)i) == 0);
        pthread_join(thread, NULL);
    }
    finish_and_read(recording);
    assert_trace_is_whole();
    for (size_t i = 0; i < count; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        ASSERT_EQ(dispatch->correlation, i + 1);
        ASSERT_EQ(recorded_call(dispatch->id)->correlation, i + 1);
    }
}

Test(lifecycle, calls_are_kept_while_the_collector_is_behind)
{
    struct recording recording = record_device("gpu-api = on; timeout = 60 s");
    simulated_flush_hangs = true;
    for (int i = 0; i < 200000; i++)
        simulated_call("cudaEventQuery", 0, NULL, NULL, 0);
    simulated_flush_hangs = false;
    finish_and_read(recording);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_API_CALL), 200000);
}

Test(lifecycle, sessions_share_the_client_and_the_last_one_leaves)
{
    simulated_start();
    struct recording first = record_to_store("gpu = on");
    run_kernel("one");
    ASSERT_OK(prof_session_flush(first.session));
    struct recording second = record_to_store("gpu = on");
    run_kernel("two");
    finish_and_read(first);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
    run_kernel("three");
    finish_and_read(second);
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
    cr_assert(!simulated_is_subscribed());
}

Test(lifecycle, a_session_without_gpu_leaves_cupti_alone)
{
    struct recording recording = record_device(NULL);
    cr_assert(!simulated_is_subscribed());
    finish_and_read(recording);
}

Test(lifecycle, another_client_gives_a_reason)
{
    simulated_subscription_result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    struct recording recording = record_device("gpu = on");
    run_kernel("unseen");
    finish_and_read(recording);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(cuda_status()->reason, "another CUPTI client");
    ASSERT_EQ(warnings_count(), 1);
}

Test(lifecycle, refused_permission_gives_a_remedy_and_tracing_goes_on)
{
    simulated_hardware_result = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    struct recording recording = record_device("gpu-pc-sample = on");
    run_kernel("traced");
    run_kernel("traced");
    finish_and_read(recording);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(cuda_status()->reason, "refuses permission");
    ASSERT_CONTAINS(cuda_status()->remedy, "NVreg_RestrictProfilingToAdminUsers");
    ASSERT_EQ(warnings_count(), 1);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
}

Test(lifecycle, says_that_a_setting_is_only_for_amd_and_still_traces)
{
    struct recording recording = record_device("gpu-thread-trace");
    run_kernel("traced");
    finish_and_read(recording);
    ASSERT_CONTAINS(cuda_status()->reason, "for AMD GPUs only");
    ASSERT_EQ(warnings_count(), 1);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 1);
}

Test(lifecycle, a_cupti_without_the_profiler_still_traces)
{
    struct recording recording = record_device("gpu-counters = cycles");
    run_kernel("traced");
    finish_and_read(recording);
    ASSERT_CONTAINS(cuda_status()->reason, "no range profiler");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 1);
}

Test(lifecycle, dropped_and_unfinished_work_is_counted_but_a_failed_launch_is_not)
{
    struct recording recording = record_device("gpu = on");
    simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, NULL, "refused", 1);
    simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, NULL, "refused", 1);
    launch_kernel("dropped");
    simulated_drop(1);
    CUpti_ActivityKernel9 unfinished = launch_kernel("unfinished");
    unfinished.end = 0;
    COMPLETE(unfinished);
    finish_and_read(recording);
    ASSERT_EQ(trace_dropped(recorded), 2);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_AVAILABLE);
}

Test(lifecycle, kernels_that_never_come_are_missed)
{
    struct recording recording = record_device("gpu = on");
    for (int i = 0; i < 10; i++)
        launch_kernel("taken");
    finish_and_read(recording);
    /* The last might have raced with the stop. */
    ASSERT_EQ(trace_dropped(recorded), 9);
    ASSERT_CONTAINS(warnings_text(), "another CUPTI client");
}

Test(lifecycle, stop_gives_up_on_a_stuck_cupti)
{
    struct recording recording = record_device("gpu = on; timeout = 300 ms");
    simulated_flush_hangs = true;
    prof_session_destroy(recording.session);
    ASSERT_CONTAINS(warnings_text(), "did not come within the timeout");
}

static void count_exits(const prof_api_event *event, void *exits)
{
    *(uint64_t *)exits += event->phase == PROF_API_EXIT ? event->result : 0;
}

Test(lifecycle, a_callback_that_is_added_later_sees_the_next_call)
{
    struct recording recording = record_device("gpu = on");
    uint64_t results = 0;
    ASSERT_OK(prof_api_callback_add(count_exits, &results));
    simulated_call("cudaMalloc", CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, NULL, NULL, 2);
    simulated_call("cudaGetDevice", 0, NULL, NULL, 100);
    ASSERT_OK(prof_api_callback_remove(count_exits, &results));
    finish_and_read(recording);
    ASSERT_EQ(results, 102);
}

Test(lifecycle, agents_and_their_sampling_are_listed_without_a_session)
{
    size_t found = 0;
    const prof_agent_info *agent;
    for (uint32_t i = 0; prof_agent_at(i, &agent) == 0; i++) {
        if (!agent->vendor || strcmp(agent->vendor, "NVIDIA") != 0)
            continue;
        prof_pc_config config = {.size = sizeof config};
        ASSERT_OK(prof_pc_config_at(agent->id, 0, &config));
        ASSERT_EQ(config.unit, PROF_PC_CYCLES);
        ASSERT_EQ(agent->index, found++);
    }
    ASSERT_EQ(found, 2);
}

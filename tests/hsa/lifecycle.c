/* Sessions, the runtime and the process, starting and ending in every order. */
#include "helpers/rig.h"

#include <sys/wait.h>
#include <unistd.h>

GPU_SUITE(lifecycle);

Test(lifecycle, a_late_session_knows_the_queues_and_kernels_from_before)
{
    allow_late_sessions();
    rig_open(1);
    struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    launch_range(queue, 1, 1);
    gpus_drain(queue);

    struct rig rig = {record_with("gpu"), queue};
    launch_range(queue, 2, 2);
    struct trace *trace = rig_finish(rig);

    ASSERT_TEXT(dispatch_tags(trace), "2");
    const prof_dispatch *dispatch = dispatch_of(trace, 2);
    const prof_kernel_info *kernel = trace_description(trace, PROF_KIND_KERNEL, dispatch->kernel);
    ASSERT_TEXT(kernel->mangled_name, kernel_names[STENCIL].mangled);
    trace_description(trace, PROF_KIND_CODE_OBJECT, kernel->code_object);
    trace_description(trace, PROF_KIND_QUEUE, dispatch->queue);
    trace_description(trace, PROF_KIND_AGENT, dispatch->header.agent);
    assert_dispatch_times(dispatch, 2);
}

Test(lifecycle, a_restarted_session_has_nothing_from_its_pause)
{
    struct rig rig = rig_start("gpu");
    for (uint64_t tag = 1; tag <= 5; tag++) {
        launch_range(rig.queue, tag, tag);
        gpus_drain(rig.queue);
        if (tag % 2)
            ASSERT_OK(prof_session_stop(rig.recording.session));
        else
            ASSERT_OK(prof_session_start(rig.recording.session));
    }
    ASSERT_TEXT(dispatch_tags(rig_finish(rig)), "1 3 5");
}

Test(lifecycle, overlapping_sessions_each_get_a_dispatch_once)
{
    struct rig rig = rig_start("gpu");
    prof_session *other = create_session(SESSION_OPTS(.settings = "gpu"));
    struct listener *listener = add_listener(other, NULL);
    ASSERT_OK(prof_session_start(other));
    launch_range(rig.queue, 1, 2);
    ASSERT_TEXT(dispatch_tags(rig_finish(rig)), "1 2");

    launch_range(rig.queue, 3, 3);
    gpus_drain(rig.queue);
    ASSERT_OK(prof_session_destroy(other));
    ASSERT_TEXT(dispatch_tags(listener->trace), "1 2 3");
}

Test(lifecycle, stop_waits_for_kernels_that_are_about_to_end)
{
    struct rig rig = rig_start("gpu");
    for (uint64_t tag = 1; tag <= 5; tag++)
        LAUNCH_TAGGED(rig.queue, .job = {.tag = tag, .microseconds = 10000});
    struct trace *trace = recording_finish(rig.recording);
    for (uint64_t tag = 1; tag <= 5; tag++)
        assert_dispatch_times(dispatch_of(trace, tag), tag);
}

Test(lifecycle, stop_delivers_stuck_work_as_open_and_the_program_goes_on)
{
    struct rig rig = rig_start("gpu");
    hsa_signal_t ran = gpus_signal(1);
    hsa_signal_t copied = gpus_signal(1);
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .gate = closed_gate()}, .signal = ran);
    HSA_OK(hsa_amd_memory_async_copy(gpus_device_memory(rig.queue.gpu, 4096), rig.queue.gpu->agent,
                                     gpus_shared_memory(4096), gpus_cpu(), 4096, 1, &ran, copied));
    struct trace *trace = recording_finish(rig.recording);
    const prof_copy *copy = tagged_event(trace, PROF_KIND_COPY, 0);
    ASSERT_EQ(dispatch_of(trace, 1)->header.flags, PROF_RECORD_OPEN);
    ASSERT_EQ(copy->header.flags, PROF_RECORD_OPEN);
    ASSERT_EQ(hsa_signal_load_scacquire(ran), 1);

    /* What ends now was delivered already. */
    rig.recording = record_with("gpu");
    open_gate();
    gpus_await(copied);
    launch_range(rig.queue, 2, 2);
    trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "2");
    ASSERT_EQ(trace_count(trace, PROF_KIND_COPY), 0);
}

Test(lifecycle, a_queue_destroyed_right_after_its_kernels_loses_none)
{
    struct rig rig = rig_start("gpu");
    for (uint64_t round = 0; round < 20; round++) {
        struct gpu_queue queue = gpus_queue(0, 256);
        launch_range(queue, round * 10 + 1, round * 10 + 10);
        gpus_drain(queue);
        gpus_destroy_queue(queue);
    }
    struct trace *trace = rig_finish(rig);
    for (uint64_t tag = 1; tag <= 200; tag++)
        assert_dispatch_times(dispatch_of(trace, tag), tag);
}

Test(lifecycle, a_queue_destroyed_with_work_in_it_blocks_nothing)
{
    struct rig rig = rig_start("gpu");
    struct gpu_queue doomed = gpus_queue(0, 256);
    gpus_barrier(doomed, HSA_PACKET_TYPE_BARRIER_AND, gpus_signal(1), NO_SIGNAL, NO_SIGNAL);
    launch_range(doomed, 1, 1);
    gpus_destroy_queue(doomed);
    launch_range(rig.queue, 2, 2);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(dispatch_of(trace, 1)->header.flags, PROF_RECORD_OPEN);
    assert_dispatch_times(dispatch_of(trace, 2), 2);
}

Test(lifecycle, a_session_outlasts_the_runtime_and_follows_its_next_start)
{
    struct recording recording = record_with("gpu");
    for (uint64_t tag = 1; tag <= 3; tag++) {
        rig_open(1);
        struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
        launch_range(queue, tag, tag);
        gpus_drain(queue);
        rig_close();
    }
    struct trace *trace = recording_finish(recording);
    for (uint64_t tag = 1; tag <= 3; tag++) {
        ASSERT_TEXT(dispatch_of(trace, tag)->name, kernel_names[tag - 1].demangled);
        ASSERT_EQ(dispatch_of(trace, tag)->header.agent, dispatch_of(trace, 1)->header.agent);
        assert_dispatch_times(dispatch_of(trace, tag), tag);
    }
}

static atomic_bool is_over;

static void *launch_until_over(void *argument)
{
    struct gpu_queue queue = *(const struct gpu_queue *)argument;
    hsa_signal_t left = gpus_signal(0);
    while (!atomic_load(&is_over)) {
        hsa_signal_add_screlease(left, 8);
        for (unsigned i = 0; i < 8; i++)
            LAUNCH(queue, .signal = left);
        gpus_await(left);
        REQUIRE(hsa_signal_load_scacquire(left) == 0);
    }
    return NULL;
}

Test(lifecycle, starts_and_stops_among_launches_cost_the_program_no_signal)
{
    struct rig rig = rig_start("gpu");
    struct gpu_queue queues[] = {rig.queue, gpus_queue(gpus_count() - 1, DEFAULT_QUEUE_SLOTS)};
    pthread_t threads[] = {thread_start(launch_until_over, &queues[0]),
                           thread_start(launch_until_over, &queues[1])};
    for (unsigned round = 0; round < 15; round++) {
        uint64_t before = atomic_load(&rig.recording.listener->events);
        EVENTUALLY(prof_session_flush(rig.recording.session) == 0 &&
                   atomic_load(&rig.recording.listener->events) > before);
        ASSERT_OK(prof_session_stop(rig.recording.session));
        ASSERT_OK(prof_session_start(rig.recording.session));
    }
    atomic_store(&is_over, true);
    thread_join(threads[0]);
    thread_join(threads[1]);
    rig_finish(rig);
}

Test(lifecycle, a_forked_child_ends_while_the_parents_kernel_runs)
{
    struct rig rig = rig_start("gpu");
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .gate = closed_gate()});
    pid_t child = fork();
    if (child == 0)
        _exit(prof_session_destroy(rig.recording.session) != 0);
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
    open_gate();
    assert_dispatch_times(dispatch_of(rig_finish(rig), 1), 1);
}

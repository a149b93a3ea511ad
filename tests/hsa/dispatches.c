/* The records of kernel dispatches. */
#include "helpers/rig.h"

#include <unistd.h>

GPU_SUITE(dispatches);

Test(dispatches, have_every_field_of_their_packet)
{
    struct rig rig = rig_start("gpu");
    LAUNCH_TAGGED(rig.queue, .kernel = STENCIL, .job.tag = 1, .grid = {70000, 6, 4},
                  .workgroup = {16, 3, 2}, .dynamic_group_bytes = 512);
    LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job.tag = 2);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1 2");
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(warnings_text(), "");

    const prof_dispatch *stencil = dispatch_of(trace, 1);
    cr_assert_arr_eq(stencil->grid, ((uint64_t[]){70000, 6, 4}), sizeof stencil->grid);
    cr_assert_arr_eq(stencil->workgroup, ((uint32_t[]){16, 3, 2}), sizeof stencil->workgroup);
    ASSERT_EQ(stencil->group_segment_bytes, 1024 + 512);
    ASSERT_EQ(stencil->private_segment_bytes, 0);
    ASSERT_EQ(stencil->header.agent, agent_of(trace, rig.queue.gpu->agent)->id);

    const prof_queue_info *queue = trace_description(trace, PROF_KIND_QUEUE, stencil->queue);
    ASSERT_EQ(queue->handle, rig.queue.hsa->id);
    ASSERT_EQ(queue->header.agent, stencil->header.agent);

    const prof_dispatch *reduce = dispatch_of(trace, 2);
    ASSERT_LE(64, reduce->private_segment_bytes);
    ASSERT_EQ(reduce->private_segment_bytes, rig.queue.gpu->kernels[REDUCE].private_bytes);
    ASSERT_EQ(reduce->queue, stencil->queue);
    ASSERT_LE(1, stencil->id);
    cr_assert_neq(reduce->id, stencil->id);
}

Test(dispatches, name_their_kernel_mangled_and_demangled)
{
    struct rig rig = rig_start("gpu");
    launch_range(rig.queue, 1, KERNEL_COUNT);
    struct trace *trace = rig_finish(rig);
    for (unsigned i = 0; i < KERNEL_COUNT; i++) {
        const prof_dispatch *dispatch = dispatch_of(trace, i + 1);
        const prof_kernel_info *kernel =
            trace_description(trace, PROF_KIND_KERNEL, dispatch->kernel);
        ASSERT_TEXT(dispatch->name, kernel_names[i].demangled);
        ASSERT_TEXT(kernel->name, kernel_names[i].demangled);
        ASSERT_TEXT(kernel->mangled_name, kernel_names[i].mangled);
    }
}

Test(dispatches, have_the_devices_times_on_the_host_timeline)
{
    static const unsigned microseconds[] = {0, 30, 20000, 500, 0, 3000, 70000};
    struct rig rig = rig_start("gpu");
    uint64_t before_ns = monotonic_ns();
    for (size_t i = 0; i < COUNT_OF(microseconds); i++)
        LAUNCH_TAGGED(rig.queue, .job = {.tag = i + 1, .microseconds = microseconds[i]});
    uint64_t after_ns = monotonic_ns();
    struct trace *trace = rig_finish(rig);

    for (size_t i = 0; i < COUNT_OF(microseconds); i++) {
        const prof_dispatch *dispatch = dispatch_of(trace, i + 1);
        assert_dispatch_times(dispatch, i + 1);
        assert_between(before_ns, dispatch->launch_ns, after_ns);
        /* A real kernel counts its microseconds in cycles, of a clock that it does not know. */
        ASSERT_LE(microseconds[i] * 1000 / 4, dispatch->end_ns - dispatch->start_ns);
    }
}

Test(dispatches, that_wait_in_the_queue_start_when_they_run)
{
    struct rig rig = rig_start("gpu");
    hsa_signal_t go = gpus_signal(1);
    gpus_barrier(rig.queue, HSA_PACKET_TYPE_BARRIER_AND, go, NO_SIGNAL, NO_SIGNAL);
    launch_range(rig.queue, 1, 1);
    uint64_t launched_ns = monotonic_ns();
    sleep_ms(20);
    hsa_signal_store_screlease(go, 0);

    const prof_dispatch *dispatch = dispatch_of(rig_finish(rig), 1);
    assert_dispatch_times(dispatch, 1);
    assert_between(0, dispatch->launch_ns, launched_ns);
    ASSERT_LE(dispatch->launch_ns + 19000000, dispatch->start_ns);
}

Test(dispatches, of_two_gpus_have_their_own_agent_queue_kernel_and_clock)
{
    struct recording recording = record_with("gpu");
    rig_open(2);
    for (unsigned gpu = 0; gpu < 2; gpu++) {
        struct gpu_queue queue = gpus_queue(gpu, DEFAULT_QUEUE_SLOTS);
        LAUNCH_TAGGED(queue, .job = {.tag = gpu + 1, .microseconds = 1000});
        gpus_drain(queue);
    }
    struct trace *trace = recording_finish(recording);

    for (unsigned gpu = 0; gpu < 2; gpu++) {
        const prof_dispatch *dispatch = dispatch_of(trace, gpu + 1);
        uint32_t agent = agent_of(trace, gpus_at(gpu)->agent)->id;
        const prof_record *queue = trace_description(trace, PROF_KIND_QUEUE, dispatch->queue);
        const prof_record *kernel = trace_description(trace, PROF_KIND_KERNEL, dispatch->kernel);
        ASSERT_EQ(dispatch->header.agent, agent);
        ASSERT_EQ(queue->agent, agent);
        ASSERT_EQ(kernel->agent, agent);
        assert_dispatch_times(dispatch, gpu + 1);
    }
}

Test(dispatches, keep_the_region_and_correlation_of_their_launch)
{
    struct rig rig = rig_start("gpu");
    char name[] = "made at run time";
    LAUNCH(rig.queue, .job.gate = closed_gate());
    PROF_BEGIN("outer");
    launch_range(rig.queue, 1, 1);
    prof_begin(name);
    launch_range(rig.queue, 2, 2);
    prof_end();
    launch_range(rig.queue, 3, 3);
    PROF_END();

    /* All of them finish while the thread is somewhere else. */
    memset(name, 'x', strlen(name));
    prof_correlation_push(99);
    PROF_BEGIN("waiting");
    open_gate();
    gpus_drain(rig.queue);
    PROF_END();
    prof_correlation_pop();

    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_of(trace, 0)->region, NULL);
    ASSERT_TEXT(dispatch_of(trace, 1)->region, "outer");
    ASSERT_TEXT(dispatch_of(trace, 2)->region, "made at run time");
    ASSERT_TEXT(dispatch_of(trace, 3)->region, "outer");
}

enum {
    LAUNCHERS = 4,
    JOBS_EACH = 250
};

static struct launcher {
    struct gpu_queue queue;
    pid_t tid;
} launchers[LAUNCHERS];

static void *launch_share(void *argument)
{
    struct launcher *self = argument;
    uint64_t number = (uint64_t)(self - launchers);
    self->tid = gettid();
    prof_begin((const char *[]){"0", "1", "2", "3"}[number]);
    launch_range(self->queue, number * JOBS_EACH + 1, (number + 1) * JOBS_EACH);
    prof_end();
    return NULL;
}

/* The threads have ended before any of their kernels does. */
static void run_launchers(void)
{
    const unsigned *gate = closed_gate();
    pthread_t threads[LAUNCHERS];
    for (size_t i = 0; i < LAUNCHERS; i++)
        LAUNCH_TAGGED(launchers[i].queue, .job.gate = gate);
    for (size_t i = 0; i < LAUNCHERS; i++)
        threads[i] = thread_start(launch_share, &launchers[i]);
    for (size_t i = 0; i < LAUNCHERS; i++)
        thread_join(threads[i]);
    open_gate();
    for (size_t i = 0; i < LAUNCHERS; i++)
        gpus_drain(launchers[i].queue);
}

Test(dispatches, belong_to_the_thread_that_launched_them_even_after_it_ended)
{
    struct rig rig = rig_start("gpu");
    for (unsigned i = 0; i < LAUNCHERS; i++)
        launchers[i].queue = gpus_queue(i % gpus_count(), DEFAULT_QUEUE_SLOTS);
    run_launchers();
    struct trace *trace = rig_finish(rig);

    for (uint64_t tag = 1; tag <= LAUNCHERS * JOBS_EACH; tag++) {
        size_t number = (tag - 1) / JOBS_EACH;
        const prof_dispatch *dispatch = dispatch_of(trace, tag);
        const prof_thread_info *thread =
            trace_description(trace, PROF_KIND_THREAD, dispatch->header.thread);
        ASSERT_EQ(thread->tid, launchers[number].tid);
        ASSERT_TEXT(dispatch->region, scratch_text("%zu", number));
        assert_dispatch_times(dispatch, tag);
    }
}

Test(dispatches, from_threads_that_share_a_queue_are_each_recorded_once)
{
    struct rig rig = rig_start("gpu");
    for (unsigned i = 0; i < LAUNCHERS; i++)
        launchers[i].queue = rig.queue;
    run_launchers();
    struct trace *dispatches = RECORDS(rig_finish(rig), DISPATCH);

    size_t count = trace_length(dispatches);
    ASSERT_EQ(count, LAUNCHERS * (1 + JOBS_EACH));
    for (size_t i = 0; i < count; i++) {
        const prof_dispatch *dispatch = trace_at(dispatches, i);
        for (size_t other = 0; other < i; other++)
            REQUIRE(((const prof_dispatch *)trace_at(dispatches, other))->id != dispatch->id);
    }
}

Test(dispatches, behind_one_ring_of_the_doorbell_are_all_recorded)
{
    struct rig rig = rig_start("gpu");
    struct launch launches[40];
    for (uint32_t i = 0; i < COUNT_OF(launches); i++)
        launches[i] = (struct launch){.job.tag = i + 1, .grid = {i + 1}};
    gpus_launch(rig.queue, launches, COUNT_OF(launches));
    struct trace *dispatches = RECORDS(rig_finish(rig), DISPATCH);

    ASSERT_EQ(trace_length(dispatches), COUNT_OF(launches));
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        const prof_dispatch *dispatch = trace_at(dispatches, i);
        assert_dispatch_times(dispatch, dispatch->grid[0]);
    }
}

Test(dispatches, that_the_program_saw_finish_are_delivered_by_a_flush)
{
    struct rig rig = rig_start("gpu; flush-interval = never");
    hsa_signal_t done = gpus_signal(1);
    for (uint64_t tag = 1; tag <= 20; tag++) {
        hsa_signal_store_screlease(done, 1);
        LAUNCH_TAGGED(rig.queue, .job.tag = tag, .signal = tag % 2 ? done : NO_SIGNAL);
        if (tag % 2)
            gpus_await(done);
        else
            gpus_drain(rig.queue);
        ASSERT_OK(prof_session_flush(rig.recording.session));
        ASSERT_EQ(trace_count(rig.recording.listener->trace, PROF_KIND_DISPATCH), tag);
    }
    rig_finish(rig);
}

Test(dispatches, are_not_recorded_unless_asked_for)
{
    struct rig rig = rig_start(NULL);
    launch_range(rig.queue, 1, 3);
    record_work(1);
    ASSERT_TEXT(trace_names(rig_finish(rig)), "work");
}

/* A traced program sees the signals, barriers and results that it would see untraced. */
#include "helpers/rig.h"

GPU_SUITE(signals);

static unsigned result_of_tags(uint64_t first, uint64_t last)
{
    unsigned result = 0;
    for (uint64_t tag = first; tag <= last; tag++)
        result = JOB_STEP(result, tag);
    return result;
}

Test(signals, fall_by_one_for_each_kernel_and_not_before_it_ends)
{
    struct rig rig = rig_start("gpu");
    unsigned *result = gpus_shared_memory(sizeof *result);
    const unsigned *gate = closed_gate();
    hsa_signal_t shared = gpus_signal(10);
    for (uint64_t tag = 1; tag <= 3; tag++)
        LAUNCH(rig.queue, .job = {.tag = tag, .gate = gate, .result = result}, .signal = shared);
    sleep_ms(20);
    ASSERT_EQ(hsa_signal_load_scacquire(shared), 10);

    open_gate();
    EVENTUALLY(hsa_signal_load_scacquire(shared) <= 7);
    ASSERT_EQ(*result, result_of_tags(1, 3));
    ASSERT_EQ(trace_count(rig_finish(rig), PROF_KIND_DISPATCH), 3);
    ASSERT_EQ(hsa_signal_load_scacquire(shared), 7);
}

Test(signals, of_a_queue_fall_in_the_order_of_its_packets)
{
    struct rig rig = rig_start("gpu");
    hsa_signal_t signals[8];
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signals[i] = gpus_signal(1);

    for (unsigned round = 0; round < 100; round++) {
        for (size_t i = 0; i < COUNT_OF(signals); i++) {
            hsa_signal_store_screlease(signals[i], 1);
            LAUNCH(rig.queue, .signal = signals[i]);
        }
        /* A program may wait for the last kernel alone, or for a barrier behind it. */
        if (round % 2)
            gpus_await(signals[COUNT_OF(signals) - 1]);
        else
            gpus_drain(rig.queue);
        for (size_t i = 0; i < COUNT_OF(signals); i++)
            ASSERT_EQ(hsa_signal_load_scacquire(signals[i]), 0);
    }
    rig_finish(rig);
}

Test(signals, may_be_destroyed_as_soon_as_they_have_fallen)
{
    struct rig rig = rig_start("gpu");
    for (uint64_t tag = 1; tag <= 100; tag++) {
        hsa_signal_t done = NO_SIGNAL;
        HSA_OK(hsa_signal_create(1, 0, NULL, &done));
        LAUNCH_TAGGED(rig.queue, .job.tag = tag, .signal = done);
        gpus_await(done);
        HSA_OK(hsa_signal_destroy(done));
    }
    struct trace *trace = rig_finish(rig);
    for (uint64_t tag = 1; tag <= 100; tag++)
        assert_dispatch_times(dispatch_of(trace, tag), tag);
}

Test(signals, order_kernels_across_queues_through_barriers)
{
    struct rig rig = rig_start("gpu");
    struct gpu_queue queues[] = {rig.queue, gpus_queue(gpus_count() - 1, DEFAULT_QUEUE_SLOTS)};
    unsigned *result = gpus_shared_memory(sizeof *result);
    hsa_signal_t never = gpus_signal(1);
    hsa_signal_t previous = gpus_signal(0);
    for (uint64_t tag = 1; tag <= 20; tag++) {
        struct gpu_queue queue = queues[tag % 2];
        if (tag % 3)
            gpus_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, previous, NO_SIGNAL, NO_SIGNAL);
        else
            gpus_barrier(queue, HSA_PACKET_TYPE_BARRIER_OR, never, previous, NO_SIGNAL);
        previous = gpus_signal(1);
        LAUNCH(queue, .job = {.tag = tag, .result = result, .microseconds = 200},
               .signal = previous);
    }
    gpus_await(previous);
    ASSERT_EQ(*result, result_of_tags(1, 20));
    ASSERT_EQ(trace_count(rig_finish(rig), PROF_KIND_DISPATCH), 20);
}

static bool count_call(hsa_signal_value_t value, void *calls)
{
    (void)value;
    atomic_fetch_add((atomic_uint *)calls, 1);
    return false;
}

Test(signals, run_the_programs_own_handlers)
{
    static atomic_uint calls;
    struct rig rig = rig_start("gpu");
    hsa_signal_t done = gpus_signal(1);
    HSA_OK(hsa_amd_signal_async_handler(done, HSA_SIGNAL_CONDITION_EQ, 0, count_call, &calls));
    LAUNCH_TAGGED(rig.queue, .job.tag = 1, .signal = done);
    EVENTUALLY(atomic_load(&calls) == 1);
    ASSERT_TEXT(dispatch_tags(rig_finish(rig)), "1");
}

static void assert_same_duration(uint64_t ticks, uint64_t recorded_ns)
{
    uint64_t ticks_per_second = 0;
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
    cr_assert_float_eq((double)ticks * 1e9 / (double)ticks_per_second, (double)recorded_ns, 2000);
}

/* This is how HIP times its events. */
Test(signals, give_the_program_the_times_that_it_asks_for_itself)
{
    enum {
        BYTES = 4 << 20
    };
    struct rig rig = rig_start("gpu");
    hsa_agent_t agent = rig.queue.gpu->agent;
    hsa_signal_t ran = gpus_signal(1);
    hsa_signal_t copied = gpus_signal(1);
    HSA_OK(hsa_amd_profiling_set_profiler_enabled(rig.queue.hsa, 1));
    HSA_OK(hsa_amd_profiling_async_copy_enable(true));
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .microseconds = 3000}, .signal = ran);
    HSA_OK(hsa_amd_memory_async_copy(gpus_device_memory(rig.queue.gpu, BYTES), agent,
                                     gpus_shared_memory(BYTES), gpus_cpu(), BYTES, 0, NULL,
                                     copied));
    gpus_await(ran);
    gpus_await(copied);

    hsa_amd_profiling_dispatch_time_t kernel_time = {0};
    hsa_amd_profiling_async_copy_time_t copy_time = {0};
    HSA_OK(hsa_amd_profiling_get_dispatch_time(agent, ran, &kernel_time));
    HSA_OK(hsa_amd_profiling_get_async_copy_time(copied, &copy_time));
    struct trace *trace = rig_finish(rig);
    const prof_dispatch *dispatch = dispatch_of(trace, 1);
    const prof_copy *copy = tagged_event(trace, PROF_KIND_COPY, 0);
    assert_same_duration(kernel_time.end - kernel_time.start,
                         dispatch->end_ns - dispatch->start_ns);
    assert_same_duration(copy_time.end - copy_time.start, copy->end_ns - copy->start_ns);
}

Test(signals, still_have_times_after_the_program_turns_its_own_profiling_off)
{
    struct rig rig = rig_start("gpu");
    HSA_OK(hsa_amd_profiling_set_profiler_enabled(rig.queue.hsa, 0));
    HSA_OK(hsa_amd_profiling_async_copy_enable(false));
    launch_range(rig.queue, 1, 1);
    gpus_copy(gpus_device_memory(rig.queue.gpu, 4096), rig.queue.gpu->agent,
              gpus_shared_memory(4096), gpus_cpu(), 4096);
    struct trace *trace = rig_finish(rig);
    assert_dispatch_times(dispatch_of(trace, 1), 1);
    assert_copy_times(tagged_event(trace, PROF_KIND_COPY, 0));
}

/* ROCr before 6.0 aborts when the hardware ring behind an intercepted queue overflows. */
static void flood_small_queue(void)
{
    enum {
        JOBS = 2000
    };
    struct gpu_queue queue = gpus_queue(0, 64);
    unsigned *result = gpus_shared_memory(sizeof *result);
    hsa_signal_t left = gpus_signal(JOBS / 2);
    for (uint64_t tag = 1; tag <= JOBS; tag++)
        LAUNCH(queue, .job = {.tag = tag, .result = result, .microseconds = tag % 8 ? 0 : 100},
               .signal = tag % 2 ? NO_SIGNAL : left);
    gpus_await(left);
    ASSERT_EQ(*result, result_of_tags(1, JOBS));
}

Test(signals, and_results_survive_a_flooded_queue)
{
    struct rig rig = rig_start("gpu");
    flood_small_queue();
    ASSERT_EQ(trace_count(rig_finish(rig), PROF_KIND_DISPATCH), 2000);
}

Test(signals, and_results_survive_a_flooded_queue_without_a_session)
{
    rig_open(1);
    flood_small_queue();
}

Test(signals, let_a_program_fill_its_queue_behind_a_barrier_that_it_opens_later)
{
    struct rig rig = rig_start("gpu");
    struct gpu_queue queue = gpus_queue(0, 64);
    uint32_t room = queue.hsa->size - 1;
    hsa_signal_t go = gpus_signal(1);
    hsa_signal_t left = gpus_signal(room);
    gpus_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, go, NO_SIGNAL, NO_SIGNAL);
    for (uint32_t i = 0; i < room; i++)
        LAUNCH(queue, .signal = left);
    hsa_signal_store_screlease(go, 0);
    gpus_await(left);
    ASSERT_EQ(trace_count(rig_finish(rig), PROF_KIND_DISPATCH), room);
}

Test(signals, of_the_tool_are_used_again)
{
    need_simulation("show which signals it was given");
    enum {
        ROUNDS = 200,
        AT_ONCE = 10
    };
    struct rig rig = rig_start("gpu");
    for (uint64_t round = 0; round < ROUNDS; round++) {
        launch_range(rig.queue, round * AT_ONCE + 1, (round + 1) * AT_ONCE);
        gpus_drain(rig.queue);
        if (round % 10 == 0)
            ASSERT_OK(prof_session_flush(rig.recording.session));
        /* A signal that was destroyed would now give its address to this one. */
        gpus_signal(0);
    }
    rig_finish(rig);

    struct journal kernels = journal_of(JOURNAL_KERNEL);
    ASSERT_EQ(kernels.count, ROUNDS * AT_ONCE);
    size_t distinct = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        size_t first = 0;
        while (kernels.entries[first].signal != kernels.entries[i].signal)
            first++;
        distinct += first == i;
    }
    ASSERT_LE(distinct, ROUNDS * 3 / 4);
}

Test(signals, and_packets_reach_the_device_untouched_without_a_session)
{
    need_simulation("show what it was given");
    rig_open(1);
    struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    hsa_signal_t done = gpus_signal(1);
    LAUNCH(queue, .job.tag = 1);
    LAUNCH(queue, .job.tag = 2, .signal = done);
    gpus_await(done);
    ASSERT_EQ(journal_job(1).signal, 0);
    ASSERT_EQ(journal_job(2).signal, done.handle);
    ASSERT_EQ(journal_of(JOURNAL_BARRIER).count, 0);
}

Test(signals, are_swapped_without_a_change_to_the_packets_fences)
{
    need_simulation("show what it was given");
    struct rig rig = rig_start("gpu");
    LAUNCH(rig.queue, .job.tag = 1, .signal = gpus_signal(1));
    rig_finish(rig);
    ASSERT_EQ(journal_job(1).header, PACKET_HEADER(HSA_PACKET_TYPE_KERNEL_DISPATCH));
}

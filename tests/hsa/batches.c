/* Many packets in one call to the interceptor, as from ROCm 7.2 on, and the later packets. */
#include "helpers/later.h"
#include "helpers/models.h"
#include "support/fields.h"

#include <sched.h>

GPU_SUITE(batches);

enum {
    BATCH = 48
};

static void launch_batch(struct gpu_queue queue, uint64_t first_tag, unsigned *result,
                         hsa_signal_t signal)
{
    struct launch launches[BATCH];
    for (unsigned i = 0; i < BATCH; i++) {
        launches[i] = (struct launch){.kernel = i % KERNEL_COUNT,
                                      .job.tag = first_tag + i,
                                      .grid = {(uint32_t)first_tag + i},
                                      .signal = signal};
        launches[i].job.result = result;
    }
    gpus_launch(queue, launches, BATCH);
}

static unsigned result_of(uint64_t count)
{
    unsigned result = 0;
    for (uint64_t tag = 1; tag <= count; tag++)
        result = JOB_STEP(result, tag);
    return result;
}

/* The grid's width is the tag. */
static void assert_all_traced(struct trace *trace, uint64_t count)
{
    struct trace *dispatches = RECORDS(trace, DISPATCH);
    ASSERT_EQ(trace_length(dispatches), count);
    bool *is_seen = lasting_memory(count + 1);
    for (size_t i = 0; i < count; i++) {
        const prof_dispatch *dispatch = trace_at(dispatches, i);
        const uint64_t tag = dispatch->grid[0];
        cr_assert(tag <= count && !is_seen[tag]);
        is_seen[tag] = true;
        assert_dispatch_times(dispatch, tag);
    }
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
}

Test(batches, have_each_kernel_traced_under_the_region_that_wrote_it)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("batches", &runtime);
    unsigned *result = gpus_shared_memory(sizeof *result);
    PROF_BEGIN("graph");
    launch_batch(rig.queue, 1, result, NO_SIGNAL);
    PROF_END();
    launch_batch(rig.queue, 1 + BATCH, result, NO_SIGNAL);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(runtime->largest_batch, BATCH);
    assert_all_traced(trace, 2UL * BATCH);
    ASSERT_EQ(*result, result_of(2UL * BATCH));
    struct trace *dispatches = RECORDS(trace, DISPATCH);
    ASSERT_TEXT(((const prof_dispatch *)trace_at(dispatches, BATCH - 1))->region, "graph");
    ASSERT_TEXT(((const prof_dispatch *)trace_at(dispatches, BATCH))->region, NULL);
}

static struct trace *run_signalling_batches(uint32_t slots)
{
    need_rocm_6("take more packets than its ring has room for");
    struct later_runtime *runtime;
    struct rig rig = later_start("batches", &runtime);
    struct gpu_queue queue = gpus_queue(0, slots);
    unsigned *result = gpus_shared_memory(sizeof *result);
    hsa_signal_t signal = gpus_signal(10L * BATCH);
    for (uint64_t i = 0; i < 10; i++) {
        launch_batch(queue, 1 + i * BATCH, result, signal);
        /* Only one batch at a time waits for room, so that they do not merge. */
        while (hsa_queue_load_read_index_scacquire(queue.hsa) < (i + 1) * BATCH)
            sched_yield();
    }
    gpus_await(signal);
    ASSERT_EQ(hsa_signal_load_relaxed(signal), 0);
    ASSERT_EQ(runtime->largest_batch, BATCH);
    ASSERT_EQ(*result, result_of(10UL * BATCH));
    return rig_finish_with_losses(rig);
}

/* With a barrier for each signal, two batches do not fit the ring together. */
Test(batches, that_fill_the_ring_keep_their_order_and_signals)
{
    assert_all_traced(run_signalling_batches(128), 10UL * BATCH);
}

Test(batches, that_would_outgrow_the_ring_all_run_and_the_rest_is_counted)
{
    const size_t traced = trace_length(RECORDS(run_signalling_batches(64), DISPATCH));
    ASSERT_EQ(traced, 10UL * (64 - 2 - BATCH));
    ASSERT_EQ(tally_store(the_store()).losses[PROF_LOSS_LIMIT], 10UL * BATCH - traced);
}

Test(batches, give_a_reused_signal_the_times_of_its_latest_kernel)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("batches", &runtime);
    HSA_OK(hsa_amd_profiling_set_profiler_enabled(rig.queue.hsa, 1));
    hsa_signal_t signal = gpus_signal(1);
    LAUNCH(rig.queue, .job = {.tag = 1, .microseconds = 100}, .signal = signal);
    gpus_await(signal);
    hsa_signal_store_relaxed(signal, 1);
    const struct launch pair[] = {{.job.tag = 2},
                                  {.job = {.tag = 3, .microseconds = 20000}, .signal = signal}};
    gpus_launch(rig.queue, pair, 2);
    gpus_await(signal);
    hsa_amd_profiling_dispatch_time_t times;
    HSA_OK(hsa_amd_profiling_get_dispatch_time(rig.queue.gpu->agent, signal, &times));
    const struct journal_entry truth = journal_job(3);
    ASSERT_LE(times.end - times.start, truth.end_ns - truth.start_ns + 100);
    ASSERT_LE(truth.end_ns - truth.start_ns, times.end - times.start + 100);
    rig_finish(rig);
}

Test(batches, the_vendors_dispatch_packet_is_traced_with_its_grid_of_clusters)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("batches", &runtime);
    struct job *job = gpus_shared_memory(sizeof *job);
    *job = (struct job){.magic = JOB_MAGIC, .tag = 1};
    const struct {
        uint16_t header;
        uint8_t format, setup;
        uint16_t workgroup[4];
        uint32_t clusters_x;
        uint16_t clusters_y, clusters_z;
        uint8_t workgroups[4];
        uint32_t private_bytes, group_bytes;
        uint64_t kernel, arguments, dependency, completion;
    } packet = {PACKET_HEADER(HSA_PACKET_TYPE_VENDOR_SPECIFIC),
                3,
                3,
                {64, 2, 1},
                100000,
                5,
                3,
                {4, 2, 1},
                0,
                1024,
                rig.queue.gpu->kernels[STENCIL].object,
                (uintptr_t)job,
                0,
                0};
    prof_correlation_push(1);
    gpus_submit(rig.queue, &packet);
    prof_correlation_pop();
    const prof_dispatch *dispatch = dispatch_of(rig_finish(rig), 1);
    ASSERT_TEXT(dispatch->name, kernel_names[STENCIL].demangled);
    cr_assert_arr_eq(dispatch->grid, ((uint64_t[]){25600000, 20, 3}), sizeof dispatch->grid);
    ASSERT_EQ(dispatch->group_segment_bytes, 1024);
    assert_dispatch_times(dispatch, 1);
}

Test(batches, a_packet_of_an_unknown_format_goes_on_and_is_reported)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("batches", &runtime);
    const hsa_barrier_and_packet_t packet = {.header =
                                                 PACKET_HEADER(HSA_PACKET_TYPE_VENDOR_SPECIFIC),
                                             .reserved0 = LATER_UNKNOWN_FORMAT,
                                             .completion_signal = gpus_signal(1)};
    gpus_submit(rig.queue, &packet);
    gpus_await(packet.completion_signal);
    const prof_source_info *source = trace_source(rig_finish(rig), "hsa");
    ASSERT_EQ(source->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(source->reason, "format");
}

/* Hardware counters for each dispatch, against the simulated device's true counts. */
#include "helpers/models.h"
#include "helpers/rig.h"

#include <unistd.h>

GPU_SUITE(counters);

static const struct simulated_model *model;

static struct rig start_on(const char *architecture, const char *settings)
{
    model = simulate_model(architecture);
    need_aqlprofile();
    return rig_start(settings);
}

static double total(uint64_t tag, enum simulated_block block, uint32_t event)
{
    return (double)simulated_total(model, tag, block, event);
}

/* NULL if that dispatch has none. */
static const prof_dispatch_counter *counter_of(struct trace *trace, uint64_t tag, const char *name)
{
    const prof_dispatch_counter *found = NULL;
    struct trace *counters = RECORDS(trace, DISPATCH_COUNTER);
    for (size_t i = 0; i < trace_length(counters); i++) {
        const prof_dispatch_counter *counter = trace_at(counters, i);
        if (counter->correlation != tag || strcmp(counter->name, name) != 0)
            continue;
        cr_assert_null(found, "%s was recorded twice", name);
        found = counter;
    }
    return found;
}

static void assert_count(struct trace *trace, uint64_t tag, const char *name, double expected)
{
    const prof_dispatch_counter *counter = counter_of(trace, tag, name);
    cr_assert_not_null(counter, "dispatch %d has no %s", (int)tag, name);
    cr_assert(counter->value == expected, "%s of dispatch %d is %f, not %f", name, (int)tag,
              counter->value, expected);
}

static void assert_state(struct trace *trace, uint32_t state, const char *reason,
                         const char *remedy)
{
    const prof_source_info *source = trace_source(trace, "hsa-counters");
    ASSERT_EQ(source->state, state);
    ASSERT_CONTAINS(source->reason, reason);
    ASSERT_CONTAINS(source->remedy, remedy);
    ASSERT_CONTAINS(warnings_text(), remedy);
}

Test(counters, belong_to_their_dispatch_and_are_described)
{
    struct rig rig = start_on("gfx90a", "gpu-counters = 'Waves, sq_insts_valu'");
    PROF_BEGIN("step");
    LAUNCH_TAGGED(rig.queue, .kernel = STENCIL, .job.tag = 1);
    PROF_END();
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(trace_source(trace, "hsa-counters")->state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(warnings_text(), "");
    assert_count(trace, 1, "waves", total(1, SIMULATED_SQ, 4));
    assert_count(trace, 1, "SQ_INSTS_VALU", total(1, SIMULATED_SQ, 26));

    const prof_dispatch *dispatch = dispatch_of(trace, 1);
    const prof_dispatch_counter *waves = counter_of(trace, 1, "waves");
    assert_dispatch_times(dispatch, 1);
    ASSERT_EQ(waves->dispatch, dispatch->id);
    ASSERT_EQ(waves->kernel, dispatch->kernel);
    ASSERT_EQ(waves->time_ns, dispatch->end_ns);
    ASSERT_EQ(waves->header.agent, dispatch->header.agent);
    ASSERT_EQ(waves->header.thread, dispatch->header.thread);
    ASSERT_EQ(waves->passes, 1);
    ASSERT_TEXT(waves->region, "step");
    const prof_counter_info *info = trace_description(trace, PROF_KIND_COUNTER, waves->counter);
    ASSERT_TEXT(info->name, "waves");
    ASSERT_TEXT(info->unit, "waves");
    ASSERT_TEXT(jq(JSON_OF("report"), ".kernel_counters[] | select(.name == \"waves\") | .total"),
                scratch_text("%.0f", waves->value));
}

static double flops(uint64_t tag, uint32_t add, uint32_t matrix)
{
    return 64 * (total(tag, SIMULATED_SQ, add) + total(tag, SIMULATED_SQ, add + 1) +
                 2 * total(tag, SIMULATED_SQ, add + 2) + total(tag, SIMULATED_SQ, add + 3)) +
           512 * total(tag, SIMULATED_SQ, matrix);
}

static double written_bytes(uint64_t tag)
{
    const double wide = total(tag, SIMULATED_TCC, 27);
    return 64 * wide + 32 * (total(tag, SIMULATED_TCC, 26) - wide);
}

static double read_bytes(uint64_t tag, bool has_wide_reads)
{
    const double wide = has_wide_reads ? total(tag, SIMULATED_TCC, 56) : 0;
    const double narrow = total(tag, SIMULATED_TCC, 39);
    return 128 * wide + 32 * narrow + 64 * (total(tag, SIMULATED_TCC, 38) - wide - narrow);
}

Test(counters, have_the_vendor_neutral_names_on_gfx90a)
{
    struct rig rig = start_on("gfx90a", "gpu-counters=cycles,instructions,waves,dram-bytes,"
                                        "dram-read-bytes,dram-write-bytes,flops-fp64,FETCH_SIZE");
    const uint64_t tag = UINT64_C(1) << 27; /* its counts need more than 32 bits */
    LAUNCH_TAGGED(rig.queue, .job.tag = tag);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(trace_source(trace, "hsa-counters")->state, PROF_SOURCE_AVAILABLE);
    assert_count(trace, tag, "cycles", total(tag, SIMULATED_GRBM, 2));
    assert_count(trace, tag, "instructions", total(tag, SIMULATED_SQ, 25));
    assert_count(trace, tag, "dram-read-bytes", read_bytes(tag, false));
    assert_count(trace, tag, "FETCH_SIZE", read_bytes(tag, false) / 1024);
    assert_count(trace, tag, "dram-write-bytes", written_bytes(tag));
    assert_count(trace, tag, "dram-bytes", read_bytes(tag, false) + written_bytes(tag));
    assert_count(trace, tag, "flops-fp64", flops(tag, 35, 51));
}

Test(counters, add_up_over_the_xccs_of_gfx942_but_cycles_do_not)
{
    struct rig rig =
        start_on("gfx942", "gpu-counters=cycles,dram-read-bytes,flops-fp32,TCC_HIT_sum,"
                           "TA_TA_BUSY,TCP_TOTAL_READ,SPI_CSN_WAVE,CPC_CPC_STAT_BUSY");
    LAUNCH_TAGGED(rig.queue, .job.tag = 5);
    struct trace *trace = rig_finish(rig);
    assert_count(trace, 5, "cycles",
                 (double)simulated_count(5, SIMULATED_GRBM, 2, (struct simulated_unit){.xcc = 1}));
    assert_count(trace, 5, "dram-read-bytes", read_bytes(5, true));
    assert_count(trace, 5, "flops-fp32", flops(5, 31, 52));
    assert_count(trace, 5, "TCC_HIT", total(5, SIMULATED_TCC, 17));
    assert_count(trace, 5, "TA_TA_BUSY", total(5, SIMULATED_TA, 13));
    assert_count(trace, 5, "TCP_TOTAL_READ", total(5, SIMULATED_TCP, 28));
    assert_count(trace, 5, "SPI_CSN_WAVE", total(5, SIMULATED_SPI, 52));
    assert_count(trace, 5, "CPC_CPC_STAT_BUSY", total(5, SIMULATED_CPC, 25));
}

Test(counters, that_do_not_fit_take_turns_over_each_kernels_dispatches_and_say_so)
{
    struct rig rig = start_on("gfx942", "gpu-counters=flops,dram-bytes,waves");
    /* The kernels alternate, so passes that went by the GPU's dispatches would miss some. */
    launch_range(rig.queue, 1, 3UL * KERNEL_COUNT);
    struct trace *trace = rig_finish(rig);
    assert_state(trace, PROF_SOURCE_DEGRADED, "3 passes", "means");
    for (uint64_t tag = 1; tag <= KERNEL_COUNT; tag++) {
        const uint64_t second = tag + KERNEL_COUNT;
        const uint64_t third = second + KERNEL_COUNT;
        assert_count(trace, tag, "flops-fp64", flops(tag, 35, 53));
        assert_count(trace, tag, "dram-read-bytes", read_bytes(tag, true));
        assert_count(trace, second, "flops-fp32", flops(second, 31, 52));
        assert_count(trace, second, "dram-write-bytes", written_bytes(second));
        assert_count(trace, third, "flops-fp16",
                     flops(third, 27, 50) + 512 * total(third, SIMULATED_SQ, 51));
        assert_count(trace, third, "waves", total(third, SIMULATED_SQ, 4));
        cr_assert_null(counter_of(trace, second, "flops-fp64"));
        ASSERT_EQ(counter_of(trace, tag, "flops-fp64")->passes, 3);
        ASSERT_EQ(counter_of(trace, tag, "waves")->passes, 1);
    }
    /* A sum over a third of the dispatches would pass for the kernel's. */
    ASSERT_TEXT(jq(JSON_OF("report"),
                   "[.kernel_counters[] | select(.name | test(\"fp64|waves\")) | "
                   "[.calls, .total != null, .mean > 0]] | unique"),
                "[[1,false,true],[3,true,true]]");
}

Test(counters, are_not_mixed_between_queues_gpus_or_kernels_that_the_filter_leaves_out)
{
    enum {
        LAUNCHES = 120
    };
    struct rig rig = start_on("gfx90a", "gpu-counters=waves; gpu-kernels=!reduce");
    const struct gpu_queue queues[] = {rig.queue, gpus_queue(0, 64), gpus_queue(0, 64),
                                       gpus_queue(1, 64)};
    for (uint64_t tag = 1; tag <= LAUNCHES; tag++)
        LAUNCH_TAGGED(queues[tag % COUNT_OF(queues)], .kernel = tag % KERNEL_COUNT,
                      .job = {.tag = tag, .microseconds = 200});
    for (size_t i = 1; i < COUNT_OF(queues); i++)
        gpus_drain(queues[i]);
    struct trace *trace = rig_finish(rig);
    for (uint64_t tag = 1; tag <= LAUNCHES; tag++) {
        if (tag % KERNEL_COUNT == REDUCE)
            cr_assert_null(counter_of(trace, tag, "waves"));
        else
            assert_count(trace, tag, "waves", total(tag, SIMULATED_SQ, 4));
    }
}

Test(counters, do_not_hang_a_queue_that_waits_for_a_later_launch)
{
    struct rig rig = start_on("gfx90a", "gpu-counters=waves; timeout=10min");
    const struct gpu_queue other = gpus_queue(0, 64);
    const hsa_signal_t event = gpus_signal(1);
    gpus_barrier(rig.queue, HSA_PACKET_TYPE_BARRIER_AND, event, NO_SIGNAL, NO_SIGNAL);
    LAUNCH_TAGGED(rig.queue, .job.tag = 1);
    LAUNCH_TAGGED(other, .job.tag = 2, .signal = event);
    struct trace *trace = rig_finish(rig);
    assert_count(trace, 1, "waves", total(1, SIMULATED_SQ, 4));
    assert_count(trace, 2, "waves", total(2, SIMULATED_SQ, 4));
}

static void await_gate(uint64_t count)
{
    while (journal_of(JOURNAL_AT_GATE).count < count)
        usleep(1000);
}

Test(counters, do_not_hang_kernels_that_wait_for_each_other_and_count_those_as_lost)
{
    struct rig rig = start_on("gfx90a", "gpu-counters=waves; timeout=2s");
    const struct gpu_queue other = gpus_queue(0, 64);
    for (uint64_t round = 1; round <= 3; round++) {
        LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job = {.tag = round, .gate = closed_gate()});
        await_gate(round);
        LAUNCH_TAGGED(other, .job.tag = 10 + round);
        gpus_drain(other);
        open_gate();
        gpus_drain(rig.queue);
    }
    LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job.tag = 20);
    struct trace *trace = rig_finish_with_losses(rig);
    ASSERT_EQ(lost_of_kind(trace, PROF_KIND_DISPATCH_COUNTER, "run together"), 6);
    ASSERT_EQ(trace_length(RECORDS(trace, DISPATCH_COUNTER)), 1);
    assert_count(trace, 20, "waves", total(20, SIMULATED_SQ, 4));
}

Test(counters, let_all_kernels_go_at_the_stop_and_work_again_afterwards)
{
    struct rig rig = start_on("gfx90a", "gpu-counters=waves");
    const struct gpu_queue other = gpus_queue(0, 64);
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .gate = closed_gate()});
    await_gate(1);
    LAUNCH_TAGGED(other, .job.tag = 2);
    ASSERT_OK(prof_session_stop(rig.recording.session));
    gpus_drain(other);
    open_gate();
    gpus_drain(rig.queue);

    ASSERT_OK(prof_session_start(rig.recording.session));
    LAUNCH_TAGGED(other, .job.tag = 3);
    gpus_drain(other);
    gpus_destroy_queue(other);
    struct trace *trace = rig_finish_with_losses(rig);
    ASSERT_EQ(lost_of_kind(trace, PROF_KIND_DISPATCH_COUNTER, "stopped"), 2);
    assert_count(trace, 3, "waves", total(3, SIMULATED_SQ, 4));
}

Test(counters, are_there_after_a_flush_and_after_the_runtime_restarts)
{
    struct rig rig = start_on("gfx90a", "gpu-counters=waves");
    const hsa_signal_t done = gpus_signal(1);
    LAUNCH_TAGGED(rig.queue, .job.tag = 1, .signal = done);
    gpus_await(done);
    ASSERT_OK(prof_session_flush(rig.recording.session));
    assert_count(trace_of_store(the_store(), NULL), 1, "waves", total(1, SIMULATED_SQ, 4));
    rig_close();
    rig_open(1);
    rig.queue = gpus_queue(0, 64);
    LAUNCH_TAGGED(rig.queue, .job.tag = 2);
    assert_count(rig_finish(rig), 2, "waves", total(2, SIMULATED_SQ, 4));
}

static void assert_only_traced(struct rig rig, const char *reason, const char *remedy)
{
    LAUNCH_TAGGED(rig.queue, .job.tag = 1);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1");
    ASSERT_EQ(trace_length(RECORDS(trace, DISPATCH_COUNTER)), 0);
    assert_state(trace, PROF_SOURCE_UNAVAILABLE, reason, remedy);
}

Test(counters, with_a_wrong_name_give_the_nearest)
{
    assert_only_traced(start_on("gfx942", "gpu-counters=waves,TCC_EA_RDREQ"),
                       "\"TCC_EA_RDREQ\", which gfx942", "TCC_EA0_RDREQ,");
}

Test(counters, with_a_wrong_name_quote_it_as_it_was_typed)
{
    assert_only_traced(start_on("gfx90a", "gpu-counters=fetch_size_sum"), "\"fetch_size_sum\"",
                       "FETCH_SIZE,");
}

Test(counters, without_a_name_say_so)
{
    assert_only_traced(start_on("gfx90a", "gpu-counters=,"), "names no counter", "prof counters");
}

Test(counters, can_be_turned_off_like_a_switch)
{
    struct rig rig = start_on("gfx90a", "gpu; gpu-counters=Off; gpu-spm=0");
    LAUNCH_TAGGED(rig.queue, .job.tag = 1);
    ASSERT_TEXT(dispatch_tags(rig_finish(rig)), "1");
    ASSERT_EQ(warnings_count(), 0);
}

Test(counters, on_another_gpu_give_a_reason)
{
    assert_only_traced(start_on("gfx908", "gpu-counters=waves"), "gfx908", "MI200");
}

Test(counters, without_the_library_give_a_reason)
{
    need_simulation("be without aqlprofile");
    if (getenv("PROF_TEST_ROCM"))
        cr_skip_test("this runtime has aqlprofile beside it");
    setenv("ROCM_PATH", "/nonexistent", 1);
    assert_only_traced(rig_start("gpu-counters=waves"), "", "hsa-amd-aqlprofile");
}

Test(counters, are_listed_for_the_gpus_here_or_for_an_architecture)
{
    ASSERT_TEXT(jq(output_of(PROF("counters", "--gpu", "GFX942", "-f", "json")),
                   "[.kernel_counters[].name | select(test(\"^TCC_EA0?_RDREQ$|^flops$\"))] | sort"),
                "[\"TCC_EA0_RDREQ\",\"flops\"]");
    assert_exit_status(PROF("counters", "--gpu", "gfx1"), 2);
    simulate_model("gfx90a");
    offer_aqlprofile_to_children();
    ASSERT_TEXT(jq(output_of(PROF("counters", "-f", "json")),
                   "[.kernel_counters[] | select(.name == \"SQ_WAVES\") | [.gpu, .available]]"),
                "[[0,true],[1,true]]");
    const char *text = output_of(PROF("counters"));
    ASSERT_CONTAINS(text, "flops-fp64  [operations]");
    ASSERT_CONTAINS(text, "TCC_EA_RDREQ,");
}

/* This one also runs on hardware, where the number of waves follows from the grid. */
Test(counters, count_the_waves_of_a_grid)
{
    need_aqlprofile();
    struct rig rig = rig_start("gpu-counters=waves,cycles,instructions");
    LAUNCH_TAGGED(rig.queue, .job.tag = 1, .grid = {64 * 1000}, .workgroup = {64});
    struct trace *trace = rig_finish(rig);
    model = simulated_model_named(gpus_architecture());
    assert_count(trace, 1, "waves", is_simulated() ? total(1, SIMULATED_SQ, 4) : 1000);
    ASSERT_LE(1000, (uint64_t)counter_of(trace, 1, "instructions")->value);
    ASSERT_LE(1, (uint64_t)counter_of(trace, 1, "cycles")->value);
}

/* Streaming counters, against the simulated device's true samples. */
#include "helpers/models.h"
#include "helpers/rig.h"

#include <math.h>

GPU_SUITE(streaming);

enum {
    /* What 100 us come to at the simulated clock: 21 samples. */
    SAMPLE_CYCLES = SIMULATED_CLOCK_MHZ * 100 / 21 / 32 * 32,
    MICROSECONDS = 5000
};

static struct rig start_streaming(const char *architecture, const char *settings)
{
    simulate_model(architecture);
    need_aqlprofile();
    need_streaming();
    return rig_start(settings);
}

struct series {
    size_t values;
    size_t unknown;
    double sum; /* of the rates over their times */
    uint64_t first_ns;
    uint64_t last_ns;
};

static struct series series_of(struct trace *trace, const char *name)
{
    struct series series = {0};
    struct trace *values = RECORDS(trace, COUNTER_VALUE);
    double rate = NAN;
    for (size_t i = 0; i < trace_length(values); i++) {
        const prof_counter_value *value = trace_at(values, i);
        const prof_counter_info *info = trace_description(trace, PROF_KIND_COUNTER, value->counter);
        if (strcmp(info->name, name) != 0)
            continue;
        ASSERT_LE(series.last_ns, value->time_ns);
        if (!isnan(rate))
            series.sum += rate * (double)(value->time_ns - series.last_ns) / 1e9;
        if (!series.values++)
            series.first_ns = value->time_ns;
        series.unknown += isnan(value->value) != 0;
        series.last_ns = value->time_ns;
        rate = value->value;
    }
    return series;
}

static double true_sum(uint64_t tag, enum simulated_block block, uint32_t event,
                       struct simulated_unit unit)
{
    double sum = 0;
    for (uint64_t segment = 0; segment < SIMULATED_SEGMENTS(MICROSECONDS, SAMPLE_CYCLES); segment++)
        sum += simulated_streamed(tag, segment, block, event, unit);
    return sum;
}

Test(streaming, gives_a_series_for_each_shader_engine_whose_area_is_the_true_count)
{
    struct rig rig = start_streaming("gfx942", "gpu-spm=waves,TCC_HIT");
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .microseconds = MICROSECONDS});
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(trace_source(trace, "hsa-spm")->state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(warnings_text(), "");
    const prof_dispatch *dispatch = dispatch_of(trace, 1);
    for (uint32_t engine = 0; engine < 2 * SIMULATED_ENGINES; engine++) {
        const struct series waves = series_of(trace, scratch_text("waves.se%u", engine));
        const struct simulated_unit unit = {engine / SIMULATED_ENGINES, engine % SIMULATED_ENGINES,
                                            0};
        cr_assert_float_eq(waves.sum, true_sum(1, SIMULATED_SQ, 4, unit), 0.01);
        /* One for each 100 us, and a last one that ends the series. */
        ASSERT_EQ(waves.values, (SIMULATED_SEGMENTS(MICROSECONDS, SAMPLE_CYCLES) + 20) / 21 + 1);
        ASSERT_EQ(waves.unknown, 1);
        ASSERT_LE(dispatch->start_ns, waves.first_ns + 100000);
        ASSERT_LE(waves.last_ns, dispatch->end_ns + 100000);
    }
    double hits = 0;
    for (uint32_t instance = 0; instance < 16; instance++)
        hits += true_sum(1, SIMULATED_TCC, 17, (struct simulated_unit){1, 0, instance});
    cr_assert_float_eq(series_of(trace, "TCC_HIT.xcc1").sum, hits, 0.01);

    /* The program's queue and no other is told to count, beside prof's own. */
    ASSERT_LE(2, journal_of(JOURNAL_QUEUE_COUNTS).count);
    ASSERT_TEXT(jq(JSON_OF("report"), ".counters[] | select(.name == \"waves.se7\") | .unit"),
                "waves/s");
    ASSERT_TEXT(jq(output_of(PROF("export", "--to", "chrome", "-o", "-", the_store())),
                   "[.traceEvents[] | select(.ph == \"C\") | .name | select(test(\"waves\"))] | "
                   "unique | length"),
                "8");
}

static void assert_only_traced(struct rig rig, const char *reason)
{
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .microseconds = 1000});
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1");
    ASSERT_EQ(trace_length(RECORDS(trace, COUNTER_VALUE)), 0);
    ASSERT_EQ(trace_source(trace, "hsa-spm")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(trace_source(trace, "hsa-spm")->reason, reason);
    ASSERT_CONTAINS(warnings_text(), trace_source(trace, "hsa-spm")->remedy);
}

Test(streaming, is_declined_on_gfx90a)
{
    assert_only_traced(start_streaming("gfx90a", "gpu-spm=waves"), "gfx90a");
}

Test(streaming, that_the_driver_refuses_gives_a_reason)
{
    setenv("SIMULATED_GPU_NO_STREAMING", "1", 1);
    assert_only_traced(start_streaming("gfx942", "gpu-spm=waves"), "driver");
}

Test(streaming, of_a_block_that_has_no_stream_gives_a_reason)
{
    assert_only_traced(start_streaming("gfx942", "gpu-spm=waves,cycles"), "cycles cannot");
}

Test(streaming, of_more_than_fit_names_the_first_that_does_not)
{
    assert_only_traced(start_streaming("gfx942", "gpu-spm=flops"), "flops-fp32 does not fit");
}

Test(streaming, gives_way_to_counters_for_each_dispatch)
{
    assert_only_traced(start_streaming("gfx942", "gpu-spm=waves; gpu-counters=waves"),
                       "same registers");
}

/* This one also runs on an MI300. */
Test(streaming, shows_a_kernels_waves)
{
    if (is_simulated())
        simulate_model("gfx942");
    else if (strcmp(gpus_architecture(), "gfx90a") == 0)
        cr_skip_test("AMD does not support it on gfx90a");
    need_aqlprofile();
    need_streaming();
    struct rig rig = rig_start("gpu-spm=waves; gpu-spm-interval=1ms");
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .microseconds = MICROSECONDS}, .grid = {64 * 4096},
                  .workgroup = {64});
    struct trace *trace = rig_finish(rig);
    const struct series waves = series_of(trace, "waves.se0");
    ASSERT_LE(1, (uint64_t)waves.sum);
    ASSERT_LE(waves.first_ns, dispatch_of(trace, 1)->end_ns);
    ASSERT_LE(dispatch_of(trace, 1)->start_ns, waves.last_ns);
}

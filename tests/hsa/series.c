/* From a stream's samples to a series, for what the simulated device never gives. */
#include "sources/hsa/profiling/series.h"

#include "support/check.h"
#include "support/listener.h"
#include "support/scratch.h"

#include <math.h>

/* A made-up stream is an array of these. */
struct sample {
    uint64_t tick;
    uint64_t count;
};

static hsa_status decode(struct aql_spm_layout layout, aql_spm_visitor *visit, void *stream,
                         size_t bytes, void *data)
{
    (void)layout;
    const struct sample *samples = stream;
    for (size_t i = 0; i < bytes / sizeof *samples; i++)
        visit(samples[i].tick, samples[i].count, 0, 0, data);
    return HSA_SUCCESS;
}

static hsa_status convert(hsa_handle agent, uint64_t tick, uint64_t *system_tick)
{
    (void)agent;
    *system_tick = tick;
    return HSA_SUCCESS;
}

Test(series, has_unknown_values_where_counts_saturate_or_samples_are_lost)
{
    prof_aql.spm.decode = decode;
    prof_hsa.real.at[PROF_HSA_FN_amd_profiling_convert_tick_to_system_domain] =
        (hsa_any_function *)convert;
    static const struct prof_hsa_agent gpu = {.xccs = 1, .shader_engines = 1};
    static struct aql_event event;
    static const struct prof_hsa_series_plan plan = {
        &gpu,
        .metrics = {1, {{"waves", "waves", .term_count = 1, .terms = {{.weight = 1}}}}},
        .set.count = 1,
        .events = {&event, 1, 1},
        .sample_ns = 1000,
        .samples_in_value = 2};
    prof_session *session = create_session(SESSION_OPTS(.store = NULL));
    struct listener *listener = add_listener(session, NULL);
    ASSERT_OK(prof_session_start(session));

    struct prof_hsa_series *series = prof_hsa_series_create(&plan, (struct aql_spm_layout){0});
    struct sample first[] = {{2000, 1}, {3000, 3}, {4000, 0xFFFF}, {5000, 1}, {6000, 5}};
    struct sample last[] = {{20000, 7}};
    prof_hsa_series_add(0, first, sizeof first, 0, series);
    prof_hsa_series_add(0, first, sizeof first, AQL_SPM_DATA_WAS_LOST, series);
    prof_hsa_series_add(0, last, sizeof last, 0, series);
    prof_hsa_series_destroy(series);
    ASSERT_OK(prof_session_destroy(session));

    struct trace *trace = listener->trace;
    struct trace *values = trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_COUNTER_VALUE));
    const char *text = "";
    for (size_t i = 0; i < trace_length(values); i++) {
        const prof_counter_value *value = trace_at(values, i);
        text = scratch_text("%s%d:%.0f ", text, (int)value->time_ns,
                            isnan(value->value) ? -1 : value->value / 1e6);
    }
    ASSERT_TEXT(text, "1000:2 3000:-1 5000:5 6000:-1 19000:7 20000:-1 ");
    ASSERT_EQ(trace_length(trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_LOSS))), 2);
}

/* What `prof report` makes of a traced run. */
#include "helpers/rig.h"

GPU_SUITE(report);

static uint64_t number_in(const char *json, const char *filter)
{
    return strtoull(jq(json, filter), NULL, 10);
}

static uint64_t duration_of(struct trace *trace, uint64_t tag)
{
    assert_dispatch_times(dispatch_of(trace, tag), tag);
    return dispatch_of(trace, tag)->end_ns - dispatch_of(trace, tag)->start_ns;
}

Test(report, shows_gpu_time_by_kernel_and_under_each_region)
{
    struct rig rig = rig_start("gpu");
    PROF_BEGIN("step");
    LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job = {.tag = 1, .microseconds = 1000});
    PROF_BEGIN("relax");
    LAUNCH_TAGGED(rig.queue, .kernel = STENCIL, .job = {.tag = 2, .microseconds = 2000});
    LAUNCH_TAGGED(rig.queue, .kernel = STENCIL, .job = {.tag = 3, .microseconds = 3000});
    PROF_END();
    PROF_END();
    struct trace *trace = rig_finish(rig);
    uint64_t reduce_ns = duration_of(trace, 1);
    uint64_t stencil_ns = duration_of(trace, 2) + duration_of(trace, 3);

    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, "[.kernels[] | \"\\(.name) \\(.calls)\"] | sort | join(\"; \")"),
                "physics::reduce(job) 1; void physics::stencil<double, 7>(job) 2");
    ASSERT_EQ(number_in(json, ".kernels[] | select(.calls == 2) | .total_ns"), stencil_ns);
    ASSERT_EQ(number_in(json, ".regions[] | select(.name == \"relax\") | .gpu_total_ns"),
              stencil_ns);
    ASSERT_EQ(number_in(json, ".regions[] | select(.name == \"step\") | .gpu_total_ns"),
              stencil_ns + reduce_ns);
    ASSERT_EQ(number_in(json, ".regions[] | select(.name == \"step\") | .gpu_self_ns"), reduce_ns);
    ASSERT_CONTAINS(TEXT_OF("report"), "physics::reduce(job)");
}

Test(report, shows_kernels_from_a_summary)
{
    prof_session *session =
        create_session(SESSION_OPTS(.store = the_store(), .settings = "gpu; summary"));
    ASSERT_OK(prof_session_start(session));
    rig_open(1);
    launch_range(gpus_queue(0, DEFAULT_QUEUE_SLOTS), 1, 30);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(jq(JSON_OF("report"), "[.kernels[].calls]"), "[10,10,10]");
}

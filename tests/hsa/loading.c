/* Whole programs: how they come by the runtime, and how they exit. See programs/loader.c. */
#include "helpers/rig.h"

GPU_SUITE(loading);

#define RUN_STEPS(...) checked(RUN(LOADER_PROGRAM, the_store(), __VA_ARGS__))

static struct outcome checked(struct outcome outcome)
{
    assert_exit_status(outcome, 0);
    ASSERT_EQ(tally_store(the_store()).states[PROF_PART_COMPLETE], 1);
    return outcome;
}

static struct trace *stored(void)
{
    return trace_of_store(the_store(), NULL);
}

/* prof hooks a runtime that is there when the program starts, and so is never too late for it. */
static void need_runtime_on_demand(void)
{
    if (is_runtime_preloaded())
        cr_skip_test("this runtime is preloaded; the test hsa loads one on demand");
}

Test(loading, the_runtime_after_the_session_is_traced_in_silence)
{
    ASSERT_TEXT(RUN_STEPS("start", "open", "launch", "wait", "close", "stop").err, "");
    ASSERT_EQ(trace_source(stored(), "hsa")->state, PROF_SOURCE_AVAILABLE);
    assert_dispatch_times(dispatch_of(stored(), 1), 1);
}

Test(loading, too_late_is_reported_with_its_remedy_and_the_program_goes_on)
{
    need_runtime_on_demand();
    struct outcome outcome = RUN_STEPS("open", "start", "launch", "wait", "stop", "close");
    const prof_source_info *source = trace_source(stored(), "hsa");
    ASSERT_EQ(source->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(source->reason, "before");
    ASSERT_CONTAINS(source->remedy, "hsa_init");
    ASSERT_CONTAINS(outcome.err, source->remedy);
    ASSERT_TEXT(dispatch_tags(stored()), "");
    ASSERT_EQ(tally_store(the_store()).kinds[PROF_KIND_REGION], 1);
}

Test(loading, too_late_is_mended_by_the_runtimes_next_start)
{
    need_runtime_on_demand();
    RUN_STEPS("open", "start", "launch", "wait", "close", "open", "launch", "wait", "stop",
              "close");
    ASSERT_TEXT(dispatch_tags(stored()), "2");
}

Test(loading, no_runtime_at_all_gives_a_reason_and_no_warning)
{
    struct outcome outcome = checked(
        process_run(STRINGS(LOADER_PROGRAM, the_store(), "start", "stop"), STRINGS("LD_PRELOAD")));
    ASSERT_TEXT(outcome.err, "");
    ASSERT_EQ(trace_source(stored(), "hsa")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_LE(1, strlen(trace_source(stored(), "hsa")->reason));
}

Test(loading, exit_records_a_kernel_that_is_about_to_end)
{
    RUN_STEPS("start", "open", "launch");
    assert_dispatch_times(dispatch_of(stored(), 1), 1);
}

Test(loading, exit_does_not_wait_for_a_stuck_kernel)
{
    RUN_STEPS("start", "open", "launch", "block", "launch");
    assert_dispatch_times(dispatch_of(stored(), 1), 1);
    ASSERT_EQ(dispatch_of(stored(), 2)->header.flags, PROF_RECORD_OPEN);
}

Test(loading, shutting_down_does_not_wait_for_a_stuck_kernel)
{
    RUN_STEPS("start", "open", "block", "launch", "close");
    ASSERT_EQ(dispatch_of(stored(), 1)->header.flags, PROF_RECORD_OPEN);
}

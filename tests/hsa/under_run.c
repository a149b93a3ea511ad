/* prof run --gpu, where the runtime loads prof as a tool. See programs/unmodified.c. */
#include "helpers/models.h"
#include "helpers/rig.h"

#include "base/sanitizers.h"

static void set_up(void)
{
    if (PROF_IS_SANITIZED)
        cr_skip_test("a sanitized library cannot be preloaded");
    rig_set_up();
}

TestSuite(under_run, .init = set_up, .fini = rig_tear_down);

#define TRACED(...) output_of(PROF("run", "-o", the_store(), "--gpu", "--", __VA_ARGS__))

static void assert_kernels(const char *count)
{
    struct trace *trace = trace_of_store(the_store(), NULL);
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(jq(JSON_OF("report"), "[.kernels[].calls] | add"), count);
}

Test(under_run, a_process_is_as_it_was_until_it_starts_the_runtime)
{
    ASSERT_TEXT(TRACED(UNMODIFIED_PROGRAM, "self", "open", "launch", "wait"),
                output_of(RUN(UNMODIFIED_PROGRAM, "self")));
    assert_kernels("1");
}

Test(under_run, a_runtime_that_starts_in_a_constructor_is_traced)
{
    if (is_runtime_preloaded())
        cr_skip_test("this runtime gets its simulated device only in a later constructor");
    TRACED("env", "STARTS_EARLY=1", UNMODIFIED_PROGRAM, "launch", "wait");
    assert_kernels("1");
}

Test(under_run, a_runtime_that_starts_again_is_traced_again)
{
    TRACED(UNMODIFIED_PROGRAM, "open", "launch", "wait", "close", "open", "launch", "wait",
           "close");
    assert_kernels("2");
}

Test(under_run, a_program_that_links_prof_has_its_regions_tied_to_kernels)
{
    TRACED(LOADER_PROGRAM, "unused", "open", "launch", "wait");
    assert_kernels("1");
    ASSERT_TEXT(jq(JSON_OF("report"), "[.regions[].gpu_total_ns > 0]"), "[true]");
}

Test(under_run, a_script_may_overwrite_the_list_of_tools)
{
    TRACED("env", "HSA_TOOLS_LIB=", UNMODIFIED_PROGRAM, "open", "launch", "wait");
    assert_kernels("1");
}

Test(under_run, the_users_tools_stay_first)
{
    setenv("HSA_TOOLS_LIB", "own.so", 1);
    ASSERT_CONTAINS(TRACED("env"), "HSA_TOOLS_LIB=own.so /");
}

Test(under_run, a_rocprofiler_sdk_tool_does_not_keep_prof_out_unless_the_user_says_so)
{
    ASSERT_CONTAINS(TRACED("env"), "HSA_TOOLS_ROCPROFILER_V1_TOOLS=1\n");
    setenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "0", 1);
    ASSERT_CONTAINS(TRACED("env"), "HSA_TOOLS_ROCPROFILER_V1_TOOLS=0\n");
}

Test(under_run, counters_and_thread_traces_reach_the_store)
{
    const struct simulated_model *model = simulate_model("gfx90a");
    offer_aqlprofile_to_children();
    output_of(PROF("run", "-o", the_store(), "--gpu-counters", "waves", "--gpu-thread-trace", "--",
                   UNMODIFIED_PROGRAM, "open", "launch", "wait"));
    struct trace *trace = trace_of_store(the_store(), NULL);
    const prof_dispatch_counter *waves = trace_at(RECORDS(trace, DISPATCH_COUNTER), 0);
    const struct journal_entry *job = journal_of(JOURNAL_KERNEL).entries;
    ASSERT_EQ((uint64_t)waves->value, simulated_total(model, job->tag, SIMULATED_SQ, 4));
    ASSERT_EQ(trace_count(trace, PROF_KIND_THREAD_TRACE), SIMULATED_ENGINES);
    ASSERT_LE(1, trace_count(trace, PROF_KIND_CODE_IMAGE));
}

Test(under_run, a_runtime_that_never_starts_is_reported)
{
    TRACED(UNMODIFIED_PROGRAM);
    const prof_source_info *source = trace_source(trace_of_store(the_store(), NULL), "hsa");
    ASSERT_EQ(source->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_LE(1, strlen(source->reason));
}

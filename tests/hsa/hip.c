/* A program built by hipcc, on the real HIP. See programs/hip_program.hip. */
#include "helpers/rig.h"

#include "base/sanitizers.h"

#ifndef HIP_PROGRAM
#define HIP_PROGRAM ""
#define HIP_LOADER ""
#endif

enum {
    GRAPH_TAG = 10,
    FAILURE_TAG = 20,
    INVALID_DEVICE = 101
};

static void set_up(void)
{
    if (!HIP_PROGRAM[0])
        cr_skip_test("it needs hipcc and libamdhip64-dev");
    if (is_runtime_preloaded() && !getenv("PROF_TEST_HIP6"))
        cr_skip_test("HIP works only with the runtime of its own release; see the test hsa.hip6");
    rig_set_up();
}

/* Few tests, since HIP takes seconds to start. */
TestSuite(hip, .init = set_up, .fini = rig_tear_down);

static uint64_t bytes_copied(struct trace *trace, uint32_t direction)
{
    struct trace *copies = RECORDS(trace, COPY);
    uint64_t bytes = 0;
    for (size_t i = 0; i < trace_length(copies); i++) {
        const prof_copy *copy = trace_at(copies, i);
        if (copy->direction == direction && copy->region && strcmp(copy->region, "transfer") == 0)
            bytes += copy->bytes;
    }
    return bytes;
}

static void check_launch(struct trace *trace, uint64_t tag)
{
    const prof_dispatch *dispatch = dispatch_of(trace, tag);
    ASSERT_TEXT(dispatch->name, "void solver::relax<float>(job)");
    ASSERT_TEXT(dispatch->region, "solve");
    cr_assert_arr_eq(dispatch->grid, ((uint64_t[]){640, 2, 1}), sizeof dispatch->grid);
    cr_assert_arr_eq(dispatch->workgroup, ((uint32_t[]){64, 1, 1}), sizeof dispatch->workgroup);
    ASSERT_EQ(dispatch->group_segment_bytes, 256);
    assert_dispatch_times(dispatch, tag);
}

static void check_work(struct trace *trace, const char *output)
{
    ASSERT_EQ(tally_store(the_store()).states[PROF_PART_COMPLETE], 1);
    for (uint64_t tag = 1; tag <= 5; tag++)
        check_launch(trace, tag);
    ASSERT_LE(4 << 20, bytes_copied(trace, PROF_COPY_HOST_TO_DEVICE));
    ASSERT_EQ(bytes_copied(trace, PROF_COPY_DEVICE_TO_HOST), 4 << 20);
    ASSERT_LE(2, trace_count(trace, PROF_KIND_ALLOCATION));

    /* The events lie around the kernels, and inside the region. */
    const prof_region *solve = trace_event(trace, "solve");
    uint64_t event_ns = (uint64_t)(strtod(output, NULL) * 1e6);
    ASSERT_LE(dispatch_of(trace, 5)->end_ns - dispatch_of(trace, 1)->start_ns, event_ns + 10000);
    ASSERT_LE(event_ns, solve->end_ns - solve->start_ns);
    ASSERT_TEXT(jq(TOOL_OUTPUT(PROF_COMMAND, "report", "--format", "json", the_store()),
                   ".kernels[] | select(.name | contains(\"relax\")) | .calls"),
                "5");
}

static struct trace *hip_calls(struct trace *trace)
{
    struct trace *calls = trace_new();
    TRACE_FOREACH (prof_api_call, call, trace, PROF_KIND_API_CALL)
        if (strcmp(call->category, "hip") == 0)
            trace_add(calls, &call->header);
    return calls;
}

/* All of the program's, after its first. */
#define CALLS                                                                                 \
    "hipMalloc hipMemcpy hipMemcpy hipFree hipStreamCreate hipHostMalloc hipEventCreate "     \
    "hipEventCreate hipEventRecord hipLaunchKernel hipLaunchKernel hipLaunchKernel "          \
    "hipLaunchKernel hipLaunchKernel hipEventRecord hipEventSynchronize hipEventElapsedTime " \
    "hipEventDestroy hipEventDestroy hipHostFree hipStreamCreate hipStreamBeginCapture "      \
    "hipLaunchKernel hipLaunchKernel hipLaunchKernel hipStreamEndCapture "                    \
    "hipGraphInstantiate hipGraphLaunch hipStreamSynchronize hipGraphExecDestroy "            \
    "hipGraphDestroy hipStreamDestroy hipStreamDestroy hipSetDevice hipGetLastError "         \
    "hipGetLastError"

static const prof_api_call *call_with_id(struct trace *calls, uint64_t id)
{
    TRACE_FOREACH (prof_api_call, call, calls, PROF_KIND_API_CALL)
        if (call->id == id)
            return call;
    cr_assert_fail("no HIP call has the id %ju", (uintmax_t)id);
    return NULL;
}

static const char *stream_name(struct trace *trace, uint32_t id)
{
    return ((const prof_stream_info *)trace_description(trace, PROF_KIND_STREAM, id))->name;
}

static void check_ties_of_kernels(struct trace *trace, struct trace *calls)
{
    for (uint64_t tag = 1; tag <= 5; tag++) {
        const prof_dispatch *dispatch = dispatch_of(trace, tag);
        const prof_api_call *call = tagged_event(calls, PROF_KIND_API_CALL, tag);
        ASSERT_TEXT(call->name, "hipLaunchKernel");
        ASSERT_TEXT(call->region, "solve");
        ASSERT_EQ(dispatch->id, call->id);
        ASSERT_EQ(dispatch->header.thread, call->header.thread);
        assert_between(call->start_ns, dispatch->launch_ns, call->end_ns);
        ASSERT_TEXT(stream_name(trace, dispatch->stream), "stream 1");
    }
    unsigned nodes = 0;
    TRACE_FOREACH (prof_dispatch, dispatch, trace, PROF_KIND_DISPATCH) {
        if (strcmp(dispatch->name, "solver::node(job)") != 0)
            continue;
        nodes++;
        ASSERT_TEXT(call_with_id(calls, dispatch->id)->name, "hipGraphLaunch");
        ASSERT_EQ(dispatch->correlation, GRAPH_TAG);
        ASSERT_TEXT(stream_name(trace, dispatch->stream), "stream 2");
    }
    ASSERT_EQ(nodes, 3);
}

static void check_calls(struct trace *trace, const char *names)
{
    struct trace *calls = hip_calls(trace);
    ASSERT_TEXT(trace_names(calls), names);
    ASSERT_EQ(trace_source(trace, "hip")->state, PROF_SOURCE_AVAILABLE);
    check_ties_of_kernels(trace, calls);
    TRACE_FOREACH (prof_copy, copy, trace, PROF_KIND_COPY) {
        if (copy->bytes < 1 << 20)
            continue;
        ASSERT_TEXT(call_with_id(calls, copy->id)->name, "hipMemcpy");
        ASSERT_TEXT(stream_name(trace, copy->stream), "stream 0");
    }

    const prof_api_call *launch = tagged_event(calls, PROF_KIND_API_CALL, 1);
    const prof_api_call *failure = tagged_event(calls, PROF_KIND_API_CALL, FAILURE_TAG);
    ASSERT_EQ(launch->result, 0);
    ASSERT_EQ(failure->result, INVALID_DEVICE);
    unsigned beneath = 0;
    TRACE_FOREACH (prof_api_call, call, trace, PROF_KIND_API_CALL) {
        if (call->correlation != 1 || strcmp(call->category, "hsa") != 0)
            continue;
        beneath++;
        ASSERT_EQ(call->id, launch->id);
    }
    ASSERT_LE(1, beneath);
}

Test(hip, kernels_and_copies_are_recorded_and_its_results_and_events_hold)
{
    const char *output = output_of(RUN(HIP_PROGRAM, the_store(), "gpu"));
    struct trace *trace = trace_of_store(the_store(), NULL);
    check_work(trace, output);
    ASSERT_EQ(trace_count(trace, PROF_KIND_API_CALL), 0);
    ASSERT_EQ(trace_count(trace, PROF_KIND_STREAM), 0);
}

Test(hip, calls_are_recorded_and_tied_to_their_work)
{
    const char *output = output_of(RUN(HIP_PROGRAM, the_store(), "gpu-api"));
    struct trace *trace = trace_of_store(the_store(), NULL);
    check_work(trace, output);
    check_calls(trace, "hipGetDeviceCount " CALLS);
    ASSERT_TEXT(jq(TOOL_OUTPUT(PROF_COMMAND, "report", "--format", "json", the_store()),
                   ".api_calls[] | select(.name == \"hipMemcpy\") | [.calls, .category]"),
                "[2,\"hip\"]");
}

Test(hip, is_traced_under_prof_run_when_it_is_opened_later)
{
    if (PROF_IS_SANITIZED)
        cr_skip_test("a sanitized library cannot be preloaded");
    const char *output = output_of(PROF("run", "-o", the_store(), "--gpu-api", "--", HIP_LOADER));
    struct trace *trace = trace_of_store(the_store(), NULL);
    check_work(trace, output);
    check_calls(trace, CALLS);
}

Test(hip, is_traced_when_it_is_opened_after_the_start_of_hsa)
{
    output_of(RUN(HIP_LOADER, the_store(), "hsa"));
    check_calls(trace_of_store(the_store(), NULL), CALLS);
}

Test(hip, says_that_work_from_its_own_threads_lacks_its_call)
{
    setenv("AMD_DIRECT_DISPATCH", "0", 1);
    struct outcome outcome = RUN(HIP_LOADER, the_store());
    ASSERT_EQ(outcome.status, 0);
    ASSERT_CONTAINS(outcome.err, "unset AMD_DIRECT_DISPATCH");
    struct trace *trace = trace_of_store(the_store(), NULL);
    ASSERT_EQ(trace_source(trace, "hip")->state, PROF_SOURCE_DEGRADED);
    ASSERT_TEXT(trace_names(hip_calls(trace)), CALLS);
    ASSERT_LE(8, trace_count(trace, PROF_KIND_DISPATCH));
}

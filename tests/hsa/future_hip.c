/* HIP's calls in detail, on a stand-in for a release that prof has never seen. */
#include "programs/future_hip.h"
#include "helpers/rig.h"

#include <dlfcn.h>

GPU_SUITE(future_hip);

static struct gpu_queue queue;

static void *function_named(const char *name)
{
    void *library = dlopen(FUTURE_HIP, RTLD_LAZY);
    cr_assert_not_null(library, "%s", dlerror());
    return dlsym(library, name);
}

static struct rig start_with_hip(const char *settings)
{
    function_named("hipNeverSeen");
    struct rig rig = rig_start(settings);
    queue = rig.queue;
    return rig;
}

static void add_up(int result)
{
    struct future_parcel parcel;
    for (int i = 0; i < 12; i++)
        parcel.words[i] = UINT64_C(32) << i;
    double sum = 0;
    future_sum_function *add = (future_sum_function *)function_named("hipNeverSeen");
    errno = 0;
    ASSERT_EQ(add(&sum, result, 0.25F, 1, 2, 4, 8, 0.5, parcel, 16), result);
    ASSERT_EQ(errno, EDOM);
    cr_assert(sum == (32 << 12) - 0.25, "the sum is %f", sum);
}

static void launch_two(void)
{
    static uint64_t tag;
    launch_range(queue, tag + 1, tag + 2);
    tag += 2;
}

static void launch_graph(const char *name, uintptr_t stream)
{
    ((future_launch_function *)function_named(name))(launch_two, (void *)stream);
}

Test(future_hip, a_new_function_keeps_its_arguments_and_is_recorded_with_its_result)
{
    struct rig rig = start_with_hip("gpu-api");
    add_up(-7);
    ASSERT_TEXT(((const char *(*)(int))function_named("hipGetErrorString"))(1), "an error");
    struct trace *trace = rig_finish(rig);
    add_up(3);

    const prof_api_call *call = trace_event(trace, "hipNeverSeen");
    ASSERT_TEXT(call->category, "hip");
    ASSERT_EQ(call->result, (uint32_t)-7);
    cr_assert_null(strstr(trace_names(trace), "hipGetErrorString"));
    ASSERT_EQ(trace_source(trace, "hip")->state, PROF_SOURCE_AVAILABLE);
}

Test(future_hip, is_left_alone_unless_calls_are_asked_for)
{
    void *before = function_named("hipNeverSeen");
    rig_finish(rig_start("gpu"));
    ASSERT_EQ(function_named("hipNeverSeen"), before);
}

static void note_call(const prof_api_event *event, void *results)
{
    if (strcmp(event->category, "hip") != 0)
        return;
    REQUIRE(strcmp(event->name, "hipNeverSeen") == 0);
    const uint64_t *words = event->arguments;
    ((uint64_t *)results)[event->phase == PROF_API_EXIT] =
        event->phase == PROF_API_EXIT ? event->result : words[5];
    add_up(0); /* which is not reported */
    errno = ERANGE;
}

Test(future_hip, calls_come_to_a_callback_that_is_added_later)
{
    static uint64_t results[2];
    struct rig rig = start_with_hip("gpu");
    ASSERT_OK(prof_api_callback_add(note_call, results));
    add_up(5);
    ASSERT_OK(prof_api_callback_remove(note_call, results));
    ASSERT_EQ(results[0], 8);
    ASSERT_EQ(results[1], 5);
    ASSERT_EQ(trace_count(rig_finish(rig), PROF_KIND_API_CALL), 0);
}

static const prof_stream_info *stream_of(struct trace *trace, uint64_t tag)
{
    return trace_description(trace, PROF_KIND_STREAM, dispatch_of(trace, tag)->stream);
}

Test(future_hip, default_streams_are_told_apart_and_a_call_within_a_call_is_left_out)
{
    struct rig rig = start_with_hip("gpu-api");
    launch_graph("hipGraphLaunch", 0);
    launch_graph("hipGraphLaunch", 1);
    launch_graph("hipGraphLaunch", 2);
    launch_graph("hipGraphLaunch_spt", 0);
    launch_graph("hipGraphLaunch", 0x1000);
    struct trace *trace = rig_finish(rig);

    ASSERT_EQ(count_of_text(trace_names(trace), "hipGraphLaunch"), 5);
    const prof_api_call *call = trace_event(trace, "hipGraphLaunch_spt");
    ASSERT_EQ(dispatch_of(trace, 7)->id, call->id);
    ASSERT_EQ(dispatch_of(trace, 8)->id, call->id);
    ASSERT_EQ(stream_of(trace, 1)->handle, 0);
    ASSERT_EQ(stream_of(trace, 3)->id, stream_of(trace, 1)->id);
    ASSERT_EQ(stream_of(trace, 5)->handle, 2);
    ASSERT_EQ(stream_of(trace, 7)->id, stream_of(trace, 5)->id);
    ASSERT_EQ(stream_of(trace, 9)->handle, 0x1000);
    ASSERT_EQ(stream_of(trace, 9)->header.agent, dispatch_of(trace, 9)->header.agent);
}

Test(future_hip, kernels_of_one_call_have_ids_of_their_own_while_samples_refer_to_them)
{
    struct rig rig = start_with_hip("gpu-api; gpu-pc-sample");
    launch_graph("hipGraphLaunch", 0);
    struct trace *trace = rig_finish(rig);
    const prof_api_call *call = trace_event(trace, "hipGraphLaunch");
    ASSERT_EQ(dispatch_of(trace, 1)->id, call->id);
    cr_assert_neq(dispatch_of(trace, 2)->id, call->id);
}

Test(future_hip, a_kernel_from_an_address_taken_earlier_is_traced_and_reported)
{
    future_launch_function *launch = (future_launch_function *)function_named("hipGraphLaunch");
    struct rig rig = start_with_hip("gpu-api");
    launch(launch_two, NULL);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1 2");
    ASSERT_EQ(trace_source(trace, "hip")->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(trace_source(trace, "hip")->reason, "dlsym");
}

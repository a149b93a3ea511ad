#include "support/check.h"
#include "support/listener.h"

#include <rocprofiler-sdk-roctx/roctx.h>
#include <rocprofiler-sdk-roctx/types.h>
#include <roctracer/roctx.h>
#include <roctx.h>

#include <pthread.h>
#include <unistd.h>

static void check_results(void)
{
    ASSERT_EQ(roctxRangePop(), -1);
    ASSERT_EQ(roctxRangePush("outer"), 0);
    ASSERT_EQ(roctxRangePushA("inner"), 1);
    ASSERT_EQ(roctxRangePop(), 1);
    ASSERT_EQ(roctxRangePop(), 0);
    ASSERT_EQ(roctxRangePop(), -1);

    roctx_range_id_t first = roctxRangeStart("first");
    roctx_range_id_t second = roctxRangeStartA("second");
    roctxRangeStop(first);
    roctx_range_id_t third = roctxRangeStartA("third");
    cr_assert(first && second && third && first != second && first != third && second != third);
    roctxRangeStop(second);
    roctxRangeStop(third);
    roctxMark(NULL);
}

static void on_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
    pthread_join(thread, NULL);
}

Test(roctx, results_are_the_same_with_and_without_a_session)
{
    check_results();
    struct recording recording = recording_start();
    prof_begin("own");
    check_results();
    prof_end();
    struct trace *trace = recording_finish(recording);

    ASSERT_TEXT(trace_names(trace), "inner outer first second third (null) own");
    const prof_region *inner = trace_event(trace, "inner");
    ASSERT_TEXT(inner->category, "roctx");
    ASSERT_EQ(inner->depth, 2);
    ASSERT_EQ(roctx_version_major(), ROCTX_VERSION_MAJOR);
    ASSERT_EQ(roctx_version_minor(), ROCTX_VERSION_MINOR);
}

Test(roctx, what_began_before_the_session_ends_nothing_in_it)
{
    roctxRangePush("early");
    roctx_range_id_t early = roctxRangeStart("early");
    struct recording recording = recording_start();
    prof_begin("own");
    ASSERT_EQ(roctxRangePop(), 0);
    roctxRangeStop(early);
    roctxMark("still inside");
    prof_end();
    struct trace *trace = recording_finish(recording);
    ASSERT_TEXT(trace_names(trace), "still inside own");
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_EXTRA_END), 0);
}

Test(roctx, pushes_nest_deeply)
{
    struct recording recording = recording_start();
    for (int level = 0; level < 1000; level++)
        ASSERT_EQ(roctxRangePush("level"), level);
    for (int level = 1000; level-- > 0;)
        ASSERT_EQ(roctxRangePop(), level);
    struct trace *trace = recording_finish(recording);
    ASSERT_EQ(trace_count(trace, PROF_KIND_REGION), 1000);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_MISSING_END), 0);
}

static void *stop_range(void *id)
{
    REQUIRE(roctxRangePop() == -1);
    roctxRangeStop(*(roctx_range_id_t *)id);
    return NULL;
}

Test(roctx, ranges_cross_threads_and_levels_do_not)
{
    struct recording recording = recording_start();
    roctxRangePush("main");
    roctx_range_id_t id = roctxRangeStart("handed over");
    on_thread(stop_range, &id);
    roctxRangePop();
    const prof_range_record *range = trace_event(recording_finish(recording), "handed over");
    ASSERT_EQ(range->header.flags, 0);
    cr_assert(range->start_thread != range->header.thread);
}

static void *mark(void *name)
{
    roctxMarkA(name);
    return NULL;
}

Test(roctx, a_pause_leaves_out_what_begins_in_it)
{
    roctx_thread_id_t self = 0;
    ASSERT_EQ(roctxGetThreadId(&self), 0);
    ASSERT_EQ(self, gettid());

    struct recording recording = recording_start();
    roctxRangePush("before");
    ASSERT_EQ(roctxProfilerPause(0), 0);
    ASSERT_EQ(roctxProfilerPause(0), 0);
    on_thread(mark, "paused");
    ASSERT_EQ(roctxRangePush("paused"), 1);
    ASSERT_EQ(roctxProfilerResume(0), 0);
    ASSERT_EQ(roctxRangePop(), 1);
    ASSERT_EQ(roctxProfilerPause(self), 0);
    on_thread(mark, "other thread");
    roctxRangeStop(roctxRangeStart("paused"));
    roctxRangePop();
    ASSERT_EQ(roctxProfilerResume(self), 0);
    roctxMark("after");
    struct trace *trace = recording_finish(recording);

    const prof_region *before = trace_event(trace, "before");
    const prof_mark_record *other = trace_event(trace, "other thread");
    ASSERT_TEXT(trace_names(trace_of_thread(trace, before->header.thread)), "before after");
    ASSERT_EQ(trace_count(trace, PROF_KIND_MARK), 2);
    ASSERT_LE(other->time_ns, before->end_ns);
}

Test(roctx, too_many_paused_threads_are_refused)
{
    for (roctx_thread_id_t thread = 1; thread <= 1024; thread++)
        ASSERT_EQ(roctxProfilerPause(thread), 0);
    ASSERT_EQ(roctxProfilerPause(2000), -1);
    ASSERT_EQ(roctxProfilerResume(7), 0);
    ASSERT_EQ(roctxProfilerPause(2000), 0);
}

Test(roctx, names_are_kept)
{
    uint64_t agent = 77;
    struct recording recording = recording_start();
    ASSERT_EQ(roctxNameOsThread("driver"), 0);
    ASSERT_EQ(roctxNameHipDevice("left", 1), 0);
    ASSERT_EQ(roctxNameHipStream("default", NULL), 0);
    ASSERT_EQ(roctxNameHsaAgent("gpu", (const struct hsa_agent_s *)&agent), 0);
    ASSERT_EQ(roctxNameOsThread(NULL), -1);
    ASSERT_EQ(roctxNameHipDevice(NULL, 1), -1);
    ASSERT_EQ(roctxNameHsaAgent("gpu", NULL), -1);
    ASSERT_EQ(roctxGetThreadId(NULL), -1);
    roctxMark("here");
    struct trace *trace = recording_finish(recording);

    const prof_mark_record *here = trace_event(trace, "here");
    const prof_thread_info *thread =
        trace_description(trace, PROF_KIND_THREAD, here->header.thread);
    ASSERT_TEXT(thread->name, "driver");
    ASSERT_TEXT(trace_metadata(trace, "roctx.hip_device.1"), "left");
    ASSERT_TEXT(trace_metadata(trace, "roctx.hip_stream.0"), "default");
    ASSERT_TEXT(trace_metadata(trace, "roctx.hsa_agent.77"), "gpu");
}

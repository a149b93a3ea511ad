/* Regions that end before those inside them. */
#include "helpers/all.h"

Test(overlaps, each_region_keeps_its_own_times_and_arguments)
{
    struct recording recording = recording_start();
    const char *const names[] = {"outer", "middle", "inner"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        prof_begin(names[i]);
        prof_arg_string("own", names[i]);
    }
    prof_end_outer(1);
    prof_mark("between");
    prof_end_outer(1);
    record_work(1);
    prof_end_outer(0);
    struct trace *trace = recording_finish(recording);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const prof_region *region = trace_event(trace, names[i]);
        ASSERT_EQ(region->arg_count, 1);
        ASSERT_TEXT(region->args[0].value.s, names[i]);
        ASSERT_EQ(region->depth, i == 1);
    }
    const prof_region *outer = trace_event(trace, "outer");
    const prof_region *middle = trace_event(trace, "middle");
    const prof_region *inner = trace_event(trace, "inner");
    const prof_region *work = trace_event(trace, "work");
    const prof_mark_record *between = trace_event(trace, "between");
    ASSERT_LE(inner->start_ns, middle->end_ns);
    ASSERT_LE(middle->end_ns, between->time_ns);
    ASSERT_LE(between->time_ns, outer->end_ns);
    ASSERT_LE(outer->end_ns, work->start_ns);
    ASSERT_LE(work->end_ns, inner->end_ns);
    ASSERT_EQ(work->depth, 1);
}

Test(overlaps, the_end_of_a_region_from_before_the_session_leaves_the_inner_ones_open)
{
    prof_begin("unseen");
    struct recording recording = recording_start();
    prof_begin("inner");
    prof_end_outer(1);
    record_work(1);
    prof_end();
    struct trace *trace = recording_finish(recording);
    ASSERT_EQ(((const prof_region *)trace_event(trace, "work"))->depth, 1);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_EXTRA_END), 1);
}

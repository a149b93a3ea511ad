/* The test has a session and a copy of libprof.a, and the connector has another copy. */
#include "support/check.h"
#include "support/listener.h"
#include "workload.h"

TestSuite(kokkos, .init = workload_start, .fini = workload_finish);

static void mark_inside(void)
{
    prof_mark("inside");
}

static struct trace *finish_balanced(struct recording recording)
{
    struct trace *trace = recording_finish(recording);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_EXTRA_END), 0);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_MISSING_END), 0);
    return trace;
}

Test(kokkos, kernels_nest_in_regions_and_cause_no_fence)
{
    struct recording recording = recording_start();
    prof_begin("own");
    workload_stray_pop();
    workload_kernels(mark_inside);
    workload_fence();
    prof_end();
    struct trace *trace = finish_balanced(recording);

    ASSERT_TEXT(trace_names(trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_REGION))),
                "fill sum prefix solve halo is ready own");
    static const char *const kernels[][2] = {
        {"fill", "for"}, {"sum", "reduce"}, {"prefix", "scan"}};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const prof_region *kernel = trace_event(trace, kernels[i][0]);
        ASSERT_TEXT(kernel->category, "kokkos.kernel");
        ASSERT_EQ(kernel->depth, 2);
        ASSERT_EQ(kernel->arg_count, 1);
        ASSERT_TEXT(kernel->args[0].value.s, kernels[i][1]);
    }
    const prof_region *solve = trace_event(trace, "solve");
    const prof_region *fence = trace_event(trace, "halo is ready");
    ASSERT_TEXT(solve->category, "kokkos");
    ASSERT_TEXT(fence->category, "kokkos.wait");
}

Test(kokkos, allocations_have_label_and_size_and_add_up)
{
    struct recording recording = recording_start();
    workload_allocations();
    struct trace *trace = finish_balanced(recording);

    struct trace *allocations = trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_ALLOCATION));
    ASSERT_EQ(trace_length(allocations), 4);
    const prof_allocation *small = trace_at(allocations, 0);
    const prof_allocation *freed = trace_at(allocations, 3);
    ASSERT_TEXT(small->name, "small (Host)");
    ASSERT_EQ(small->operation, PROF_ALLOCATION_ALLOCATE);
    ASSERT_EQ(small->bytes, 800);
    ASSERT_EQ(freed->operation, PROF_ALLOCATION_FREE);
    ASSERT_EQ(freed->address, small->address);

    struct trace *levels = trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_COUNTER_VALUE));
    static const int expected[] = {800, 8800, 800, 0};
    ASSERT_EQ(trace_length(levels), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const prof_counter_value *level = trace_at(levels, i);
        ASSERT_TEXT(level->name, "kokkos.bytes.Host");
        ASSERT_EQ(level->value, expected[i]);
    }
}

Test(kokkos, a_deep_copy_names_both_ends)
{
    struct recording recording = recording_start();
    workload_deep_copy();
    const prof_region *copy = trace_event(finish_balanced(recording), "deep_copy target <- source");
    ASSERT_TEXT(copy->category, "kokkos.copy");
    ASSERT_EQ(copy->arg_count, 3);
    ASSERT_EQ(copy->args[0].value.u, 800);
    ASSERT_TEXT(copy->args[1].value.s, "Host");
}

Test(kokkos, sections_overlap_and_end_when_destroyed)
{
    struct recording recording = recording_start();
    workload_sections(0);
    workload_sections(100);
    struct trace *ranges =
        trace_of_kinds(finish_balanced(recording), PROF_KIND_BIT(PROF_KIND_RANGE));

    ASSERT_EQ(trace_length(ranges), 106);
    ASSERT_CONTAINS(trace_names(ranges), "first second first first second first other");
    const prof_range_record *first = trace_at(ranges, 0);
    const prof_range_record *second = trace_at(ranges, 1);
    ASSERT_LE(first->start_ns, second->start_ns);
    ASSERT_LE(second->start_ns, first->end_ns);
    ASSERT_TEXT(((const prof_range_record *)trace_event(ranges, "other 99"))->category, "kokkos");
}

Test(kokkos, events_and_metadata_arrive_but_nothing_from_before_the_session)
{
    workload_kernels(mark_inside);
    workload_sections(1);
    workload_deep_copy();
    struct recording recording = recording_start();
    workload_notes();
    struct trace *trace = finish_balanced(recording);

    ASSERT_TEXT(trace_names(trace), "checkpoint");
    ASSERT_TEXT(trace_metadata(trace, "kokkos.mesh"), "512^3");
    cr_assert_not_null(trace_metadata(trace, "kokkos.tools_interface"));
}

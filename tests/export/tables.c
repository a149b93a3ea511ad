/* CSV and folded stacks. */
#include "viewing.h"

#include <math.h>
#include <string.h>

#define FOLDED(...) TEXT_OF("export", "--to", "folded", "-o", "-", __VA_ARGS__)

Test(csv, has_a_row_for_each_record_with_its_fields)
{
    const prof_arg args[] = {{"n", PROF_ARG_INT, {.i = -3}}, {"s", PROF_ARG_STRING, {.s = "a\"b"}}};
    prof_writer *writer = open_part_of("job", 3, PROF_LAYOUT_AUTO);
    put_region_with(
        writer,
        (prof_region){
            {.flags = PROF_RECORD_OPEN}, 10, 25, "solve", "cpu", .args = args, .arg_count = 2});
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 4, .name = "axpy");
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 2, .start_ns = 30, .end_ns = 70, .kernel = 4,
        .grid = {8, 9, 1});
    PUT(writer, prof_copy, PROF_KIND_COPY, 2, .start_ns = 70, .end_ns = 80, .bytes = UINT64_MAX,
        .direction = PROF_COPY_FILL);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 2, .time_ns = 90, .name = "r",
        .value = -0.1);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 2, .time_ns = 91, .name = "r",
        .value = -INFINITY);
    close_part(writer);

    const char *rows = jq(csv_as_json(""), "sort_by(.start_ns)");
    ASSERT_TEXT(
        jq(rows, "map(.kind) | join(\" \")"),
        "node process thread thread kernel region dispatch copy counter_value counter_value");
    ASSERT_TEXT(jq(rows,
                   ".[5] | [.rank, .thread, .flags, .name, .category, .start_ns, .end_ns, "
                   ".duration_ns, (.args | fromjson | .n, .s)] | map(tostring) | join(\" \")"),
                "3 1 open solve cpu 0 15 15 -3 a\"b");
    ASSERT_TEXT(jq(rows,
                   "[(.[6] | .name, .grid_y, .queue, .launch_ns), (.[7] | .direction, .bytes),"
                   " .[8].start_ns, .[8].value, .[9].value] | map(tostring) | join(\" \")"),
                "axpy 9 null null fill 18446744073709551615 80 -0.1 '-inf");
    ASSERT_TEXT(jq(csv_as_json("--thread main --from 5ns"),
                   "map(select(.thread) | \"\\(.kind) \\(.duration_ns)\") | join(\", \")"),
                "thread null, region 10");
}

Test(csv, a_launch_before_the_first_event_is_negative)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 30, .end_ns = 70,
        .launch_ns = 25);
    close_part(writer);
    ASSERT_TEXT(jq(csv_as_json(""), ".[-1] | [.start_ns, .end_ns, .launch_ns] | join(\" \")"),
                "0 40 -5");
}

Test(folded, has_the_self_time_of_each_path)
{
    make_solver_store();
    ASSERT_TEXT(output_of(run_in_shell("\"$0\" export --to folded -o - \"$1\" | LC_ALL=C sort")),
                "main 3000\nmain;solve 4500\nmain;solve;halo 1500\nmain;write 1000\nsolve 3000\n");
    ASSERT_TEXT(FOLDED("--thread", "worker", "--until", "3us"), "solve 1000\n");
}

Test(folded, keeps_other_time_under_roots_of_its_own)
{
    prof_writer *writer = open_part();
    for (uint64_t i = 0; i < 2; i++)
        PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 30 + i, .end_ns = 70 + i,
            .name = "axpy", .region = "step");
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 1, .start_ns = 5, .end_ns = 9, .name = "io");
    put_region(writer, "step", 0, 10, 20);
    close_part(writer);
    ASSERT_TEXT(FOLDED("--rank", "0"), "step 10\n[gpu];step;axpy 80\n[ranges];io 4\n");
}

Test(folded, gives_what_is_too_deep_to_the_deepest_line)
{
    enum {
        DEPTH = 4100
    };
    prof_writer *writer = open_part();
    for (uint32_t depth = DEPTH; depth > 0; depth--)
        put_region(writer, "f", depth - 1, 100, 200);
    close_part(writer);
    struct outcome outcome = PROF("export", "--to", "folded", "-o", "-", the_store());
    ASSERT_EQ(strlen(outcome.out), 4096 * strlen("f;") + strlen("100\n"));
    ASSERT_CONTAINS(outcome.out, "f;f 100\n");
    ASSERT_CONTAINS(outcome.err, "below 4096 levels");
}

Test(summaries, reach_the_formats_that_need_no_times)
{
    prof_session *session = start_session(PROF_SESSION_SUMMARY);
    for (int i = 0; i < 3; i++) {
        prof_begin("outer");
        prof_begin("inner");
        for (uint64_t start = prof_now(); prof_now() - start < 1000;)
            continue;
        prof_end();
        prof_end();
    }
    prof_session_destroy(session);
    ASSERT_CONTAINS(FOLDED("--rank", "0"), "outer;inner ");
    ASSERT_TEXT(
        jq(csv_as_json(""), "map(select(.kind == \"summary\") | .name, .count) | join(\" \")"),
        "outer 3 inner 3");
    ASSERT_CONTAINS(PROF("export", "--to", "chrome", "-o", "-", the_store()).err,
                    "6 events left out");
}

/* The numbers of `prof report`. */
#include "support/command.h"

#include <math.h>
#include <string.h>

Test(report, sums_regions_by_name)
{
    make_solver_store();
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FLAT),
                "solve 3 9000 7500, main 1 10000 3000, halo 2 1500 1500, write 1 1000 1000");
    ASSERT_TEXT(jq(json, ".regions[0] | [.min_ns, .mean_ns, .max_ns, .open, .category]"),
                "[2000,3000,4000,0,\"cpu\"]");
    ASSERT_TEXT(jq(json, "[.complete, .records, .dropped, .run]"), "[true,7,0,\"run-job\"]");
}

Test(report, sums_regions_by_call_path)
{
    make_solver_store();
    const char *json = JSON_OF("report", "--tree");
    ASSERT_TEXT(jq(json, TREE), "0 main 1 10000 3000, 1 solve 2 6000 4500, 2 halo 2 1500 1500, "
                                "1 write 1 1000 1000, 0 solve 1 3000 3000");
    ASSERT_TEXT(jq(json, "[.tree[] | [.id, .parent]]"), "[[1,null],[2,1],[3,2],[4,1],[5,null]]");
    ASSERT_TEXT(jq(json, ".regions"), jq(JSON_OF("report"), ".regions"));
}

Test(report, has_the_fixed_keys_even_without_events)
{
    close_part(open_part());
    ASSERT_TEXT(jq(JSON_OF("report"), "[.regions, .kernels, .functions, .counters, .marks]"),
                "[[],[],[],[],null]");
    ASSERT_CONTAINS(TEXT_OF("report"), "holds no events");
}

Test(report, counts_the_time_of_a_recursive_region_once)
{
    prof_writer *writer = open_part();
    put_region(writer, "fib", 3, 30, 40);
    put_region(writer, "step", 2, 25, 50);
    put_region(writer, "fib", 1, 20, 60);
    put_region(writer, "fib", 0, 0, 100);
    put_region(writer, "fib", 0, 200, 210);
    close_part(writer);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FLAT), "fib 4 110 95, step 1 25 15");
    ASSERT_TEXT(jq(json, ".regions[0].mean_ns"), "40");
}

Test(report, joins_the_sites_and_parts_of_one_name)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        /* Each part numbers its sites in another order. */
        put_region(writer, rank == 1 ? "b" : "a", 0, 0, 10);
        put_region(writer, rank == 1 ? "a" : "b", 0, 10, 30);
        put_region_with(
            writer,
            (prof_region){
                .name = "a", .category = "other", .file = "a.c", .start_ns = 30, .end_ns = 130});
        close_part(writer);
    }
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FLAT), "a 6 340 340, b 3 50 50");
    ASSERT_TEXT(jq(json, ".regions[0].category"), "null");
}

Test(report, shows_open_regions_as_such)
{
    prof_writer *writer = open_part();
    put_region(writer, "wait", 1, 10, 20);
    put_region_with(writer,
                    (prof_region){.header.flags = PROF_RECORD_OPEN, .name = "main", .end_ns = 50});
    close_part(writer);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FLAT), "main 1 50 40, wait 1 10 10");
    ASSERT_TEXT(jq(json, "[.regions[].open]"), "[1,0]");
    ASSERT_CONTAINS(TEXT_OF("report"), "  open\n");
}

Test(report, gives_no_orphan_to_a_region_that_began_later)
{
    prof_writer *writer = open_part();
    put_region(writer, "orphan", 2, 10, 20);
    put_region(writer, "child", 2, 40, 45);
    put_region(writer, "parent", 1, 30, 50);
    put_region(writer, "main", 0, 0, 100);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), TREE),
                "0 main 1 100 70, 1 parent 1 20 15, 2 child 1 5 5, 1 orphan 1 10 10");
}

Test(report, keeps_the_regions_around_a_drop_apart)
{
    prof_writer *writer = open_part();
    for (uint64_t i = 0; i < 3000; i++)
        put_region(writer, "before", 1, 10 * i, 10 * i + 1);
    ASSERT_OK(prof_writer_flush(writer));
    put_loss(writer, 1, PROF_LOSS_FULL, 1);
    ASSERT_OK(prof_writer_flush(writer));
    for (uint64_t i = 3000; i < 6000; i++)
        put_region(writer, "after", 1, 10 * i, 10 * i + 2);
    put_region(writer, "parent", 0, 30000, 60000);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), TREE),
                "0 parent 1 30000 24000, 1 after 3000 6000 6000, 0 before 3000 3000 3000");
}

Test(report, stops_at_the_ends_of_the_number_range)
{
    prof_writer *writer = open_part();
    put_region(writer, "overlapping", 1, 0, UINT64_MAX);
    put_region(writer, "overlapping", 1, 0, UINT64_MAX);
    put_region(writer, "outer", 0, 0, UINT64_MAX);
    close_part(writer);
    const char *csv = TEXT_OF("report", "--format", "csv");
    ASSERT_CONTAINS(csv, "regions,overlapping,2,18446744073709551615,18446744073709551615,");
    ASSERT_CONTAINS(csv, "regions,outer,1,18446744073709551615,0,");
}

static void put_gpu_work(prof_writer *writer)
{
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 7, .name = "replaced");
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 7, .name = "axpy");
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .kernel = 7, .start_ns = 10, .end_ns = 40);
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 2, .name = "axpy", .start_ns = 50, .end_ns = 70);
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = "dot", .start_ns = 70, .end_ns = 170);
    for (uint64_t i = 1; i <= 2; i++) {
        PUT(writer, prof_copy, PROF_KIND_COPY, 1, .direction = PROF_COPY_HOST_TO_DEVICE,
            .bytes = 1024 * i, .end_ns = 5);
        PUT(writer, prof_allocation, PROF_KIND_ALLOCATION, 1, .operation = (uint32_t)i,
            .name = "grid", .bytes = 4096, .end_ns = i);
    }
}

Test(report, sums_gpu_work)
{
    prof_writer *writer = open_part();
    put_gpu_work(writer);
    close_part(writer);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, "[.kernels[] | [.name, .calls, .total_ns]]"),
                "[[\"dot\",1,100],[\"axpy\",2,50]]");
    ASSERT_TEXT(jq(json, "[.copies[], .allocations[] | [.name, .calls, .bytes, .total_ns]]"),
                "[[\"host to device\",2,3072,10],[\"free\",1,4096,2],[\"grid\",1,4096,1]]");
    ASSERT_CONTAINS(TEXT_OF("report"), "3.00 KiB");
}

Test(report, sums_counters_marks_and_ranges)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 3, .name = "power", .unit = "W");
    const double watts[] = {250.5, NAN, -10, 59.5};
    for (size_t i = 0; i < COUNT_OF(watts); i++)
        PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .counter = 3, .time_ns = i,
            .value = watts[i]);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "ratio", .value = INFINITY);
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = "tick", .time_ns = 5);
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 2, .name = "tick", .time_ns = 6);
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 2, .name = "request", .id = 1,
        .start_thread = 1, .start_ns = 3, .end_ns = 30);
    close_part(writer);

    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, "[.counters[] | [.name, .samples, .min, .mean, .max, .last, .unit]]"),
                "[[\"power\",4,-10,100,250.5,59.5,\"W\"],[\"ratio\",1,null,null,null,null,null]]");
    ASSERT_TEXT(jq(json, "[.marks[], .ranges[] | [.name, .calls, .total_ns]]"),
                "[[\"tick\",2,null],[\"request\",1,27]]");
}

Test(report, reads_summaries_like_events)
{
    static const uint64_t histogram[] = {10, 6, 20, 3, 50, 1};
    prof_writer *writer = open_part();
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_REGION, .name = "main",
        .path = 1, .count = 1, .total_ns = 500, .min_ns = 500, .max_ns = 500);
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_REGION, .name = "step",
        .path = 2, .parent_path = 1, .count = 10, .total_ns = 170, .min_ns = 10, .max_ns = 50,
        .histogram = histogram, .histogram_length = COUNT_OF(histogram));
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_COUNTER_VALUE,
        .name = "load", .count = 4, .value_sum = 10, .value_min = 1, .value_max = 4);
    close_part(writer);

    const char *json = JSON_OF("report", "--tree");
    ASSERT_TEXT(jq(json, TREE), "0 main 1 500 330, 1 step 10 170 170");
    ASSERT_TEXT(jq(json, ".tree[1] | [.p50_ns, .p90_ns, .p99_ns]"), "[10,20,50]");
    ASSERT_TEXT(jq(json, ".counters[0] | [.samples, .mean]"), "[4,2.5]");
    ASSERT_CONTAINS(TEXT_OF("report", "--thread", "1"), "15 events left out");
}

Test(report, says_what_was_lost)
{
    prof_writer *writer = open_part();
    put_solver(writer);
    put_loss(writer, 1, PROF_LOSS_FULL, 1500);
    put_loss(writer, 2, PROF_LOSS_EXTRA_END, 2);
    close_part(writer);

    const char *text = TEXT_OF("report");
    ASSERT_CONTAINS(text, "Warning: 1,500 events dropped, because a buffer was full.");
    ASSERT_CONTAINS(text, "2 unmatched ends");
    struct outcome csv = PROF("report", "--format", "csv", the_store());
    ASSERT_CONTAINS(csv.err, "1,500 events dropped");
    cr_assert_null(strstr(csv.out, "events dropped"));
    ASSERT_TEXT(jq(JSON_OF("report"), ".dropped"), "1500");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "2"), ".dropped"), "0");
}

#define DROPS                                                                                      \
    "[.findings[] | select(.kind == \"dropped_records\") | .message, .remedy // empty] | join(\" " \
    "\")"

Test(report, gives_the_reasons_that_losses_have)
{
    for (int part = 0; part < 2; part++) {
        prof_writer *writer = open_part_of("job", part, PROF_LAYOUT_AUTO);
        put_region(writer, "step", 0, 0, 10);
        PUT(writer, prof_loss, PROF_KIND_LOSS, 0, .count = 2, .cause = PROF_LOSS_FULL,
            .detail = "the ring overflowed; enlarge it");
        PUT(writer, prof_loss, PROF_KIND_LOSS, 0, .count = 3, .cause = PROF_LOSS_INVALID,
            .detail = "bad packet");
        /* As release 0.1.0 stored invalid samples. */
        PUT(writer, prof_loss, PROF_KIND_LOSS, 0, .count = 4, .cause = PROF_LOSS_DAMAGED,
            .lost_kind = PROF_KIND_PC_SAMPLE);
        close_part(writer);
    }
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, DROPS),
                "4 events dropped: the ring overflowed. Enlarge it. "
                "6 events dropped: bad packet. "
                "8 events dropped, because what a device or source gave was unusable.");
    ASSERT_TEXT(jq(JSON_OF("check"), ".damaged"), "false");
}

Test(report, counts_the_losses_of_too_many_reasons)
{
    prof_writer *writer = open_part();
    put_solver(writer);
    for (int i = 0; i < 20; i++)
        PUT(writer, prof_loss, PROF_KIND_LOSS, 0, .count = 1, .cause = PROF_LOSS_LIMIT,
            .detail = scratch_text("reason %d", 9 - i % 10));
    close_part(writer);
    ASSERT_CONTAINS(jq(JSON_OF("report"), DROPS),
                    "2 events dropped: reason 7. 4 events dropped, because a limit was passed.");
}

Test(report, takes_the_newest_run_and_says_so)
{
    const char *const runs[] = {"first", "second"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        prof_writer *writer = open_part_of(runs[i], -1, PROF_LAYOUT_AUTO);
        put_region(writer, runs[i], 0, 0, 10);
        close_part(writer);
    }
    struct outcome newest = PROF("report", "--format", "json", the_store());
    ASSERT_TEXT(jq(newest.out, FLAT), "second 1 10 10");
    ASSERT_CONTAINS(newest.err, "newest of 2 runs");
    ASSERT_TEXT(jq(JSON_OF("report", "--run", "first"), FLAT), "first 1 10 10");
    ASSERT_TEXT(jq(JSON_OF("report", "--run", "1"), FLAT), "first 1 10 10");

    struct outcome missing = PROF("report", "--run", "third", the_store());
    assert_exit_status(missing, 1);
    ASSERT_CONTAINS(missing.err, "third");
}

/* What Perfetto and Chrome traces show of each kind of record. */
#include "support/random.h"
#include "viewing.h"

#include <math.h>
#include <prof/gpu.h>

#define SLICES SHAPES(".type == \"slice\"", ".row, .depth, .name, .start, .stop")

Test(timelines, regions_nest_on_their_threads)
{
    make_solver_store();
    assert_both_show("", SLICES,
                     "main 0 main 1000 11000, main 1 solve 2000 6000, main 2 halo 3000 4000, "
                     "worker 0 solve 3000 6000, main 1 solve 7000 9000, main 2 halo 8000 8500, "
                     "main 1 write 9000 10000");
    assert_both_show("", SHAPES(".start == 3000", ".pid, .tid, .category"),
                     "101 101 mpi, 101 102 cpu");
}

Test(timelines, a_window_cuts_regions_and_keeps_them_nested)
{
    make_solver_store();
    assert_both_show("--from 2500ns --until 6500ns", SLICES,
                     "main 0 main 3500 7500, main 1 solve 3500 6000, main 2 halo 3500 4000, "
                     "worker 0 solve 3500 6000, main 1 solve 7000 7500");
    assert_both_show("--thread WORKER", SLICES, "worker 0 solve 3000 6000");
    assert_both_show("--category mpi,io", SLICES,
                     "main 0 halo 3000 4000, main 0 halo 8000 8500, main 0 write 9000 10000");
}

Test(timelines, count_time_as_the_window_does)
{
    make_solver_store();
    const char *const window = "--thread worker --from 2500ns --until 4us";
    const char *const line = "\"$0\" export %s --to %s -o - \"$1\" | %s";
    ASSERT_TEXT(
        output_of(run_in_shell(scratch_text(
            line, window, "chrome", "jq -c '.traceEvents[] | select(.dur) | [.ts, .dur]'"))),
        "[2.5,1.5]\n");
    ASSERT_TEXT(jq(csv_as_json(window), ".[-1] | [.start_ns, .end_ns] | join(\" \")"), "2500 4000");
    assert_both_show(window, SLICES, "worker 0 solve 3500 5000");
    ASSERT_CONTAINS(
        output_of(run_in_shell(scratch_text(line, window, "perfetto", "protoc --decode_raw"))),
        "\n  8: 2500\n");
}

Test(timelines, ranks_with_equal_ids_stay_apart)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_region(writer, "step", 0, 100 + (uint64_t)rank, 200);
        put_region_with(writer, (prof_region){{.thread = 2}, 300, 400, .name = "help"});
        close_part(writer);
    }
    assert_both_show("", "[.shapes | ([.[].pid], [.[].tid]) | unique | length]", "[3,6]");
    assert_both_show("--rank 1-2", SHAPES(".name == \"step\"", ".process, .pid == .tid, .start"),
                     "rank 1 true 101, rank 2 true 102");
}

/* With a coarse clock, most begins and ends fall together. */
Test(timelines, any_nesting_survives_equal_times)
{
    enum {
        COUNT = 300
    };
    struct rng rng = {8};
    prof_writer *writer = open_part();
    prof_region open[COUNT];
    const char *expected = "";
    uint32_t depth = 0;
    uint64_t now = 1000;
    for (int begun = 0; begun < COUNT || depth; now += rng_one_in(&rng, 3)) {
        if (begun < COUNT && (!depth || rng_one_in(&rng, 2))) {
            open[depth] =
                (prof_region){.start_ns = now, .name = scratch_text("r%d", begun), .depth = depth};
            expected = scratch_text("%s%sr%d %u", expected, begun ? ", " : "", begun, depth);
            begun++;
            depth++;
        } else {
            open[--depth].end_ns = now;
            put_region_with(writer, open[depth]);
        }
    }
    close_part(writer);
    ASSERT_TEXT(jq(view("perfetto", ""), SHAPES("true", ".name, .depth")), expected);
    ASSERT_TEXT(jq(view("chrome", ""), "[.shapes[].track] | [length, (unique | length)]"),
                "[300,1]");
}

Test(timelines, arguments_keep_their_types_and_repeated_keys)
{
    const prof_arg args[] = {
        {"n", PROF_ARG_INT, {.i = -3}},
        {"n", PROF_ARG_UINT, {.u = 7}},
        {"residual", PROF_ARG_DOUBLE, {.d = 0.1}},
        {"worst", PROF_ARG_DOUBLE, {.d = -INFINITY}},
        {"mesh", PROF_ARG_STRING, {.s = "fine"}},
    };
    prof_writer *writer = open_part();
    put_region_with(writer, (prof_region){{.flags = PROF_RECORD_OPEN},
                                          10,
                                          20,
                                          "solve",
                                          .file = "cg.c",
                                          .line = 12,
                                          .correlation = 9,
                                          .args = args,
                                          .arg_count = COUNT_OF(args)});
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 2, .time_ns = 15, .name = "saved", .args = args,
        .arg_count = 1);
    close_part(writer);
    assert_both_show("", SHAPES("true", ".type, .row, .name, .source, .args"),
                     "slice main solve cg.c:12 {\"n\":-3,\"n#2\":7,\"residual\":0.1,"
                     "\"worst\":\"-inf\",\"mesh\":\"fine\",\"correlation\":9,\"open\":1}, "
                     "instant worker saved null {\"n\":-3}");
}

Test(timelines, what_overlaps_gets_lanes_of_its_own)
{
    prof_writer *writer = open_part();
    static const uint64_t spans[][2] = {{20, 30}, {10, 40}, {25, 50}, {35, 60}, {45, 70}};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        PUT(writer, prof_range_record, PROF_KIND_RANGE, 1, .start_ns = spans[i][0],
            .end_ns = spans[i][1], .name = "io", .id = i + 1);
    put_region(writer, "first", 0, 100, 300);
    put_region(writer, "crossing", 0, 200, 400);
    close_part(writer);
    assert_both_show("", SHAPES(".name == \"io\"", ".depth, .start, .stop"),
                     "0 10 40, 0 20 30, 0 25 50, 0 35 60, 0 45 70");
    assert_both_show("", SHAPES(".start > 40", ".row, .depth, .name, .start, .stop"),
                     "main 101 ranges 0 io 45 70, main 0 first 100 300, main 0 crossing 200 400");
    assert_both_show("", "[.shapes[].track] | unique | length", "5");
}

static void make_gpu_store(void)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 1, .type = PROF_AGENT_GPU, .index = 2,
        .name = "MI250");
    PUT(writer, prof_queue_info, PROF_KIND_QUEUE, 0, .id = 1, .process = 1);
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 1, .name = "axpy");
    const prof_dispatch dispatch = {{sizeof dispatch, PROF_KIND_DISPATCH, 0, 1, 1},
                                    500,
                                    900,
                                    .kernel = 1,
                                    .queue = 1,
                                    .grid = {64, 1, 1},
                                    .launch_ns = 160};
    ASSERT_OK(prof_writer_put(writer, &dispatch.header));
    /* Its device's clock is behind. */
    const prof_copy copy = {{sizeof copy, PROF_KIND_COPY, 0, 2, 1},
                            950,
                            990,
                            .bytes = 4096,
                            .direction = PROF_COPY_DEVICE_TO_HOST,
                            .launch_ns = 955};
    ASSERT_OK(prof_writer_put(writer, &copy.header));
    const prof_pc_sample sample = {{sizeof sample, PROF_KIND_PC_SAMPLE, 0, 0, 1},
                                   600,
                                   "axpy",
                                   .count = 3,
                                   .stall_reason = "memory"};
    ASSERT_OK(prof_writer_put(writer, &sample.header));
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .start_ns = 150, .end_ns = 180,
        .name = "launch_kernel");
    put_region(writer, "step", 0, 100, 200);
    close_part(writer);
}

Test(timelines, gpu_work_has_rows_and_arrows_from_its_launch)
{
    make_gpu_store();
    assert_both_show("", SHAPES(".name != \"launch\"", ".row, .depth, .name, .start, .stop"),
                     "main 0 step 100 200, main 1 launch_kernel 150 180, "
                     "GPU 2 queue 1 0 axpy 500 900, GPU 2 samples null memory 600 null, "
                     "GPU 2 copies 0 device to host 950 990");
    assert_both_show("", ARROWS(".row, .start"),
                     "main 160 > GPU 2 queue 1 500, worker 950 > GPU 2 copies 950");
    assert_both_show("", "[.metadata[], (.shapes[].args | .grid_x, .count, .bytes | values)]",
                     "[\"MI250\",64,3,4096]");
    assert_both_show("--from 600ns --until 700ns", SHAPES("true", ".name, .start, .arrives"),
                     "axpy 700 null");
}

Test(timelines, counters_losses_and_metadata_are_there)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = "mesh", .value = "coarse");
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = "mesh", .value = "fine");
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "power", .unit = "W");
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 0, .time_ns = 10, .counter = 1,
        .value = 312.5);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .time_ns = 20, .name = "residual",
        .value = 1e-300);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .time_ns = 30, .name = "residual",
        .value = NAN);
    PUT(writer, prof_loss, PROF_KIND_LOSS, 2, .time_ns = 40, .count = 5, .cause = PROF_LOSS_FULL);
    close_part(writer);
    assert_both_show("", SHAPES(".start < 30", ".type, .row, .value"),
                     "counter power 312.5, counter residual 1e-300");
    assert_both_show("", SHAPES(".start == 40", ".row, .name, .args"),
                     "worker events dropped {\"count\":5,\"cause\":\"full\"}");
    assert_both_show("", ".metadata", "{\"mesh\":\"fine\"}");
    ASSERT_TEXT(jq(view("perfetto", ""), SHAPES(".type == \"counter\"", ".unit, .value")),
                "W 312.5, null 1e-300, null nan");

    struct outcome outcome = PROF("export", "--to", "chrome", "-o", "-", the_store());
    ASSERT_CONTAINS(outcome.err, "NaN or infinite are left out");
    ASSERT_CONTAINS(outcome.err, "5 events dropped");
}

Test(timelines, a_run_without_events_is_still_a_trace)
{
    close_part(open_part());
    assert_both_show("", ".shapes", "[]");
    ASSERT_CONTAINS(PROF("export", "--to", "chrome", "-o", "-", the_store()).err, "no events");
}

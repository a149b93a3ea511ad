/* GPU time under the regions that launched it. */
#include "support/command.h"

#include <string.h>

#define GPU_FLAT \
    "[.regions[] | \"\\(.name) \\(.gpu_total_ns) \\(.gpu_self_ns)\"] | sort | join(\", \")"
#define GPU_TREE                                                                            \
    "[.tree[] | \"\\(.depth) \\(.name) \\(.calls) \\(.gpu_total_ns) \\(.gpu_self_ns)\"] | " \
    "join(\", \")"

/* The GPU gets to its work only after all regions have ended. */
enum {
    GPU_START_NS = 20000
};

static void launch(prof_writer *writer, uint32_t thread, const char *region, uint64_t launch_ns,
                   const char *kernel, uint64_t gpu_ns)
{
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, thread, .name = kernel, .region = region,
        .launch_ns = launch_ns, .start_ns = GPU_START_NS, .end_ns = GPU_START_NS + gpu_ns);
}

/* Each piece of work has a bit of its own, so a sum shows what went into it. */
static void put_solver_with_gpu(prof_writer *writer)
{
    launch(writer, 1, "halo", 8100, "pack", 1);
    launch(writer, 2, "solve", 3500, "axpy", 2);
    put_solver(writer);
    launch(writer, 1, "solve", 7500, "axpy", 4);
    launch(writer, 1, "solve", 2500, "dot", 8);
    launch(writer, 1, "main", 1500, "axpy", 16);
    launch(writer, 1, NULL, 12000, "axpy", 32);
    PUT(writer, prof_copy, PROF_KIND_COPY, 1, .direction = PROF_COPY_DEVICE_TO_HOST, .bytes = 4096,
        .region = "halo", .launch_ns = 3500, .start_ns = GPU_START_NS, .end_ns = GPU_START_NS + 64);
}

static void make_gpu_store(void)
{
    prof_writer *writer = open_part();
    put_solver_with_gpu(writer);
    close_part(writer);
}

Test(gpu_time, goes_to_the_call_path_that_launched_it)
{
    make_gpu_store();
    const char *json = JSON_OF("report", "--tree");
    ASSERT_TEXT(jq(json, GPU_TREE),
                "0 main 1 93 16, 1 solve 2 77 12, 2 halo 2 65 65, 1 write 1 0 0, 0 solve 1 2 2");
    ASSERT_TEXT(jq(json, GPU_FLAT), "halo 65 65, main 93 16, solve 79 14, write 0 0");
    ASSERT_TEXT(jq(json, FLAT),
                "solve 3 9000 7500, main 1 10000 3000, halo 2 1500 1500, write 1 1000 1000");
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "gpu"), "[.regions[].name] | join(\" \")"),
                "main solve halo write");
}

Test(gpu_time, is_listed_by_kernel_and_region)
{
    make_gpu_store();
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, ROWS("region_kernels", ".name, .region, .calls, .total_ns")),
                "axpy main 1 16, dot solve 1 8, axpy solve 2 6, pack halo 1 1");
    ASSERT_TEXT(jq(json, ROWS("region_copies", ".name, .region, .bytes, .total_ns")),
                "device to host halo 4096 64");
    ASSERT_TEXT(jq(json, ROWS("kernels", ".name, .calls, .total_ns")),
                "axpy 4 54, dot 1 8, pack 1 1");

    const char *text = TEXT_OF("report");
    ASSERT_CONTAINS(text, "  93 ns     16 ns  ");
    ASSERT_CONTAINS(text, "\naxpy    solve          2   6 ns  ");
    ASSERT_TEXT(csv_row(TEXT_OF("report", "--format", "csv"), "region_copies"),
                "name=device to host calls=1 total_ns=64 mean_ns=64 min_ns=64 p50_ns=64 p90_ns=64 "
                "p99_ns=64 max_ns=64 region=halo bytes=4096");
}

Test(gpu_time, is_unknown_and_not_zero_without_gpu_records)
{
    make_solver_store();
    ASSERT_TEXT(jq(JSON_OF("report"), ".regions[0] | [.gpu_total_ns, .gpu_self_ns]"),
                "[null,null]");
    cr_assert_null(strstr(TEXT_OF("report"), "gpu-self"));
}

Test(gpu_time, follows_the_filters)
{
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_solver_with_gpu(writer);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report", "--tree", "--thread", "worker"), GPU_TREE), "0 solve 2 4 4");
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "1"), GPU_FLAT),
                "halo 65 65, main 93 16, solve 79 14, write 0 0");
    /* The first event is at 1000. Only two pieces of work last into this window. */
    ASSERT_TEXT(jq(JSON_OF("report", "--tree", "--rank", "0", "--from", "19010ns"), GPU_TREE),
                "0 main 0 60 6, 1 solve 0 54 0, 2 halo 0 54 54");
}

Test(gpu_time, counts_once_under_a_recursive_region)
{
    prof_writer *writer = open_part();
    put_region(writer, "refine", 2, 30, 40);
    put_region(writer, "step", 1, 20, 50);
    put_region(writer, "refine", 0, 10, 60);
    launch(writer, 1, "refine", 15, "k", 1);
    launch(writer, 1, "refine", 35, "k", 2);
    launch(writer, 1, "refine", 55, "k", 4);
    close_part(writer);
    const char *json = JSON_OF("report", "--tree");
    ASSERT_TEXT(jq(json, GPU_TREE), "0 refine 1 7 5, 1 step 1 2 0, 2 refine 1 2 2");
    ASSERT_TEXT(jq(json, GPU_FLAT), "refine 7 7, step 2 0");
}

Test(gpu_time, goes_by_name_where_regions_touch)
{
    prof_writer *writer = open_part();
    put_region(writer, "first", 1, 10, 20);
    put_region(writer, "second", 1, 20, 25);
    put_region(writer, "main", 0, 10, 30);
    launch(writer, 1, "first", 20, "k", 1);
    launch(writer, 1, "second", 20, "k", 2);
    launch(writer, 1, "main", 20, "k", 4);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), GPU_TREE),
                "0 main 1 7 4, 1 first 1 1 1, 1 second 1 2 2");
}

Test(gpu_time, keeps_the_name_of_a_region_that_was_dropped)
{
    prof_writer *writer = open_part();
    put_loss(writer, 1, PROF_LOSS_FULL, 1);
    put_region(writer, "main", 0, 10, 60);
    launch(writer, 1, "dropped", 30, "k", 5);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), GPU_TREE), "0 main 1 0 0, 0 dropped 0 5 5");
}

/* More launches than are held at once, each of which comes some regions late. */
Test(gpu_time, is_exact_for_600000_launches)
{
    enum {
        STEPS = 600000,
        LAG = 100
    };
    prof_writer *writer = open_part();
    for (uint64_t i = 0; i < STEPS + LAG; i++) {
        if (i < STEPS) {
            put_region(writer, "launch", 2, 10 * i + 2, 10 * i + 4);
            put_region(writer, i % 3 ? "odd" : "even", 1, 10 * i + 1, 10 * i + 5);
        }
        if (i >= LAG)
            launch(writer, 1, "launch", 10 * (i - LAG) + 3, "k", 7);
    }
    put_region(writer, "main", 0, 0, 10 * STEPS);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), GPU_TREE),
                "0 main 1 4200000 0, 1 odd 400000 2800000 0, 2 launch 400000 2800000 2800000, "
                "1 even 200000 1400000 0, 2 launch 200000 1400000 1400000");
}

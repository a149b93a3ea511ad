/* CPU samples in the report. Their frames are places in this program, which has debug information.
 */
#include "support/command.h"

#include <dlfcn.h>
#include <link.h>
#include <prof/sampling.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS ROWS("functions", ".name, .self_samples, .total_samples")

struct place {
    uint64_t frame;
    unsigned line;
};

static struct place in_driver, in_solve, later_in_solve, in_dot;

static int note_load_address(struct dl_phdr_info *program, size_t size, void *address)
{
    (void)size;
    *(uint64_t *)address = program->dlpi_addr;
    return 1;
}

__attribute__((noinline)) static void note_place(struct place *place, unsigned line)
{
    uint64_t load_address = 0;
    dl_iterate_phdr(note_load_address, &load_address);
    uint64_t call = (uintptr_t)__builtin_return_address(0) - 1;
    *place = (struct place){PROF_MAKE_FRAME(1, call - load_address), line};
}

/* The empty statement keeps the call from becoming a jump. */
#define NOTE(place)                     \
    do {                                \
        note_place(&(place), __LINE__); \
        __asm__ volatile("");           \
    } while (0)

__attribute__((always_inline)) static inline void dot(void)
{
    NOTE(in_dot);
}

__attribute__((noinline)) static void solve(void)
{
    NOTE(in_solve);
    dot();
    NOTE(later_in_solve);
}

__attribute__((noinline)) static void driver(void)
{
    solve();
    NOTE(in_driver);
}

static void put_samples(prof_writer *writer, uint32_t thread, const char *region, unsigned count,
                        const uint64_t *frames, size_t frame_count)
{
    for (unsigned i = 0; i < count; i++)
        PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, thread, .time_ns = 100 * thread,
            .name = "test_cli", .period_ns = 1000, .region = region, .frames = frames,
            .frame_count = frame_count);
}

static void make_sampled_part(int rank)
{
    if (!PROF_HAVE_ELFUTILS || !dlopen("libdw.so.1", RTLD_LAZY))
        cr_skip_test("elfutils is switched off or not installed");
    driver();
    char *program = realpath("/proc/self/exe", NULL);
    prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1, .path = program,
        .build_id = OWN_BUILD_ID);
    free(program);

    const uint64_t plain[] = {in_solve.frame, in_driver.frame};
    const uint64_t inlined[] = {in_dot.frame, in_driver.frame};
    const uint64_t recursive[] = {later_in_solve.frame, in_solve.frame, in_driver.frame};
    put_samples(writer, 1, "setup", 1, plain, COUNT_OF(plain));
    put_samples(writer, 1, "step", 6, inlined, COUNT_OF(inlined));
    put_samples(writer, 2, "step", 2, recursive, COUNT_OF(recursive));
    put_samples(writer, 2, NULL, 1, &in_driver.frame, 1);
    close_part(writer);
}

Test(functions, have_self_and_total_samples)
{
    make_sampled_part(0);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, FUNCTIONS), "dot 6 6, solve 3 9, driver 1 10");
    ASSERT_TEXT(jq(json, ROWS("functions", ".self_share, .total_share, .self_ns, .total_ns")),
                "0.6 0.6 6000 6000, 0.3 0.9 3000 9000, 0.1 1 1000 10000");
    ASSERT_TEXT(jq(json, ROWS("functions", ".inlined, .inlined_samples, .module")),
                "true 0 test_cli, false 6 test_cli, false 0 test_cli");
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "total", "--top", "1"), FUNCTIONS), "driver 1 10");
    ASSERT_CONTAINS(TEXT_OF("report"),
                    "\ndot          6   60.0      6    60.0      yes  test_cli  functions.c  ");
    ASSERT_CONTAINS(csv_row(TEXT_OF("report", "--format", "csv"), "functions"),
                    "self_samples=6 self_share=0.6 total_samples=6 total_share=0.6 inlined=true");
}

Test(functions, have_source_lines)
{
    make_sampled_part(0);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, ROWS("source_lines", ".name, .line, .self_samples")),
                scratch_text("dot %u 6, solve %u 2, driver %u 1, solve %u 1", in_dot.line,
                             later_in_solve.line, in_driver.line, in_solve.line));
    ASSERT_TEXT(jq(json, "[.functions[].line]"),
                scratch_text("[%u,%u,%u]", in_dot.line, later_in_solve.line, in_driver.line));
    ASSERT_CONTAINS(jq(json, ".functions[0].file"), "cli/functions.c");
}

Test(functions, are_listed_within_each_region)
{
    make_sampled_part(0);
    ASSERT_TEXT(jq(JSON_OF("report"), ROWS("region_functions", ".region, .name, .self_samples, "
                                                               ".self_share, .total_samples")),
                "step dot 6 0.75 6, step solve 2 0.25 8, setup solve 1 1 1, step driver 0 0 8, "
                "setup driver 0 0 1");
}

Test(functions, are_joined_over_ranks_and_filtered)
{
    make_sampled_part(0);
    make_sampled_part(1);
    ASSERT_TEXT(jq(JSON_OF("report"), FUNCTIONS), "dot 12 12, solve 6 18, driver 2 20");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "worker"), FUNCTIONS), "solve 4 4, driver 2 6");
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "1", "--to", "50ns"), FUNCTIONS),
                "dot 6 6, solve 1 7, driver 0 7");
}

Test(functions, of_a_missing_module_go_by_its_name_in_each_part)
{
    const uint64_t frames[] = {PROF_MAKE_FRAME(1, 0x1000), PROF_MAKE_FRAME(0, 0x2000)};
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1,
            .path = scratch_path(rank ? "libgone.so" : "liblost.so"), .build_id = "0123456789");
        PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, 1, .name = "lib", .frames = frames,
            .frame_count = COUNT_OF(frames), .truncated = (uint32_t)rank);
        close_part(writer);
    }
    struct outcome outcome = PROF("report", "--format", "json", the_store());
    ASSERT_TEXT(jq(output_of(outcome), FUNCTIONS),
                "[libgone.so] 1 1, [liblost.so] 1 1, [unknown] 0 2");
    ASSERT_CONTAINS(outcome.err, "callers are missing in 1 of 2 CPU samples");
    ASSERT_LE(2, count_of_text(outcome.err, "note: "));
}

/* Sampling at 1 kHz beside perf record, both with DWARF stacks and their default stack sizes. */
#include "support/check.h"
#include "support/clock.h"
#include "support/options.h"
#include "support/process.h"
#include "support/readback.h"
#include "support/rounds.h"
#include "support/targets.h"

#include <prof/sampling.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    SORTS = 1500,
    NUMBERS = 8192
};

static int compare(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Prints its own time, which leaves out the profiler's start and end. */
static int work(uint64_t sorts)
{
    static uint32_t numbers[NUMBERS];
    uint32_t state = 1;
    uint64_t start_ns = bench_wall_ns();
    for (uint64_t sort = 0; sort < sorts; sort++) {
        for (size_t i = 0; i < NUMBERS; i++)
            numbers[i] = state = state * 1664525 + 1013904223;
        qsort(numbers, NUMBERS, sizeof *numbers, compare);
    }
    printf("%" PRIu64 "\n", bench_wall_ns() - start_ns);
    return 0;
}

static double children_cpu_ns(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

static bench_sample run_under(const char *const *profiler)
{
    bench_path program = bench_own_program();
    char sorts[24];
    snprintf(sorts, sizeof sorts, "%" PRIu64, bench_scaled(SORTS));
    const char *words[24] = {0};
    size_t count = 0;
    for (; profiler[count]; count++)
        words[count] = profiler[count];
    words[count++] = program.text;
    words[count++] = "--work";
    words[count] = sorts;
    double cpu_before = children_cpu_ns();
    char *output = bench_process_output(words);
    bench_sample sample = {strtod(output, NULL), children_cpu_ns() - cpu_before,
                           (double)bench_bytes_under(bench_scratch())};
    free(output);
    return sample;
}

static bench_sample run_alone(const bench_case *self)
{
    (void)self;
    return run_under((const char *const[]){NULL});
}

static bench_sample run_perf(const bench_case *self)
{
    (void)self;
    bench_path data = bench_path_join(bench_scratch(), "perf.data");
    return run_under((const char *const[]){"perf", "record", "-q", "-N", "-e", "task-clock", "-c",
                                           "1000000", "--call-graph", "dwarf", "-o", data.text,
                                           "--", NULL});
}

struct stacks {
    uint64_t all;
    uint64_t whole;
};

static void count_stack(const prof_record *record, void *context)
{
    struct stacks *stacks = context;
    if (record->kind != PROF_KIND_CPU_SAMPLE)
        return;
    stacks->all++;
    stacks->whole += !((const prof_cpu_sample *)record)->truncated;
}

static bench_sample run_prof(const bench_case *self)
{
    (void)self;
    bench_path store = bench_path_join(bench_scratch(), "run.prof");
    bench_sample sample = run_under((const char *const[]){PROF_COMMAND, "run", "-o", store.text,
                                                          "--cpu-sample", "1000", "--", NULL});
    struct stacks stacks = {0};
    bench_store_visit(store.text, 0, count_stack, &stacks);
    if (!stacks.all || stacks.whole * 100 < stacks.all * 95)
        bench_fail("only %" PRIu64 " of %" PRIu64 " stacks are whole", stacks.whole, stacks.all);
    return sample;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--work") == 0)
        return work(strtoull(argv[2], NULL, 10));
    bench_start(argc, argv, "Call stacks at 1 kHz of qsort() without frame pointers", 7);
    bench_case cases[] = {
        {.name = "alone", .run = run_alone, .is_reference = true},
        {.name = "perf record --call-graph dwarf",
         .run = run_perf,
         .skipped = bench_program_exists("perf") ? NULL : "perf is not installed"},
        {.name = "prof run --cpu-sample 1000", .run = run_prof},
    };
    bench_run_rounds(cases, BENCH_LENGTH(cases));

    bench_table table =
        bench_table_create("Case|Time of the work / alone|All CPU time / alone|KiB");
    for (size_t i = 1; i < BENCH_LENGTH(cases); i++) {
        bench_table_text(&table, "%s", cases[i].name);
        bench_table_series(&table, bench_series_ratio(cases[i].wall_ns, cases[0].wall_ns));
        bench_table_series(&table, bench_series_ratio(cases[i].cpu_ns, cases[0].cpu_ns));
        bench_table_series(&table, bench_series_times(cases[i].bytes, 1.0 / 1024));
    }
    bench_table_finish(&table);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "time of the work, prof / perf",
                         bench_series_ratio(cases[2].wall_ns, cases[1].wall_ns), 1, NULL);
    bench_target_at_most(&targets, "bytes, prof / perf",
                         bench_series_ratio(cases[2].bytes, cases[1].bytes), 0.1, NULL);
    bench_table_finish(&targets);
    return 0;
}

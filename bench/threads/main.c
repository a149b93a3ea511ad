/* Whether a region costs each thread the same when several record into one session and store. */
#include "support/check.h"
#include "support/floor.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/recording.h"
#include "support/targets.h"

#include <stdio.h>

#define REGIONS_PER_THREAD 5000000

/* 1, 2, 4 and 8 threads. */
#define STEPS 4

/* The eight that record, and half as many again for prof's own threads and the kernel. */
#define CPUS_TO_JUDGE 12

static const bench_recording literal = {.loop = bench_literal_regions};

static const bench_case *floor_at(const bench_case *cases, size_t step)
{
    return &cases[2 * step];
}

static const bench_case *prof_at(const bench_case *cases, size_t step)
{
    return &cases[2 * step + 1];
}

static void print_costs(const bench_case *cases)
{
    bench_table table = bench_table_create(
        "Threads|Floor ns|x one thread|prof ns|x one thread|x floor|prof CPU ns");
    for (size_t step = 0; step < STEPS; step++) {
        bench_series floor_ns = floor_at(cases, step)->wall_ns;
        bench_series prof_ns = prof_at(cases, step)->wall_ns;
        bench_table_text(&table, "%u", prof_at(cases, step)->threads);
        bench_table_series(&table, floor_ns);
        bench_table_series(&table, bench_series_ratio(floor_ns, floor_at(cases, 0)->wall_ns));
        bench_table_series(&table, prof_ns);
        bench_table_series(&table, bench_series_ratio(prof_ns, prof_at(cases, 0)->wall_ns));
        bench_table_series(&table, bench_series_ratio(prof_ns, floor_ns));
        bench_table_series(&table, prof_at(cases, step)->cpu_ns);
    }
    bench_table_finish(&table);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Each thread's cost of a literal region, lossless, store on", 5);
    const uint64_t regions = bench_scaled(REGIONS_PER_THREAD);
    printf("Each thread records %llu regions; times are the threads' mean.\n",
           (unsigned long long)regions);

    bench_case cases[2 * STEPS];
    for (size_t step = 0; step < STEPS; step++) {
        unsigned threads = 1U << step;
        char name[32];
        snprintf(name, sizeof name, "prof threads=%u", threads);
        cases[2 * step] = bench_floor_case(threads, regions);
        cases[2 * step + 1] = bench_recording_case(name, &literal, threads, regions);
    }
    bench_run_rounds(cases, BENCH_LENGTH(cases));
    print_costs(cases);

    bench_table targets = bench_targets_create();
    bench_target_at_most(
        &targets, "time on each of 8 threads / on one",
        bench_series_ratio(prof_at(cases, STEPS - 1)->wall_ns, prof_at(cases, 0)->wall_ns), 1.15,
        bench_too_few_cpus(CPUS_TO_JUDGE));
    bench_table_finish(&targets);
    return 0;
}

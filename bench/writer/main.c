/* The parallel writer benchmark: prof's writer beside one lean SQLite table. */
#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/sqlite_table.h"
#include "support/targets.h"
#include "writer/workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LENGTHS = 3,
    THREAD_COUNTS = 4
};
enum {
    PROF,
    PROF_SINGLY,
    SQLITE,
    WRITERS
};

static const uint64_t lengths[LENGTHS] = {10000, 100000, 1000000};
static const unsigned thread_counts[THREAD_COUNTS] = {1, 2, 4, 8};

static bench_case cases[LENGTHS * THREAD_COUNTS * WRITERS];

/* Indexed by writer. */
static bench_case *cases_at(size_t length_index, size_t threads_index)
{
    return &cases[(length_index * THREAD_COUNTS + threads_index) * WRITERS];
}

static void set_up_cases(bench_case *group, const bench_mix *mix, uint64_t events, unsigned threads)
{
    static const char *const names[WRITERS] = {"prof batches", "prof singly", "SQLite"};
    for (size_t writer = 0; writer < WRITERS; writer++) {
        group[writer] = (bench_case){.variant = mix, .events = events, .threads = threads};
        snprintf(group[writer].name, sizeof group[writer].name, "%s events=%" PRIu64 " threads=%u",
                 names[writer], events, threads);
    }
    group[PROF].run = bench_write_prof;
    group[PROF_SINGLY].run = bench_write_prof_singly;
#if BENCH_HAVE_SQLITE
    group[SQLITE].run = bench_write_sqlite;
#else
    group[SQLITE].skipped = BENCH_NO_SQLITE;
#endif
}

static bench_series million_events_a_second(const bench_case *measured)
{
    double events = (double)(measured->events * measured->threads);
    return bench_series_times(bench_series_inverse(measured->wall_ns), events * 1e3);
}

static bench_series speed_over_sqlite(const bench_case *group)
{
    return bench_series_ratio(group[SQLITE].wall_ns, group[PROF].wall_ns);
}

static void print_results(void)
{
    bench_table table = bench_table_create("Events each|Threads|prof ms|prof M events/s|one by one|"
                                           "SQLite M events/s|x SQLite|prof KiB|SQLite KiB");
    for (const bench_case *group = cases; group < cases + BENCH_LENGTH(cases); group += WRITERS) {
        bench_table_text(&table, "%" PRIu64, group[PROF].events);
        bench_table_text(&table, "%u", group[PROF].threads);
        bench_table_series(&table, bench_series_times(group[PROF].wall_ns, 1e-6));
        bench_table_series(&table, million_events_a_second(&group[PROF]));
        bench_table_series(&table, million_events_a_second(&group[PROF_SINGLY]));
        bench_table_series(&table, million_events_a_second(&group[SQLITE]));
        bench_table_series(&table, speed_over_sqlite(group));
        bench_table_series(&table, bench_series_times(group[PROF].bytes, 1.0 / 1024));
        bench_table_series(&table, bench_series_times(group[SQLITE].bytes, 1.0 / 1024));
    }
    bench_table_finish(&table);
}

static void print_targets(void)
{
    const bench_case *one = cases_at(LENGTHS - 1, 0);
    const bench_case *eight = cases_at(LENGTHS - 1, THREAD_COUNTS - 1);
    const char *too_few_cpus = bench_too_few_cpus(eight->threads);

    bench_table targets = bench_targets_create();
    bench_target_at_least(&targets, "1 million events, one thread: speed / SQLite's",
                          speed_over_sqlite(one), 40, NULL);
    bench_target_at_most(&targets, "1 million events each: time of 8 threads / of one",
                         bench_series_ratio(eight[PROF].wall_ns, one[PROF].wall_ns), 1.5,
                         too_few_cpus);
    bench_table_finish(&targets);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Threads that each write a store of their own", 3);
    printf(
        "99.67%% regions and 0.33%% kernel dispatches, timed from the first open to the last\n"
        "durable close. Rates are of all threads together; sizes are of one store.\n"
        "prof takes batches of 1200 records; \"one by one\" is its rate with a call for each.\n");

    bench_mix *mix = bench_mix_create(bench_scaled(lengths[LENGTHS - 1]), BENCH_UNIFORM);
    for (size_t length = 0; length < LENGTHS; length++) {
        for (size_t threads = 0; threads < THREAD_COUNTS; threads++)
            set_up_cases(cases_at(length, threads), mix, bench_scaled(lengths[length]),
                         thread_counts[threads]);
    }
    bench_run_rounds(cases, BENCH_LENGTH(cases));
    print_results();
    print_targets();
    free(mix);
    return 0;
}

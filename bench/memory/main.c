/* Peak resident memory while recording. Each figure comes from a fresh process, which is this
 * program started again, and is all of that process's memory: code, stacks and libc included. */
#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/process.h"
#include "support/readback.h"
#include "support/recording.h"
#include "support/targets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define REGIONS_PER_THREAD 2000000
#define MIB (1024.0 * 1024.0)

/* "The same at 10 times the length" needs a tolerance: how full buffers get depends on timing. */
#define SAME_WITHIN 1.1

/* Followed by THREADS REGIONS STORE. An empty STORE means no session. */
#define CHILD_OPTION "--measured-child"

enum {
    NO_SESSION,
    ONE_SHORT,
    ONE_LONG,
    EIGHT_SHORT,
    EIGHT_LONG,
    CASE_COUNT
};

static unsigned long peak_resident_kib(void)
{
    char value[64];
    if (bench_read_field("/proc/self/status", "VmHWM", value, sizeof value))
        return strtoul(value, NULL, 10);

    /* Second choice, as it also covers the time before exec, and so may be too high. */
    struct rusage usage;
    bench_check_system(getrusage(RUSAGE_SELF, &usage), "getrusage");
    return (unsigned long)usage.ru_maxrss;
}

static void record_and_print_peak(unsigned threads, uint64_t regions, const char *store)
{
    prof_session *session = *store ? bench_session_start(store, 0, NULL, NULL) : NULL;
    bench_team_run(threads, bench_literal_regions, &regions);
    bench_session_finish(session);
    printf("%lu\n", peak_resident_kib());
}

static bench_sample peak_of_child(const bench_case *self, const char *store)
{
    char threads[16];
    char regions[32];
    snprintf(threads, sizeof threads, "%u", self->threads);
    snprintf(regions, sizeof regions, "%" PRIu64, self->events);
    bench_path program = bench_own_program();
    const char *command[] = {program.text, CHILD_OPTION, threads, regions, store, NULL};

    char *output = bench_process_output(command);
    bench_sample sample = {.bytes = 1024 * strtod(output, NULL)};
    free(output);
    if (sample.bytes <= 0)
        bench_fail("this system does not report peak resident memory");
    return sample;
}

static bench_sample run_without_session(const bench_case *self)
{
    return peak_of_child(self, "");
}

static bench_sample run_with_session(const bench_case *self)
{
    bench_path store = bench_path_join(bench_scratch(), "run.prof");
    bench_sample sample = peak_of_child(self, store.text);
    bench_store_expect(store.text, 0, (bench_counts){.regions = self->events * self->threads});
    return sample;
}

static bench_case session_case(unsigned threads, uint64_t regions)
{
    bench_case made = {.run = run_with_session, .threads = threads, .events = regions};
    snprintf(made.name, sizeof made.name, "threads=%u regions=%" PRIu64, threads, regions);
    return made;
}

static void print_peaks(const bench_case *cases)
{
    bench_table table = bench_table_create("Process (regions for each thread)|Peak resident MiB");
    for (size_t i = 0; i < CASE_COUNT; i++) {
        bench_table_text(&table, "%s", cases[i].name);
        bench_table_series(&table, bench_series_times(cases[i].bytes, 1 / MIB));
    }
    bench_table_finish(&table);
}

static void add_targets(bench_table *targets, const bench_case *brief, const bench_case *lengthy)
{
    const double limit_mib = 16 + 2.0 * brief->threads;
    char what[64];
    snprintf(what, sizeof what, "threads=%u: MiB", brief->threads);
    bench_target_at_most(targets, what, bench_series_times(brief->bytes, 1 / MIB), limit_mib, NULL);
    snprintf(what, sizeof what, "threads=%u: MiB at 10 times the length", brief->threads);
    bench_target_at_most(targets, what, bench_series_times(lengthy->bytes, 1 / MIB), limit_mib,
                         NULL);
    snprintf(what, sizeof what, "threads=%u: long run / short run", brief->threads);
    bench_target_at_most(targets, what, bench_series_ratio(lengthy->bytes, brief->bytes),
                         SAME_WITHIN, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], CHILD_OPTION) == 0) {
        record_and_print_peak((unsigned)strtoul(argv[2], NULL, 10), strtoull(argv[3], NULL, 10),
                              argv[4]);
        return 0;
    }

    bench_start(argc, argv, "Peak resident memory of a process that records to a store", 3);
    const uint64_t regions = bench_scaled(REGIONS_PER_THREAD);
    bench_case cases[CASE_COUNT] = {
        [NO_SESSION] = {.name = "no session",
                        .run = run_without_session,
                        .threads = 1,
                        .events = regions,
                        .is_reference = true},
        [ONE_SHORT] = session_case(1, regions),
        [ONE_LONG] = session_case(1, 10 * regions),
        [EIGHT_SHORT] = session_case(8, regions),
        [EIGHT_LONG] = session_case(8, 10 * regions),
    };
    bench_run_rounds(cases, CASE_COUNT);
    print_peaks(cases);

    bench_table targets = bench_targets_create();
    add_targets(&targets, &cases[ONE_SHORT], &cases[ONE_LONG]);
    add_targets(&targets, &cases[EIGHT_SHORT], &cases[EIGHT_LONG]);
    bench_table_finish(&targets);
    return 0;
}

/* prof report beside perf report, on profiles of one run of clang, whose libraries have some
 * 70,000 symbols. */
#include "support/check.h"
#include "support/options.h"
#include "support/process.h"
#include "support/rounds.h"
#include "support/targets.h"

#include <stdlib.h>
#include <string.h>

#define COMPILATION                                                                            \
    "clang++", bench_options_get()->scale < 1 ? "-fsyntax-only" : "-O2", "-c", WORKLOAD, "-o", \
        "/dev/null", NULL

/* Beside the scratch directory, which is emptied before each case. */
static bench_path profiles;

static void remove_profiles(void)
{
    free(bench_process_output((const char *const[]){"rm", "-rf", profiles.text, NULL}));
}

static void record(void)
{
    profiles = bench_path_join(bench_options_get()->scratch, "prof-bench-profiles-XXXXXX");
    if (!mkdtemp(profiles.text))
        bench_fail("cannot make %s", profiles.text);
    atexit(remove_profiles);
    bench_path store = bench_path_join(profiles.text, "run.prof");
    bench_path flat = bench_path_join(profiles.text, "flat.data");
    bench_path stacks = bench_path_join(profiles.text, "stacks.data");
    free(bench_process_output((const char *const[]){PROF_COMMAND, "run", "-o", store.text,
                                                    "--cpu-sample", "1000", "--", COMPILATION}));
    free(bench_process_output((const char *const[]){"perf", "record", "-q", "-N", "-e",
                                                    "task-clock", "-c", "1000000", "-o", flat.text,
                                                    "--", COMPILATION}));
    free(bench_process_output(
        (const char *const[]){"perf", "record", "-q", "-N", "-e", "task-clock", "-c", "1000000",
                              "--call-graph", "dwarf", "-o", stacks.text, "--", COMPILATION}));
}

static bench_sample report(const char *const *words)
{
    bench_usage usage;
    char *output = bench_process_measure(words, &usage);
    if (!strstr(output, "clang::") && !strstr(output, "llvm::"))
        bench_fail("%s names no function of clang", words[0]);
    free(output);
    return (bench_sample){usage.wall_ns, usage.cpu_ns, usage.peak_bytes};
}

static bench_sample run_perf(const bench_case *self)
{
    bench_path data = bench_path_join(profiles.text, self->variant);
    return report((const char *const[]){"perf", "report", "--stdio", "-g", "none", "--no-inline",
                                        "-i", data.text, NULL});
}

static bench_sample run_prof(const bench_case *self)
{
    (void)self;
    bench_path store = bench_path_join(profiles.text, "run.prof");
    return report(
        (const char *const[]){PROF_COMMAND, "report", "--format", "csv", store.text, NULL});
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Reporting on a profile of clang at 1 kHz", 7);
    const char *skipped = bench_program_exists("perf") && bench_program_exists("clang++")
                              ? NULL
                              : "needs perf and clang++";
    if (!skipped)
        record();
    bench_case cases[] = {
        {.name = "perf report, with stacks",
         .run = run_perf,
         .variant = "stacks.data",
         .is_reference = true,
         .skipped = skipped},
        {.name = "perf report, without stacks",
         .run = run_perf,
         .variant = "flat.data",
         .skipped = skipped},
        {.name = "prof report, with stacks", .run = run_prof, .skipped = skipped},
    };
    bench_run_rounds(cases, BENCH_LENGTH(cases));

    bench_table table = bench_table_create("Case|ms|CPU ms|Time / perf's with stacks|Peak MiB");
    for (size_t i = 0; i < BENCH_LENGTH(cases); i++) {
        bench_table_text(&table, "%s", cases[i].name);
        bench_table_series(&table, bench_series_times(cases[i].wall_ns, 1e-6));
        bench_table_series(&table, bench_series_times(cases[i].cpu_ns, 1e-6));
        bench_table_series(&table, bench_series_ratio(cases[i].wall_ns, cases[0].wall_ns));
        bench_table_series(&table, bench_series_times(cases[i].bytes, 1.0 / (1 << 20)));
    }
    bench_table_finish(&table);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "time of the report, prof / perf",
                         bench_series_ratio(cases[2].wall_ns, cases[0].wall_ns), 1, NULL);
    bench_table_finish(&targets);
    return 0;
}

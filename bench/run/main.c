/* What prof run costs its command, beside the same command without it. */
#include "support/check.h"
#include "support/clock.h"
#include "support/floor.h"
#include "support/options.h"
#include "support/process.h"
#include "support/readback.h"
#include "support/recording.h"
#include "support/targets.h"

#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMMANDS = 1000,
    CALLS = 20000000,
    REGIONS = 20000000
};

static bench_series file_counts;

/* glibc skips the locks of all three while a process has one thread. */
static void call_libc(unsigned thread_index, const void *count)
{
    (void)thread_index;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    FILE *null = fopen("/dev/null", "w");
    bench_check_system(null ? 0 : -1, "open /dev/null");
    for (uint64_t i = 0; i < *(const uint64_t *)count; i++) {
        putc('x', null);
        void *volatile block = malloc(2000);
        free(block);
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    fclose(null);
}

/* Prints its own time, which leaves out the profiler's start and end. */
static int work(bench_work *loop, const char *count_text)
{
    uint64_t count = strtoull(count_text, NULL, 10);
    uint64_t start_ns = bench_wall_ns();
    loop(0, &count);
    printf("%" PRIu64 "\n", bench_wall_ns() - start_ns);
    return 0;
}

static bench_path store_path(void)
{
    return bench_path_join(bench_scratch(), "run.prof");
}

/* A case's variant is an option of prof run, or NULL to do without it. Gives the output. */
static char *measure(const bench_case *self, const char *const command[3], bench_usage *usage)
{
    bench_path store = store_path();
    const char *const words[] = {PROF_COMMAND, "run",      "-o",       store.text, self->variant,
                                 "--",         command[0], command[1], command[2], NULL};
    return bench_process_measure(self->variant ? words : words + 6, usage);
}

static bench_sample run_script(const bench_case *self)
{
    char script[64];
    snprintf(script, sizeof script, "for ((i = 0; i < %" PRIu64 "; i++)); do /bin/true; done",
             self->events);
    bench_usage usage;
    free(measure(self, (const char *const[]){"bash", "-c", script}, &usage));
    glob_t files;
    if (glob(bench_path_join(store_path().text, "*/*/*").text, 0, NULL, &files) == 0) {
        if (strcmp(self->variant, "--threads") == 0)
            bench_series_add(&file_counts, (double)files.gl_pathc);
        globfree(&files);
    }
    return (bench_sample){usage.wall_ns, usage.cpu_ns, (double)bench_bytes_under(bench_scratch())};
}

static bench_sample run_work(const bench_case *self, const char *which)
{
    bench_path program = bench_own_program();
    char count[24];
    snprintf(count, sizeof count, "%" PRIu64, self->events);
    bench_usage usage;
    char *output = measure(self, (const char *const[]){program.text, which, count}, &usage);
    bench_sample sample = {.wall_ns = strtod(output, NULL) / (double)self->events,
                           .cpu_ns = usage.cpu_ns / (double)self->events};
    free(output);
    return sample;
}

static bench_sample run_libc(const bench_case *self)
{
    return run_work(self, "--libc");
}

static bench_sample run_regions(const bench_case *self)
{
    bench_sample sample = run_work(self, "--regions");
    bench_store_expect(store_path().text, 0, (bench_counts){.regions = self->events});
    return sample;
}

static bench_case case_of(const char *name, bench_run *run, const char *option, uint64_t events)
{
    bench_case made = {.run = run, .variant = option, .events = events, .is_reference = !option};
    snprintf(made.name, sizeof made.name, "%s", name);
    return made;
}

enum row {
    BARE_SCRIPT,
    SCRIPT,
    SAMPLED_SCRIPT,
    BARE_LIBC,
    LIBC,
    FLOOR,
    RECORDED_REGIONS,
    ROWS
};

static bench_series slowdown(const bench_case *cases, enum row row, enum row reference)
{
    return bench_series_ratio(cases[row].wall_ns, cases[reference].wall_ns);
}

static void print_results(const bench_case *cases)
{
    static const enum row pairs[][2] = {{SCRIPT, BARE_SCRIPT},
                                        {SAMPLED_SCRIPT, BARE_SCRIPT},
                                        {LIBC, BARE_LIBC},
                                        {RECORDED_REGIONS, FLOOR}};
    bench_table table = bench_table_create("Case|Beside|Time / that|All CPU time / that");
    for (size_t i = 0; i < BENCH_LENGTH(pairs); i++) {
        const bench_case *measured = &cases[pairs[i][0]];
        const bench_case *reference = &cases[pairs[i][1]];
        bench_table_text(&table, "%s", measured->name);
        bench_table_text(&table, "%s", reference->name);
        bench_table_series(&table, slowdown(cases, pairs[i][0], pairs[i][1]));
        bench_table_series(&table, bench_series_ratio(measured->cpu_ns, reference->cpu_ns));
    }
    bench_table_finish(&table);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "script / bare", slowdown(cases, SCRIPT, BARE_SCRIPT), 2, NULL);
    bench_target_at_most(&targets, "files of the script's store", file_counts, 50, NULL);
    bench_target_at_most(&targets, "libc calls / bare", slowdown(cases, LIBC, BARE_LIBC), 1.05,
                         NULL);
    bench_target_at_most(&targets, "region / floor", slowdown(cases, RECORDED_REGIONS, FLOOR), 1.15,
                         NULL);
    bench_table_finish(&targets);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--libc") == 0)
        return work(call_libc, argv[2]);
    if (argc == 3 && strcmp(argv[1], "--regions") == 0)
        return work(bench_literal_regions, argv[2]);
    bench_start(argc, argv, "Commands under prof run", 9);
    uint64_t commands = bench_scaled(COMMANDS);
    uint64_t calls = bench_scaled(CALLS);
    uint64_t regions = bench_scaled(REGIONS);
    bench_case cases[ROWS] = {
        [BARE_SCRIPT] = case_of("bare script", run_script, NULL, commands),
        [SCRIPT] = case_of("script of short commands", run_script, "--threads", commands),
        [SAMPLED_SCRIPT] = case_of("script, sampled", run_script, "--cpu-sample=1000", commands),
        [BARE_LIBC] = case_of("bare libc calls", run_libc, NULL, calls),
        [LIBC] = case_of("putc, malloc and a mutex", run_libc, "--threads", calls),
        [FLOOR] = bench_floor_case(1, regions),
        [RECORDED_REGIONS] = case_of("literal region", run_regions, "--threads", regions),
    };
    bench_run_rounds(cases, ROWS);
    print_results(cases);
    return 0;
}

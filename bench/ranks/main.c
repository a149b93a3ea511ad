/* `prof report` on generated jobs of growing width and length, with 1,024 open files allowed. */
#include "job.h"
#include "support/check.h"
#include "support/clock.h"
#include "support/options.h"
#include "support/process.h"
#include "support/rounds.h"
#include "support/targets.h"

#include <inttypes.h>
#include <prof/reader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define MIB (1024.0 * 1024.0)

/* "Linear" needs a tolerance: the sorting of messages adds a logarithm. */
#define LINEAR_WITHIN 1.25

enum {
    RANKS = 4096,
    STEPS = 50,
    OPEN_FILES = 1024
};

enum shape {
    SMALL,
    WIDE,
    LONG,
    SMALL_SKEWED,
    WIDE_SKEWED,
    SHAPE_COUNT
};

struct job {
    uint32_t ranks;
    uint32_t steps;
    bool is_skewed;
    bench_path store;
    struct job_facts facts;
    double wait_ratio; /* of the reported waiting to the true */
    bench_series reading_ns;
    bench_series report_ns;
    bench_series peak_bytes;
};

static void limit_open_files(void)
{
    struct rlimit limit;
    bench_check_system(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
    if (limit.rlim_max > OPEN_FILES)
        limit = (struct rlimit){OPEN_FILES, OPEN_FILES};
    bench_check_system(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

/* The floor: every record is decoded, and nothing is done with it. */
static void measure_reading(struct job *job)
{
    const uint64_t start_ns = bench_wall_ns();
    const prof_query events = {.size = sizeof events, .kinds = PROF_KINDS_EVENTS};
    prof_reader *reader = NULL;
    prof_cursor *cursor = NULL;
    bench_check_prof(prof_reader_open(job->store.text, NULL, &reader), "opening the store");
    bench_check_prof(prof_cursor_open(reader, &events, &cursor), "opening a cursor");
    uint64_t count = 0;
    for (const prof_batch *batch = NULL;; count += batch->count) {
        bench_check_prof(prof_cursor_next(cursor, &batch), "reading");
        if (!batch)
            break;
    }
    prof_cursor_close(cursor);
    prof_reader_close(reader);
    bench_series_add(&job->reading_ns, (double)(bench_wall_ns() - start_ns));
    bench_check_count("events", count, job->facts.events);
}

/* The sum of the numbers that follow a key. */
static uint64_t sum_of(const char *json, const char *key)
{
    uint64_t sum = 0;
    for (const char *at = strstr(json, key); at; at = strstr(at + 1, key))
        sum += strtoull(at + strlen(key), NULL, 10);
    return sum;
}

static void measure_report(struct job *job)
{
    const char *command[] = {PROF_COMMAND, "report", "--format", "json", job->store.text, NULL};
    bench_usage usage;
    char *json = bench_process_measure(command, &usage);
    bench_series_add(&job->report_ns, usage.wall_ns);
    bench_series_add(&job->peak_bytes, usage.peak_bytes);
    bench_check_count("ranks", sum_of(json, "\"parts\": "), job->ranks);
    const uint64_t wait_ns = sum_of(json, "\"caused_wait_ns\": ");
    if (job->is_skewed) {
        bench_check_count("warnings of early receives", strstr(json, "early_receives") != NULL, 0);
        job->wait_ratio = (double)wait_ns / (double)job->facts.wait_ns;
    } else {
        bench_check_count("ns of waiting", wait_ns, job->facts.wait_ns);
        job->wait_ratio = 1;
    }
    free(json);
}

static bench_series per_event(const struct job *job)
{
    return bench_series_times(job->report_ns, 1 / (double)job->facts.events);
}

static void print_figures(const struct job *jobs)
{
    bench_table table = bench_table_create("Job|Events|Store MiB|Report s|ns for each event|Times "
                                           "plain reading|Peak resident MiB|Waiting / true");
    for (const struct job *job = jobs; job < jobs + SHAPE_COUNT; job++) {
        bench_table_text(&table, "%" PRIu32 " ranks, %" PRIu32 " steps%s", job->ranks, job->steps,
                         job->is_skewed ? ", a clock each" : "");
        bench_table_text(&table, "%" PRIu64, job->facts.events);
        bench_table_text(&table, "%.0f", (double)bench_bytes_under(job->store.text) / MIB);
        bench_table_series(&table, bench_series_times(job->report_ns, 1e-9));
        bench_table_series(&table, per_event(job));
        bench_table_series(&table, bench_series_ratio(job->report_ns, job->reading_ns));
        bench_table_series(&table, bench_series_times(job->peak_bytes, 1 / MIB));
        bench_table_text(&table, "%.3f", job->wait_ratio);
    }
    bench_table_finish(&table);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "time for each event, 4 times the ranks",
                         bench_series_ratio(per_event(&jobs[WIDE]), per_event(&jobs[SMALL])),
                         LINEAR_WITHIN, NULL);
    bench_target_at_most(&targets, "time for each event, 4 times the steps",
                         bench_series_ratio(per_event(&jobs[LONG]), per_event(&jobs[SMALL])),
                         LINEAR_WITHIN, NULL);
    bench_target_at_most(
        &targets, "time for each event, 4 times the ranks and clocks",
        bench_series_ratio(per_event(&jobs[WIDE_SKEWED]), per_event(&jobs[SMALL_SKEWED])),
        LINEAR_WITHIN, NULL);
    bench_target_at_most(&targets, "peak resident MiB, most ranks",
                         bench_series_times(jobs[WIDE_SKEWED].peak_bytes, 1 / MIB), 256, NULL);
    bench_table_finish(&targets);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Reporting on thousands of ranks", 3);
    limit_open_files();
    const uint32_t few = (uint32_t)bench_scaled(RANKS / 4);
    static struct job jobs[SHAPE_COUNT];
    for (int shape = 0; shape < SHAPE_COUNT; shape++) {
        struct job *job = &jobs[shape];
        job->ranks = shape == WIDE || shape == WIDE_SKEWED ? 4 * few : few;
        job->is_skewed = shape >= SMALL_SKEWED;
        job->steps = shape == LONG ? 4 * STEPS : STEPS;
        job->store = bench_path_join(bench_scratch(), (const char[]){(char)('a' + shape), '\0'});
        job->facts = job_generate(job->store.text, job->ranks, job->steps, job->is_skewed);
    }
    for (unsigned round = 0; round < bench_options_get()->rounds; round++) {
        for (int turn = 0; turn < SHAPE_COUNT; turn++) {
            struct job *job = &jobs[round % 2 ? SHAPE_COUNT - 1 - turn : turn];
            measure_reading(job);
            measure_report(job);
        }
    }
    print_figures(jobs);
    return 0;
}

/* Whether the gain that a causal profile predicts is the gain from really making a part faster. */
#include "analysis/causal/causal.h"
#include "support/check.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/rounds.h"
#include "support/scratch.h"
#include "support/targets.h"
#include "workload.h"

#include <prof/prof.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SPEEDUP_PERCENT 50
#define TURNS 5
#define FRAMES_PER_TURN 5
#define PROFILED_FRAMES 230
#define TARGET_POINTS 5

/* Of the unprofiled program. Without a CPU for each thread, it has no one critical path. */
#define LARGEST_SLOWDOWN 1.2

/* A way to predict, and the gain in percent that it gave for each part in each round. */
struct method {
    const char *targets;
    bool is_skipped;
    bench_series gains[PARTS];
};

/* In short turns, so that one disturbed baseline does not move every part's gain. */
static void measure_real_gains(bench_series *gains, bench_series *slowdowns)
{
    uint64_t frames = bench_scaled(FRAMES_PER_TURN);
    bench_series turns[PARTS] = {0};
    double baselines_ns = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        double baseline_ns = workload_run(frames, PREPARE, 0);
        baselines_ns += baseline_ns;
        for (enum part part = 0; part < PARTS; part++) {
            double faster_ns = workload_run(frames, part, SPEEDUP_PERCENT);
            bench_series_add(&turns[part], 100 * (1 - faster_ns / baseline_ns));
        }
    }
    for (enum part part = 0; part < PARTS; part++)
        bench_series_add(&gains[part], bench_series_spread(turns[part]).median);
    bench_series_add(slowdowns, baselines_ns / TURNS / workload_frame_ns());
}

static void record(const char *store, const char *targets)
{
    char settings[160];
    snprintf(settings, sizeof settings,
             "causal = %s; causal-speedups = %d; causal-only = prepare, decode, filter, checksum",
             targets, SPEEDUP_PERCENT);
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
    bench_check_prof(prof_session_create(&opts, &session), "create a session");
    bench_check_prof(prof_session_start(session), "start the session");
    workload_run(bench_scaled(PROFILED_FRAMES), PREPARE, 0);
    bench_check_prof(prof_session_destroy(session), "end the session");
}

static void add_predictions(struct method *method, const struct prof_causal_profile *profile)
{
    const struct prof_causal_row *rows = profile->rows.items;
    for (uint32_t i = 0; i < profile->rows.count; i++) {
        const struct prof_causal_level *level = prof_causal_level(&rows[i], SPEEDUP_PERCENT);
        /* The compiler may add a suffix to a function's name. */
        for (int part = 0; level && part < PARTS; part++)
            if (strncmp(rows[i].name, part_names[part], strlen(part_names[part])) == 0)
                bench_series_add(&method->gains[part], 100 * level->gain.value);
    }
}

static void predict_gains(struct method *method)
{
    bench_scratch_clear();
    bench_path store = bench_path_join(bench_scratch(), "store");
    record(store.text, method->targets);

    prof_reader *reader = NULL;
    struct prof_causal_profile profile = {0};
    bench_check_prof(prof_reader_open(store.text, NULL, &reader), "open the store");
    bench_check_prof(prof_causal_read(&profile, reader), "read the experiments");
    add_predictions(method, &profile);
    if (!profile.experiments && profile.problems.list.count) {
        const struct prof_causal_problem *problem = profile.problems.list.items;
        printf("Skipped: %s, since %s.\n", method->targets, problem->reason);
        method->is_skipped = true;
    }
    prof_causal_free(&profile);
    prof_reader_close(reader);
}

/* Between the medians. Empty unless every part has a prediction. */
static bench_series largest_error(const struct method *method, const bench_series *real_gains)
{
    bench_series largest = {0};
    double points = 0;
    for (int part = 0; part < PARTS; part++) {
        if (!method->gains[part].count)
            return largest;
        points = fmax(points, fabs(bench_series_spread(method->gains[part]).median -
                                   bench_series_spread(real_gains[part]).median));
    }
    bench_series_add(&largest, points);
    return largest;
}

static void print_gains(const bench_series *real_gains, const struct method *methods, size_t count)
{
    bench_table table = bench_table_create(
        "Part|% of CPU time|Real gain %|Predicted from regions|Predicted from samples");
    for (enum part part = 0; part < PARTS; part++) {
        bench_table_text(&table, "%s", part_names[part]);
        bench_table_text(&table, "%.0f", 100 * workload_share_of_cpu(part));
        bench_table_series(&table, real_gains[part]);
        for (size_t i = 0; i < count; i++)
            bench_table_series(&table, methods[i].gains[part]);
    }
    bench_table_finish(&table);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The gain from halving each part's time: predicted, and real", 5);
    const char *only = bench_options_get()->only;
    bench_series real_gains[PARTS] = {0};
    bench_series slowdowns = {0};
    struct method methods[] = {{.targets = "regions"}, {.targets = "functions"}};
    workload_calibrate();
    for (unsigned round = 0; round < bench_options_get()->rounds; round++) {
        measure_real_gains(real_gains, &slowdowns);
        for (size_t i = 0; i < BENCH_LENGTH(methods); i++)
            if (!methods[i].is_skipped && (!only || strstr(methods[i].targets, only)))
                predict_gains(&methods[i]);
    }
    print_gains(real_gains, methods, BENCH_LENGTH(methods));

    const char *unfit = bench_too_few_cpus(2);
    if (!unfit && bench_series_spread(slowdowns).median > LARGEST_SLOWDOWN)
        unfit = "other work kept the threads from their CPUs";
    bench_table targets = bench_targets_create();
    for (size_t i = 0; i < BENCH_LENGTH(methods); i++) {
        char what[64];
        snprintf(what, sizeof what, "largest error in points, %s", methods[i].targets);
        bench_target_at_most(&targets, what, largest_error(&methods[i], real_gains), TARGET_POINTS,
                             unfit);
    }
    bench_table_finish(&targets);
    return 0;
}

/* What one region costs in each way of recording it, beside the floor. */
#include "support/costs.h"
#include "support/floor.h"
#include "support/machine.h"
#include "support/options.h"
#include "support/recording.h"
#include "support/targets.h"

#define SUSTAINED_REGIONS 50000000
#define OTHER_REGIONS 10000000

enum {
    FLOOR,
    LITERAL,
    RUN_TIME_NAME,
    CRASH_SAFE,
    SUMMARY,
    CALLBACK,
    CASE_COUNT
};

static const bench_recording literal = {.loop = bench_literal_regions};
static const bench_recording run_time_name = {.loop = bench_run_time_regions};
static const bench_recording crash_safe = {.loop = bench_literal_regions,
                                           .session_flags = PROF_SESSION_CRASH_SAFE};
static const bench_recording summary = {.loop = bench_literal_regions,
                                        .session_flags = PROF_SESSION_SUMMARY};
static const bench_recording callback = {.loop = bench_literal_regions, .to_callback = true};

/* A floor that waited for a CPU would flatter every ratio of times on the thread. */
static const char *unfit_for_wall_times(const bench_case *floor_case)
{
    bench_series slowdown = bench_series_ratio(floor_case->wall_ns, floor_case->cpu_ns);
    if (bench_series_spread(slowdown).median > 1.05)
        return "the machine is busy";
    return bench_too_few_cpus(2);
}

static void print_targets(const bench_case *cases)
{
    const bench_series floor_ns = cases[FLOOR].wall_ns;
    const char *unfit = unfit_for_wall_times(&cases[FLOOR]);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "literal: time on the thread / floor",
                         bench_series_ratio(cases[LITERAL].wall_ns, floor_ns), 1.15, unfit);
    bench_target_at_most(&targets, "literal: CPU time of all threads / floor",
                         bench_series_ratio(cases[LITERAL].cpu_ns, cases[FLOOR].cpu_ns), 2.0, NULL);
    bench_target_at_most(&targets, "run-time name: time on the thread / floor",
                         bench_series_ratio(cases[RUN_TIME_NAME].wall_ns, floor_ns), 1.8, unfit);
    bench_target_at_most(&targets, "crash-safe: time on the thread / floor",
                         bench_series_ratio(cases[CRASH_SAFE].wall_ns, floor_ns), 1.3, unfit);
    bench_table_finish(&targets);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The cost of an empty region in a lossless session", 5);
    const uint64_t sustained = bench_scaled(SUSTAINED_REGIONS);
    const uint64_t other = bench_scaled(OTHER_REGIONS);

    bench_case cases[CASE_COUNT] = {
        [FLOOR] = bench_floor_case(1, sustained),
        [LITERAL] = bench_recording_case("literal", &literal, 1, sustained),
        [RUN_TIME_NAME] = bench_recording_case("run-time name", &run_time_name, 1, other),
        [CRASH_SAFE] = bench_recording_case("crash-safe", &crash_safe, 1, sustained),
        [SUMMARY] = bench_recording_case("summary", &summary, 1, other),
        [CALLBACK] = bench_recording_case("counting callback, no store", &callback, 1, other),
    };
    bench_run_rounds(cases, CASE_COUNT);
    bench_costs_print(cases, CASE_COUNT);
    print_targets(cases);
    return 0;
}

/* What annotations cost while no session runs: timed, and counted in the machine code. */
#include "no-session/disassembly.h"
#include "support/check.h"
#include "support/costs.h"
#include "support/floor.h"
#include "support/options.h"
#include "support/recording.h"
#include "support/table.h"

#include <prof/annotate.h>
#include <stdio.h>

#define FLOOR_REGIONS 5000000
#define IDLE_REGIONS 100000000

/* These two are never called. They give each macro's code a name to disassemble. */
__attribute__((used)) void bench_begin_macro(void)
{
    PROF_BEGIN("solve");
}

__attribute__((used)) void bench_end_macro(void)
{
    PROF_END();
}

static const struct {
    const char *call;
    const char *function;
} calls[] = {
    {"PROF_BEGIN", "bench_begin_macro"},
    {"PROF_END", "bench_end_macro"},
    {"prof_begin", "prof_begin"},
    {"prof_end", "prof_end"},
};

static const bench_recording literal = {.loop = bench_literal_regions};
static const bench_recording run_time_name = {.loop = bench_run_time_regions};

static bench_sample run_without_session(const bench_case *self)
{
    const bench_recording *recording = self->variant;
    bench_team_times times = bench_team_run(1, recording->loop, &self->events);
    return (bench_sample){.wall_ns = times.mean_ns / (double)self->events};
}

static void print_machine_code_targets(void)
{
    const char *unavailable = bench_disassembly_unavailable();
    if (unavailable) {
        printf("\nSkipped: the check of the machine code: %s\n", unavailable);
        return;
    }

    bench_table table =
        bench_table_create("Shortest path|Instructions|Loads|Branches|Target|Result");
    for (size_t i = 0; i < BENCH_LENGTH(calls); i++) {
        bench_path_cost cost = bench_shortest_path(calls[i].function);
        bench_table_text(&table, "%s", calls[i].call);
        bench_table_text(&table, "%u", cost.instructions);
        bench_table_text(&table, "%u", cost.loads);
        bench_table_text(&table, "%u", cost.branches);
        bench_table_text(&table, "one load, one branch");
        bench_table_text(&table, "%s", cost.loads == 1 && cost.branches == 1 ? "met" : "MISSED");
    }
    bench_table_finish(&table);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The cost of an empty region with no session", 7);
    const uint64_t regions = bench_scaled(IDLE_REGIONS);

    bench_case cases[] = {
        bench_floor_case(1, bench_scaled(FLOOR_REGIONS)),
        {.name = "literal", .run = run_without_session, .variant = &literal, .events = regions},
        {.name = "run-time name",
         .run = run_without_session,
         .variant = &run_time_name,
         .events = regions},
    };
    bench_run_rounds(cases, BENCH_LENGTH(cases));
    bench_costs_print(cases, BENCH_LENGTH(cases));
    print_machine_code_targets();
    return 0;
}

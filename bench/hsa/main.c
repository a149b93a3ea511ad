/* The host CPU time that tracing adds to a kernel dispatch, on the real HSA runtime. */
#include "workload.h"

#include "programs/later_runtime.h"
#include "support/check.h"
#include "support/options.h"
#include "support/process.h"
#include "support/readback.h"
#include "support/rounds.h"
#include "support/targets.h"

#include <stdio.h>
#include <stdlib.h>

#define DISPATCHES 100000

enum tool {
    NO_TOOL,
    BARE_HANDLER,
    BARE_POLLING,
    PROF,
    TOOL_COUNT
};

static const enum tool tools[] = {NO_TOOL, BARE_HANDLER, BARE_POLLING, PROF};
static const char *const tool_names[] = {"no tool", "bare intercept", "bare intercept, polling",
                                         "prof, store on"};

static void set_or_unset(const char *variable, const char *value)
{
    bench_check_system(value ? setenv(variable, value, 1) : unsetenv(variable), variable);
}

static bench_sample run_workload(const bench_case *self)
{
    const enum tool tool = *(const enum tool *)self->variant;
    const uint64_t dispatches = self->events * self->threads;
    const bench_path store = bench_path_join(bench_scratch(), "run.prof");
    char count[32];
    snprintf(count, sizeof count, "%llu", (unsigned long long)self->events);

    bool is_bare = tool == BARE_HANDLER || tool == BARE_POLLING;
    char libraries[sizeof LATER_RUNTIME_PATH + sizeof BARE_INTERCEPT + 8];
    snprintf(libraries, sizeof libraries, "%s %s",
             getenv(LATER_RUNTIME) ? "\"" LATER_RUNTIME_PATH "\"" : "",
             is_bare ? "\"" BARE_INTERCEPT "\"" : "");
    set_or_unset("HSA_TOOLS_LIB", libraries);
    set_or_unset("BARE_INTERCEPT", is_bare ? BARE_INTERCEPT : NULL);
    set_or_unset("BARE_INTERCEPT_POLLS", tool == BARE_POLLING ? "1" : NULL);
    /* The session comes after the queues, so that its cost is measured. */
    set_or_unset("PROF_GPU", tool == PROF ? "on" : NULL);
    char *output = bench_process_output(
        (const char *[]){tool == PROF ? TRACED_PROGRAM : PLAIN_PROGRAM, count, store.text, NULL});
    char *rest = NULL;
    bench_sample sample = {.wall_ns = strtod(output, &rest) / (double)dispatches};
    sample.cpu_ns = strtod(rest, NULL) / (double)dispatches;
    free(output);

    if (tool == PROF)
        bench_store_expect(store.text, 0, (bench_counts){.dispatches = dispatches});
    return sample;
}

/* Round by round. */
static bench_series added_cpu_ns(const bench_case *cases, enum tool tool)
{
    bench_series added = cases[tool].cpu_ns;
    for (unsigned round = 0; round < added.count; round++)
        added.values[round] -= cases[NO_TOOL].cpu_ns.values[round];
    return added;
}

static void print_costs(const bench_case *cases, const char *heading)
{
    bench_table table = bench_table_create(heading);
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
        bench_series added = tool == NO_TOOL ? (bench_series){0} : added_cpu_ns(cases, tool);
        bench_table_text(&table, "%s", cases[tool].name);
        bench_table_series(&table, cases[tool].wall_ns);
        bench_table_series(&table, cases[tool].cpu_ns);
        bench_table_series(&table, added);
        bench_table_series(&table, bench_series_ratio(added, added_cpu_ns(cases, BARE_HANDLER)));
        bench_table_series(&table, bench_series_ratio(added, added_cpu_ns(cases, BARE_POLLING)));
    }
    bench_table_finish(&table);
}

#define COLUMNS "|Wall ns|Host CPU ns|CPU ns added|x bare intercept|x polling one"

/* Gives the CPU time that prof adds, by what the bare intercept adds. */
static bench_series measure(uint64_t each, const char *heading)
{
    bench_case cases[TOOL_COUNT];
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
        cases[tool] = (bench_case){.run = run_workload,
                                   .variant = &tools[tool],
                                   .events = each,
                                   .threads = LAUNCHING_THREADS,
                                   .is_reference = tool != PROF};
        snprintf(cases[tool].name, sizeof cases[tool].name, "%s", tool_names[tool]);
    }
    bench_run_rounds(cases, TOOL_COUNT);
    print_costs(cases, heading);
    return bench_series_ratio(added_cpu_ns(cases, PROF), added_cpu_ns(cases, BARE_HANDLER));
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Host CPU time added to an HSA kernel dispatch", 7);
    const bool is_simulated = !getenv("PROF_TEST_REAL_GPU");
    if (is_simulated)
        set_or_unset("LD_LIBRARY_PATH", DEVICE_FOLDER);
    const uint64_t each = bench_scaled(DISPATCHES / LAUNCHING_THREADS);
    printf("%d threads launch %llu kernels each on %s GPUs. A run that loses one fails.\n",
           LAUNCHING_THREADS, (unsigned long long)each, is_simulated ? "simulated" : "real");

    set_or_unset(LATER_RUNTIME, NULL);
    const bench_series singly = measure(each, "For each dispatch" COLUMNS);
    /* That tool hands the interceptors all pending packets at once, as ROCm 7.2 does. */
    set_or_unset(LATER_RUNTIME, "batches");
    const bench_series in_batches = measure(each, "In batches of 100" COLUMNS);

    bench_table targets = bench_targets_create();
    bench_target_at_most(&targets, "CPU added by prof / by the bare intercept", singly, 1.2, NULL);
    bench_target_at_most(&targets, "the same, in batches", in_batches, 1.2, NULL);
    bench_table_finish(&targets);
    return 0;
}

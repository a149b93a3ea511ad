/* prof beside the floor and the recorders that distributions package. */
#include "peers/peers.h"
#include "support/costs.h"
#include "support/floor.h"
#include "support/options.h"
#include "support/recording.h"
#include "support/sqlite_table.h"

#include <stdio.h>

/* The slower recorders get fewer regions, so that all take about as long. */
#define FAST_REGIONS 10000000
#define SLOW_REGIONS 1000000

enum {
    FLOOR,
    LITERAL,
    RUN_TIME_NAME,
    OTF2,
    LTTNG,
    SQLITE,
    CASE_COUNT
};

static const bench_recording literal = {.loop = bench_literal_regions};
static const bench_recording run_time_name = {.loop = bench_run_time_regions};

static void attach_peers(bench_case *cases)
{
#if BENCH_HAVE_OTF2
    cases[OTF2].run = bench_run_otf2;
#else
    cases[OTF2].skipped = "built without OTF2 3 (libopen-trace-format2-dev)";
#endif

#if BENCH_HAVE_LTTNG
    cases[LTTNG].run = bench_run_lttng;
    cases[LTTNG].skipped = bench_lttng_unavailable();
#else
    cases[LTTNG].skipped = "built without LTTng-UST 2.13 (liblttng-ust-dev)";
#endif

#if BENCH_HAVE_SQLITE
    cases[SQLITE].run = bench_run_sqlite;
#else
    cases[SQLITE].skipped = BENCH_NO_SQLITE;
#endif
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The cost of an empty region in prof and its peers, all lossless", 3);
    printf(
        "CPU time runs from opening to closing the output, and over LTTng's daemons' whole life.\n"
        "prof and SQLite sync their files; OTF2 and LTTng are not asked to.\n");
    const uint64_t fast = bench_scaled(FAST_REGIONS);
    const uint64_t slow = bench_scaled(SLOW_REGIONS);

    bench_case cases[CASE_COUNT] = {
        [FLOOR] = bench_floor_case(1, fast),
        [LITERAL] = bench_recording_case("prof, literal", &literal, 1, fast),
        [RUN_TIME_NAME] = bench_recording_case("prof, run-time name", &run_time_name, 1, fast),
        [OTF2] = {.name = "OTF2", .events = fast},
        [LTTNG] = {.name = "LTTng-UST", .events = slow},
        [SQLITE] = {.name = "SQLite", .events = slow},
    };
    attach_peers(cases);
    bench_run_rounds(cases, CASE_COUNT);
    bench_costs_print(cases, CASE_COUNT);
    return 0;
}

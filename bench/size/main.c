/* Bytes on disk for a region of the 64-name mix, with every name and nanosecond read back. */
#include "support/clock.h"
#include "support/options.h"
#include "support/readback.h"
#include "support/recording.h"
#include "support/scratch.h"
#include "support/targets.h"
#include "support/writing.h"

#include <inttypes.h>
#include <prof/annotate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REGIONS 1000000

/* Compares a stream of regions with the mix, and with the times that they must have. */
typedef struct comparison {
    const bench_mix *mix;
    bench_span *spans;
    uint64_t seen;
} comparison;

static comparison comparison_create(const bench_mix *mix)
{
    comparison made = {.mix = mix, .spans = calloc(mix->count, sizeof(bench_span))};
    if (!made.spans)
        bench_fail("out of memory");
    return made;
}

static void compare_region(const prof_record *record, void *context)
{
    comparison *expected = context;
    if (record->kind != PROF_KIND_REGION)
        return;
    const uint64_t index = expected->seen++;
    if (index >= expected->mix->count)
        return;

    const prof_region *region = (const prof_region *)record;
    const char *name = expected->mix->names[expected->mix->regions[index].name];
    if (strcmp(region->name, name) != 0)
        bench_fail("region %" PRIu64 " is stored as %s, not %s", index, region->name, name);
    bench_check_count("a region's start", region->start_ns, expected->spans[index].start_ns);
    bench_check_count("a region's end", region->end_ns, expected->spans[index].end_ns);
}

/* Checks the store against `expected`, frees that, and returns the size. */
static bench_sample check_and_measure(const char *store, comparison *expected)
{
    const uint64_t regions = expected->mix->count;
    expected->seen = 0;
    bench_store_visit(store, 0, compare_region, expected);
    bench_check_count("regions in prof's store", expected->seen, regions);
    free(expected->spans);
    return (bench_sample){.bytes = (double)bench_bytes_under(store) / (double)regions};
}

static bench_sample run_written(const bench_case *self)
{
    const bench_mix *mix = self->variant;
    bench_path store = bench_path_join(bench_scratch(), "run.prof");
    comparison expected = comparison_create(mix);

    prof_writer *writer = bench_writer_open(store.text);
    bench_span span = BENCH_MIX_ORIGIN;
    for (uint64_t i = 0; i < mix->count; i++) {
        span = bench_mix_span_after(span, mix->regions[i]);
        expected.spans[i] = span;
        bench_writer_put_region(writer, mix->names[mix->regions[i].name], span);
    }
    bench_writer_close(writer);
    return check_and_measure(store.text, &expected);
}

/* The times that a callback gets have been through no codec, so the store must match them. */
static void note_live_times(const prof_batch *batch, void *context)
{
    comparison *expected = context;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind != PROF_KIND_REGION || expected->seen == expected->mix->count)
            continue;
        const prof_region *region = (const prof_region *)record;
        expected->spans[expected->seen++] = (bench_span){region->start_ns, region->end_ns};
    }
}

static void spin_through(const bench_mix *mix, double ticks_per_ns)
{
    for (uint64_t i = 0; i < mix->count; i++) {
        const uint64_t ticks = (uint64_t)(mix->regions[i].duration_ns * ticks_per_ns);
        prof_begin(mix->names[mix->regions[i].name]);
        for (const uint64_t start = bench_ticks(); bench_ticks() - start < ticks;)
            continue;
        prof_end();
    }
}

static bench_sample run_recorded(const bench_case *self)
{
    const bench_mix *mix = self->variant;
    const double ticks_per_ns = bench_ticks_per_ns();
    bench_path store = bench_path_join(bench_scratch(), "run.prof");
    comparison expected = comparison_create(mix);

    prof_session *session = bench_session_start(store.text, 0, note_live_times, &expected);
    spin_through(mix, ticks_per_ns);
    bench_session_finish(session);
    return check_and_measure(store.text, &expected);
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "Bytes on disk for 64 names in random order, lasting 50 ns to 5 us", 3);
    const uint64_t regions = bench_scaled(REGIONS);
    printf("All files of a store of %" PRIu64 " regions, divided by that number. Recorded regions "
           "spin;\nwritten ones have gaps of 20 to 50 ns. Every name and time is read back.\n",
           regions);

    bench_mix *uniform = bench_mix_create(regions, BENCH_UNIFORM);
    bench_mix *log_uniform = bench_mix_create(regions, BENCH_LOG_UNIFORM);
    bench_case cases[] = {
        {.name = "recorded, uniform durations", .run = run_recorded, .variant = uniform},
        {.name = "recorded, log-uniform durations", .run = run_recorded, .variant = log_uniform},
        {.name = "written, uniform durations", .run = run_written, .variant = uniform},
        {.name = "written, log-uniform durations", .run = run_written, .variant = log_uniform},
    };
    bench_run_rounds(cases, BENCH_LENGTH(cases));

    bench_table targets = bench_targets_create();
    for (size_t i = 0; i < BENCH_LENGTH(cases); i++)
        bench_target_at_most(&targets, cases[i].name, cases[i].bytes, 4, NULL);
    bench_table_finish(&targets);
    free(uniform);
    free(log_uniform);
    return 0;
}

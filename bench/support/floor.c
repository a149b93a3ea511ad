#include "support/floor.h"

#include "support/check.h"
#include "support/clock.h"
#include "support/team.h"

/* 16 KiB stay in the first-level cache, so that memory does not slow the floor. */
#define BUFFER_REGIONS 512

typedef struct slot {
    uint64_t tag;
    uint64_t ticks;
} slot;

typedef struct slot_pair {
    slot begin;
    slot end;
} slot_pair;

static void store_regions(unsigned thread_index, const void *context)
{
    (void)thread_index;
    const uint64_t regions = *(const uint64_t *)context;

    /* Volatile keeps every store, and adds no instruction. */
    _Alignas(64) volatile slot_pair buffer[BUFFER_REGIONS] = {0};
    for (uint64_t i = 0; i < regions; i++) {
        volatile slot_pair *pair = &buffer[i % BUFFER_REGIONS];
        pair->begin.tag = i;
        pair->begin.ticks = bench_ticks();
        pair->end.tag = i;
        pair->end.ticks = bench_ticks();
    }
    bench_check_count("floor", buffer[(regions - 1) % BUFFER_REGIONS].end.tag + 1, regions);
}

static bench_sample run_floor(const bench_case *self)
{
    uint64_t cpu_start = bench_cpu_ns();
    bench_team_times times = bench_team_run(self->threads, store_regions, &self->events);
    return (bench_sample){
        .wall_ns = times.mean_ns / (double)self->events,
        .cpu_ns = (double)(bench_cpu_ns() - cpu_start) / (double)(self->events * self->threads),
    };
}

bench_case bench_floor_case(unsigned threads, uint64_t regions)
{
    return (bench_case){.name = "floor",
                        .run = run_floor,
                        .events = regions,
                        .threads = threads,
                        .is_reference = true};
}

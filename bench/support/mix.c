#include "support/mix.h"

#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN_DURATION_NS 50.0
#define MAX_DURATION_NS 5000.0
#define MIN_GAP_NS 20.0
#define MAX_GAP_NS 50.0

static double uniform(unsigned short state[3], double min, double max)
{
    return min + (max - min) * erand48(state);
}

static double draw_duration(unsigned short state[3], bench_distribution distribution)
{
    if (distribution == BENCH_LOG_UNIFORM)
        return exp(uniform(state, log(MIN_DURATION_NS), log(MAX_DURATION_NS)));
    return uniform(state, MIN_DURATION_NS, MAX_DURATION_NS);
}

bench_mix *bench_mix_create(uint64_t count, bench_distribution distribution)
{
    bench_mix *mix = malloc(sizeof *mix + count * sizeof mix->regions[0]);
    if (!mix)
        bench_fail("out of memory");
    for (unsigned i = 0; i < BENCH_MIX_NAMES; i++)
        snprintf(mix->names[i], sizeof mix->names[i], "solver_phase_%02u", i);

    unsigned short state[3] = {1, 2, 3};
    mix->count = count;
    for (bench_mix_region *region = mix->regions; region < mix->regions + count; region++) {
        region->name = (uint8_t)uniform(state, 0, BENCH_MIX_NAMES);
        region->gap_ns = (uint8_t)lround(uniform(state, MIN_GAP_NS, MAX_GAP_NS));
        region->duration_ns = (uint16_t)lround(draw_duration(state, distribution));
    }
    return mix;
}

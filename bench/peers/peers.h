/* Other recorders, each recording empty regions of one name on one thread. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "support/rounds.h"

bench_run bench_run_otf2;
bench_run bench_run_lttng;
bench_run bench_run_sqlite;

/* NULL if bench_run_lttng can work here, else the reason. */
const char *bench_lttng_unavailable(void);

/* Turns the totals of a run into the figures for one region. */
static inline bench_sample bench_per_region(bench_sample totals, uint64_t regions)
{
    return (bench_sample){.wall_ns = totals.wall_ns / (double)regions,
                          .cpu_ns = totals.cpu_ns / (double)regions,
                          .bytes = totals.bytes / (double)regions};
}

#endif

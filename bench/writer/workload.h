/* The parallel writer workload: each thread writes the same events to a store of its own. */
#ifndef BENCH_WRITER_WORKLOAD_H
#define BENCH_WRITER_WORKLOAD_H

#include "support/mix.h"
#include "support/rounds.h"

/* One event in 300 is a kernel dispatch: 0.33%. */
#define BENCH_DISPATCH_PERIOD 300
#define BENCH_KERNELS 8

static inline bool bench_is_dispatch(uint64_t event_index)
{
    return event_index % BENCH_DISPATCH_PERIOD == BENCH_DISPATCH_PERIOD - 1;
}

typedef struct bench_store_kind {
    /* Creates the store, writes the first `events` of the mix, and closes it durably. */
    void (*write)(const char *path, const bench_mix *mix, uint64_t events);
    /* Fails unless the store holds them. */
    void (*expect)(const char *path, uint64_t events);
} bench_store_kind;

/* For a case whose variant is a mix. Time runs from the first open to the last close, and is not
 * divided by the events; bytes are one store's. */
bench_sample bench_write_in_parallel(const bench_case *self, bench_store_kind kind);

bench_run bench_write_prof;
bench_run bench_write_prof_singly;
bench_run bench_write_sqlite;

#endif

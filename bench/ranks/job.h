/* The store of a generated job: each step has a halo exchange with six neighbours, a sweep, and a
 * reduction. */
#ifndef BENCH_RANKS_JOB_H
#define BENCH_RANKS_JOB_H

#include <stdbool.h>
#include <stdint.h>

struct job_facts {
    uint64_t events;
    uint64_t wait_ns; /* of all ranks */
};

/* With `is_skewed`, each rank has a host of its own, whose clock has an offset and a drift. */
struct job_facts job_generate(const char *store, uint32_t ranks, uint32_t steps, bool is_skewed);

#endif

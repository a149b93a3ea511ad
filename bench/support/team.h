/* Threads that begin their work together, and all live until the last has finished. */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#include <stdint.h>

typedef void bench_work(unsigned thread_index, const void *context);

typedef struct bench_team_times {
    double mean_ns; /* of the threads' own wall times */
    double span_ns; /* from the first start to the last end */
} bench_team_times;

bench_team_times bench_team_run(unsigned threads, bench_work *work, const void *context);

#endif

/* What workload.c asks of the tool that it is linked with. */
#ifndef BENCH_HSA_WORKLOAD_H
#define BENCH_HSA_WORKLOAD_H

#include <stdint.h>

#define LAUNCHING_THREADS 4

void tool_start(const char *store);

/* Returns once the tool has dealt with that many dispatches. */
void tool_finish(uint64_t dispatches);

#endif

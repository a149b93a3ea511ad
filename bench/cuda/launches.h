/* What tracing adds to the launch of an empty kernel. */
#ifndef BENCH_CUDA_LAUNCHES_H
#define BENCH_CUDA_LAUNCHES_H

#include "support/table.h"

void bench_launches(bench_table *targets);

#endif

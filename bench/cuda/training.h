/* What tracing adds to a step of a PyTorch training loop, beside torch.profiler. */
#ifndef BENCH_CUDA_TRAINING_H
#define BENCH_CUDA_TRAINING_H

#include "support/table.h"

void bench_training(bench_table *targets);

#endif

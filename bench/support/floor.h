/* The least that recording a region can cost: two cycle-counter reads and two 16-byte stores. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "support/rounds.h"

bench_case bench_floor_case(unsigned threads, uint64_t regions);

#endif

/* The usual table for cases that record regions. */
#ifndef BENCH_COSTS_H
#define BENCH_COSTS_H

#include "support/rounds.h"

/* Prints each case's cost for one region, beside that of cases[0], which is the floor. */
void bench_costs_print(const bench_case *cases, size_t count);

#endif

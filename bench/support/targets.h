/* The table that holds each median against its target. */
#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include "support/table.h"

/* Finish it as any other table. */
bench_table bench_targets_create(void);

/* `unfit` is NULL, or the reason why this machine cannot judge the target. */
void bench_target_at_most(bench_table *targets, const char *what, bench_series measured,
                          double limit, const char *unfit);
void bench_target_at_least(bench_table *targets, const char *what, bench_series measured,
                           double limit, const char *unfit);

#endif

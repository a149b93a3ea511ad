/* One figure over the rounds of a run. */
#ifndef BENCH_SERIES_H
#define BENCH_SERIES_H

#define BENCH_MAX_ROUNDS 101

/* Empty for a case that was skipped, and so is whatever is computed from it. */
typedef struct bench_series {
    unsigned count;
    double values[BENCH_MAX_ROUNDS];
} bench_series;

typedef struct bench_spread {
    double min;
    double median;
    double max;
} bench_spread;

void bench_series_add(bench_series *series, double value);

/* `series` must not be empty. */
bench_spread bench_series_spread(bench_series series);

/* Divides round by round, so that a slow spell of the machine weighs on both sides. */
bench_series bench_series_ratio(bench_series numerator, bench_series denominator);

bench_series bench_series_times(bench_series series, double factor);
bench_series bench_series_inverse(bench_series series);

#endif

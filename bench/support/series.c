#include "support/series.h"

#include "support/check.h"

#include <stdlib.h>

void bench_series_add(bench_series *series, double value)
{
    if (series->count == BENCH_MAX_ROUNDS)
        bench_fail("more than %d rounds", BENCH_MAX_ROUNDS);
    series->values[series->count++] = value;
}

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

bench_spread bench_series_spread(bench_series series)
{
    qsort(series.values, series.count, sizeof series.values[0], compare_values);
    unsigned last = series.count - 1;
    return (bench_spread){
        .min = series.values[0],
        .median = (series.values[last / 2] + series.values[series.count / 2]) / 2,
        .max = series.values[last],
    };
}

bench_series bench_series_ratio(bench_series numerator, bench_series denominator)
{
    bench_series ratio = {0};
    for (unsigned i = 0; i < numerator.count && i < denominator.count; i++)
        bench_series_add(&ratio, numerator.values[i] / denominator.values[i]);
    return ratio;
}

bench_series bench_series_times(bench_series series, double factor)
{
    for (unsigned i = 0; i < series.count; i++)
        series.values[i] *= factor;
    return series;
}

bench_series bench_series_inverse(bench_series series)
{
    for (unsigned i = 0; i < series.count; i++)
        series.values[i] = 1 / series.values[i];
    return series;
}

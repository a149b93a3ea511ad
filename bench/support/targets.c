#include "support/targets.h"

#include "support/options.h"

#include <stdbool.h>

bench_table bench_targets_create(void)
{
    return bench_table_create("Target|Measured|Limit|Result");
}

static void add_target(bench_table *targets, const char *what, bench_series measured, double limit,
                       bool is_upper_limit, const char *unfit)
{
    bench_table_text(targets, "%s", what);
    bench_table_series(targets, measured);
    bench_table_text(targets, "%s %g", is_upper_limit ? "<=" : ">=", limit);

    if (!unfit && bench_options_get()->scale < 1)
        unfit = "shortened run";
    if (measured.count == 0) {
        bench_table_text(targets, "skipped");
    } else if (unfit) {
        bench_table_text(targets, "not judged: %s", unfit);
    } else {
        double median = bench_series_spread(measured).median;
        bool met = is_upper_limit ? median <= limit : median >= limit;
        bench_table_text(targets, "%s", met ? "met" : "MISSED");
    }
}

void bench_target_at_most(bench_table *targets, const char *what, bench_series measured,
                          double limit, const char *unfit)
{
    add_target(targets, what, measured, limit, true, unfit);
}

void bench_target_at_least(bench_table *targets, const char *what, bench_series measured,
                           double limit, const char *unfit)
{
    add_target(targets, what, measured, limit, false, unfit);
}

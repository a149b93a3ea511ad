#include "model/totals.h"

#include <math.h>

int prof_durations_merge(struct prof_durations *into, const struct prof_durations *from)
{
    if (!from->count)
        return 0;
    into->min_ns = into->count ? prof_lesser(into->min_ns, from->min_ns) : from->min_ns;
    into->max_ns = prof_greater(into->max_ns, from->max_ns);
    into->sum_ns = prof_capped_sum(into->sum_ns, from->sum_ns);
    into->count = prof_capped_sum(into->count, from->count);
    return prof_histogram_merge(&into->histogram, &from->histogram);
}

int prof_durations_add_summary(struct prof_durations *durations, const prof_summary *summary)
{
    const struct prof_durations totals = {
        .count = summary->count,
        .sum_ns = summary->total_ns,
        .min_ns = summary->min_ns,
        .max_ns = summary->max_ns,
    };
    int err = prof_durations_merge(durations, &totals);
    for (uint64_t i = 0; i + 1 < summary->histogram_length && !err; i += 2) {
        uint32_t bucket = prof_histogram_bucket(summary->histogram[i]);
        err =
            prof_histogram_add_to_bucket(&durations->histogram, bucket, summary->histogram[i + 1]);
    }
    return err;
}

bool prof_durations_percentile(const struct prof_durations *durations, uint32_t percent,
                               uint64_t *ns)
{
    uint64_t count = durations->count;
    /* count * percent / 100, rounded up, without overflow. */
    uint64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
    if (!rank)
        return false;
    if (rank == 1 || rank == count) {
        *ns = rank == 1 ? durations->min_ns : durations->max_ns;
        return true;
    }
    if (!prof_histogram_select(&durations->histogram, rank, ns))
        return false;
    *ns = prof_lesser(prof_greater(*ns, durations->min_ns), durations->max_ns);
    return true;
}

void prof_values_merge(struct prof_values *into, struct prof_values from)
{
    if (!from.count)
        return;
    into->min = into->count ? fmin(into->min, from.min) : from.min;
    into->max = into->count ? fmax(into->max, from.max) : from.max;
    into->sum += from.sum;
    into->count = prof_capped_sum(into->count, from.count);
}

void prof_values_add(struct prof_values *values, double value)
{
    prof_values_merge(values, (struct prof_values){!isnan(value), value, value, value});
}

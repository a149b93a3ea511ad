/* What is kept of many durations, and of many values. Calls that add return 0 or -ENOMEM. */
#ifndef PROF_MODEL_TOTALS_H
#define PROF_MODEL_TOTALS_H

#include "base/arithmetic.h"
#include "model/histogram.h"

#include <prof/record.h>

/** Starts as all zero. */
struct prof_durations {
    uint64_t count;
    uint64_t sum_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    struct prof_histogram histogram;
};

static inline int prof_durations_add(struct prof_durations *durations, uint64_t ns)
{
    if (__builtin_expect(ns < durations->min_ns || ns >= durations->max_ns, 0)) {
        durations->min_ns = durations->count ? prof_lesser(durations->min_ns, ns) : ns;
        durations->max_ns = prof_greater(durations->max_ns, ns);
    }
    durations->sum_ns = prof_capped_sum(durations->sum_ns, ns);
    durations->count++;
    return prof_histogram_add(&durations->histogram, ns);
}

int prof_durations_add_summary(struct prof_durations *durations, const prof_summary *summary);
int prof_durations_merge(struct prof_durations *into, const struct prof_durations *from);

/** The shortest duration that `percent` of all do not exceed, within 1.6%. False if unknown. */
bool prof_durations_percentile(const struct prof_durations *durations, uint32_t percent,
                               uint64_t *ns);

static inline void prof_durations_free(struct prof_durations *durations)
{
    prof_histogram_free(&durations->histogram);
}

/** NaN is left out. Starts as all zero. */
struct prof_values {
    uint64_t count;
    double sum;
    double min;
    double max;
};

void prof_values_merge(struct prof_values *into, struct prof_values from);
void prof_values_add(struct prof_values *values, double value);

#endif

/* Counters over time, in bounded memory: each reading while they fit, then the range and mean of
 * those in each stretch of time. */
#ifndef PROF_ANALYSIS_OVERVIEW_CURVES_H
#define PROF_ANALYSIS_OVERVIEW_CURVES_H

#include "analysis/overview/chart.h"

enum {
    PROF_MAX_CURVES = 1024,
    PROF_MAX_CURVE_POINTS = 8192
};

struct prof_point {
    uint64_t time_ns; /**< of the first reading */
    uint64_t count;
    double mean;
    double min;
    double max;
};

/** One counter of one process and agent. */
struct prof_curve {
    uint32_t name;
    uint32_t part;
    struct prof_chart_process process;
    char agent[PROF_LABEL_SIZE];
    char unit[PROF_LABEL_SIZE];
    bool is_rate;      /**< the counter is cumulative, and these are its increases per second */
    uint64_t grain_ns; /**< readings in one stretch of this length share a point; 0 while exact */
    struct prof_list points;
};

/** Starts as all zero. */
struct prof_curves {
    struct prof_list curves;
};

static inline struct prof_curve *prof_curve_at(const struct prof_curves *curves, uint32_t index)
{
    return (struct prof_curve *)curves->curves.items + index;
}

/** Readings may come in any order. `value` is finite. 0 or -ENOMEM. */
int prof_curves_add(struct prof_curves *curves, struct prof_curve *curve, uint64_t time_ns,
                    double value);

/** Sorts the points by time, and merges them until there are at most `limit`, which is 2 or more.
 */
void prof_curve_coarsen(struct prof_curve *curve, uint32_t limit);

void prof_curves_free(struct prof_curves *curves);

#endif

#include "analysis/overview/curves.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Shared evenly by the curves so far. The earliest keep more, but they are few. */
    SHARED_POINTS = 1 << 16
};

static bool share_a_point(const struct prof_curve *curve, uint64_t a_ns, uint64_t b_ns)
{
    return curve->grain_ns && (a_ns ^ b_ns) < curve->grain_ns;
}

static void merge(struct prof_point *into, const struct prof_point *point)
{
    into->count += point->count;
    const double share = (double)point->count / (double)into->count;
    into->time_ns = prof_lesser(into->time_ns, point->time_ns);
    into->min = fmin(into->min, point->min);
    into->max = fmax(into->max, point->max);
    /* Rounding must not take it out of the range. */
    into->mean = fmin(into->max, fmax(into->min, into->mean * (1 - share) + point->mean * share));
}

static int compare_times(const void *left, const void *right)
{
    const struct prof_point *a = left;
    const struct prof_point *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void prof_curve_coarsen(struct prof_curve *curve, uint32_t limit)
{
    struct prof_point *points = curve->points.items;
    if (!curve->points.count)
        return;
    qsort(points, curve->points.count, sizeof *points, compare_times);
    for (;;) {
        uint32_t kept = 1;
        for (uint32_t i = 1; i < curve->points.count; i++) {
            if (share_a_point(curve, points[kept - 1].time_ns, points[i].time_ns))
                merge(&points[kept - 1], &points[i]);
            else
                points[kept++] = points[i];
        }
        curve->points.count = kept;
        if (kept <= limit)
            return;
        /* A power of two, which at 2^63 leaves two points. */
        curve->grain_ns = curve->grain_ns ? curve->grain_ns * 2 : 1;
    }
}

int prof_curves_add(struct prof_curves *curves, struct prof_curve *curve, uint64_t time_ns,
                    double value)
{
    const struct prof_point reading = {time_ns, 1, value, value, value};
    struct prof_point *points = curve->points.items;
    const uint32_t count = curve->points.count;
    if (count && share_a_point(curve, points[count - 1].time_ns, time_ns)) {
        merge(&points[count - 1], &reading);
        return 0;
    }

    if (!prof_list_push(&curve->points, &reading, sizeof reading))
        return -ENOMEM;
    const uint32_t limit = (uint32_t)prof_greater(
        prof_lesser(SHARED_POINTS / curves->curves.count, PROF_MAX_CURVE_POINTS), 256);
    if (curve->points.count > limit)
        prof_curve_coarsen(curve, limit / 4 * 3);
    return 0;
}

void prof_curves_free(struct prof_curves *curves)
{
    for (uint32_t i = 0; i < curves->curves.count; i++)
        prof_list_free(&prof_curve_at(curves, i)->points);
    prof_list_free(&curves->curves);
}

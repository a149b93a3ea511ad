#include "report/report.h"

static struct prof_cell percentile_cell(const struct prof_durations *durations, uint32_t percent)
{
    uint64_t ns = 0;
    return prof_durations_percentile(durations, percent, &ns) ? prof_count_cell(ns) : PROF_NO_CELL;
}

struct prof_cell prof_duration_cell(const struct prof_durations *durations, int field)
{
    if (field == PROF_CELL_CALLS)
        return prof_count_cell(durations->count);
    if (field == PROF_CELL_SUM)
        return prof_count_cell(durations->sum_ns);
    if (!durations->count)
        return PROF_NO_CELL;
    switch (field) {
    case PROF_CELL_MEAN:
        return prof_count_cell(durations->sum_ns / durations->count);
    case PROF_CELL_MIN:
        return prof_count_cell(durations->min_ns);
    case PROF_CELL_MAX:
        return prof_count_cell(durations->max_ns);
    case PROF_CELL_P50:
        return percentile_cell(durations, 50);
    case PROF_CELL_P90:
        return percentile_cell(durations, 90);
    case PROF_CELL_P99:
        return percentile_cell(durations, 99);
    default:
        return PROF_NO_CELL;
    }
}

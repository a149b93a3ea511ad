#include "analysis/compare/comparison.h"

#include <errno.h>

static int add_row(struct prof_comparison *comparison, enum prof_compared_kind kind,
                   enum prof_side side, const char *name, struct prof_compared_times times)
{
    struct prof_compared_rows *rows = &comparison->of[kind];
    uint32_t number = 0;
    if (prof_strings_number(&comparison->strings, name ? name : PROF_UNNAMED, &number))
        return -ENOMEM;
    struct prof_compared_row *row = prof_keyed_obtain(&rows->rows, number, sizeof *row);
    if (!row)
        return -ENOMEM;
    row->name = prof_strings_text(&comparison->strings, number);
    prof_capped_add(&row->in[side].calls, times.calls);
    prof_capped_add(&row->in[side].total_ns, times.total_ns);
    prof_capped_add(&row->in[side].self_ns, times.self_ns);
    prof_capped_add(&rows->all.in[side].calls, times.calls);
    prof_capped_add(&rows->all.in[side].total_ns, times.self_ns);
    return 0;
}

static int add_regions(struct prof_comparison *comparison, enum prof_side side,
                       const struct prof_profile *profile)
{
    struct prof_region_rows regions;
    int err = prof_profile_regions(profile, PROF_VIEW_FLAT, &regions);
    if (err)
        return err;
    const struct prof_region_row *rows = regions.rows.items;
    for (uint32_t i = 0; i < regions.rows.count && !err; i++) {
        const struct prof_compared_times times = {rows[i].durations->count, rows[i].total_ns,
                                                  rows[i].self_ns};
        if (times.calls)
            err = add_row(comparison, PROF_COMPARED_REGIONS, side,
                          prof_strings_text(&profile->strings, rows[i].name), times);
    }
    prof_region_rows_free(&regions);
    return err;
}

int prof_comparison_add(struct prof_comparison *comparison, enum prof_side side,
                        const struct prof_profile *profile)
{
    int err = add_regions(comparison, side, profile);
    const struct prof_list *kernels = &profile->totals[PROF_KIND_DISPATCH].rows.list;
    const struct prof_totals_row *rows = kernels->items;
    for (uint32_t i = 0; i < kernels->count && !err; i++) {
        const struct prof_durations *durations = &rows[i].durations;
        err = add_row(
            comparison, PROF_COMPARED_KERNELS, side, rows[i].name,
            (struct prof_compared_times){durations->count, durations->sum_ns, durations->sum_ns});
    }
    return err;
}

uint64_t prof_tolerance_floor_ns(const struct prof_tolerance *tolerance,
                                 const struct prof_compared_rows *rows)
{
    double share_ns = (double)rows->all.in[PROF_OLD].total_ns * tolerance->floor_percent / 100;
    return prof_greater(tolerance->floor_ns, share_ns < 0x1p64 ? (uint64_t)share_ns : UINT64_MAX);
}

static bool judge(struct prof_compared_row *row, double growth_percent, uint64_t floor_ns)
{
    uint64_t old_ns = row->in[PROF_OLD].total_ns;
    uint64_t new_ns = row->in[PROF_NEW].total_ns;
    /* The quotient rounds as the typed percentage did, so a growth of just that much passes. */
    row->has_regressed =
        row->in[PROF_OLD].calls && new_ns > old_ns && new_ns >= floor_ns &&
        (!old_ns || (double)(new_ns - old_ns) * 100 / (double)old_ns > growth_percent);
    return row->has_regressed;
}

uint32_t prof_comparison_judge(struct prof_comparison *comparison,
                               const struct prof_tolerance *tolerance)
{
    uint32_t count = 0;
    for (size_t kind = 0; kind < PROF_COMPARED_KINDS; kind++) {
        struct prof_compared_rows *rows = &comparison->of[kind];
        struct prof_compared_row *each = rows->rows.list.items;
        uint64_t floor_ns = prof_tolerance_floor_ns(tolerance, rows);
        count += judge(&rows->all, tolerance->growth_percent, floor_ns);
        for (uint32_t i = 0; i < rows->rows.list.count; i++)
            count += judge(&each[i], tolerance->growth_percent, floor_ns);
    }
    return count;
}

bool prof_comparison_overlaps(const struct prof_comparison *comparison)
{
    for (size_t kind = 0; kind < PROF_COMPARED_KINDS; kind++) {
        const struct prof_list *list = &comparison->of[kind].rows.list;
        const struct prof_compared_row *rows = list->items;
        for (uint32_t i = 0; i < list->count; i++) {
            if (rows[i].in[PROF_OLD].calls && rows[i].in[PROF_NEW].calls)
                return true;
        }
    }
    return false;
}

void prof_comparison_free(struct prof_comparison *comparison)
{
    for (size_t kind = 0; kind < PROF_COMPARED_KINDS; kind++)
        prof_keyed_free(&comparison->of[kind].rows);
    prof_strings_free(&comparison->strings);
    *comparison = (struct prof_comparison){0};
}

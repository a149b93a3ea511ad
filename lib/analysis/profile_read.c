/* Feeds a whole run to a profile, and lets the reader skip what the filter rules out. */
#include "analysis/profile.h"
#include "analysis/scan.h"

static int visit_batch(const prof_batch *batch, void *part)
{
    return prof_profile_add_batch(part, batch);
}

static struct prof_period window_of(const struct prof_filter *filter, uint64_t origin_ns,
                                    int64_t shift)
{
    struct prof_period window = PROF_PERIOD_ALL;
    if (filter->from_ns)
        window.start_ns = prof_shifted(prof_capped_sum(origin_ns, filter->from_ns), -shift);
    if (filter->to_ns)
        window.end_ns = prof_shifted(prof_capped_sum(origin_ns, filter->to_ns), -shift);
    return window;
}

static int read_part(struct prof_profile *profile, prof_reader *reader, uint32_t index,
                     const struct prof_timeline *timeline, uint64_t origin_ns)
{
    const struct prof_filter *filter = profile->filter;
    prof_part_info info = prof_scan_part_info(reader, index);
    if (!prof_filter_may_take_part(filter, info.rank))
        return 0;
    prof_health_add_part(&profile->health, &info);

    struct prof_profile_part part = prof_profile_begin_part(profile, info.rank);
    part.shift = prof_timeline_shift(timeline, &info);
    part.window = window_of(filter, origin_ns, part.shift);
    const prof_query query = {
        .from_ns = part.window.start_ns,
        .to_ns = filter->to_ns ? part.window.end_ns : 0,
        .thread = prof_filter_only_thread(filter),
    };
    int err = prof_scan_part(reader, index, query, visit_batch, &part);
    int finish_err = prof_profile_finish_part(&part);
    return err ? err : finish_err;
}

int prof_profile_read(struct prof_profile *profile, prof_reader *reader)
{
    const struct prof_timeline timeline = prof_timeline_of(reader);
    uint64_t origin_ns = 0;
    int err = 0;
    if (prof_filter_has_window(profile->filter))
        err = prof_timeline_origin(&timeline, reader, &origin_ns);

    uint32_t part_count = prof_scan_selected_run(reader, NULL).part_count;
    for (uint32_t i = 0; i < part_count && !err; i++)
        err = read_part(profile, reader, i, &timeline, origin_ns);
    return err;
}

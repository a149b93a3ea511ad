#include "analysis/clocks/timeline.h"

#include "analysis/run/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    SCAN_ENOUGH = 1
};

struct search {
    uint64_t earliest_ns;
    bool first_batch_only;
};

static int note_earliest(const prof_batch *batch, void *user)
{
    struct search *search = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (prof_kind_is_event(record->kind))
            search->earliest_ns =
                prof_lesser(search->earliest_ns, prof_record_span(record).start_ns);
    }
    bool found = search->earliest_ns != UINT64_MAX;
    return (search->first_batch_only && found) || !search->earliest_ns ? SCAN_ENOUGH : 0;
}

/* The first batch gives a bound, and few events begin before it: mostly the enclosing regions. */
static int find_earliest(prof_reader *reader, uint32_t part, uint64_t *earliest_ns)
{
    struct search search = {.earliest_ns = UINT64_MAX, .first_batch_only = true};
    prof_query query = {.kinds = PROF_KINDS_EVENTS};
    int err = prof_scan_part(reader, part, query, note_earliest, &search);
    if (err == SCAN_ENOUGH && search.earliest_ns) {
        search.first_batch_only = false;
        query.to_ns = search.earliest_ns;
        err = prof_scan_part(reader, part, query, note_earliest, &search);
    }
    *earliest_ns = search.earliest_ns;
    return err == SCAN_ENOUGH ? 0 : err;
}

int prof_timeline_origin(const struct prof_timeline *timeline, prof_reader *reader,
                         uint64_t *origin_ns)
{
    uint64_t origin = UINT64_MAX;
    for (uint32_t i = 0; i < timeline->part_count; i++) {
        const struct prof_alignment alignment = prof_timeline_align(timeline, i);
        uint64_t earliest_ns = 0;
        int err = find_earliest(reader, i, &earliest_ns);
        if (err)
            return err;
        if (earliest_ns != UINT64_MAX)
            origin = prof_lesser(origin, prof_align(&alignment, earliest_ns));
    }
    *origin_ns = origin == UINT64_MAX ? 0 : origin;
    return 0;
}

int64_t prof_clock_offset_ns(const struct prof_clock *clock)
{
    const struct prof_alignment_point *first = clock->alignment.points.items;
    uint64_t own_ns = clock->span.start_ns;
    if (own_ns > clock->span.end_ns)
        own_ns = clock->alignment.points.count ? first->own_ns : 0;
    return (int64_t)(prof_align(&clock->alignment, own_ns) - own_ns);
}

bool prof_clock_drift(const struct prof_clock *clock, double *drift)
{
    const struct prof_period span = clock->span;
    if (span.start_ns >= span.end_ns || clock->method == PROF_CLOCK_CALENDAR)
        return false;
    const struct prof_period aligned = prof_align_period(&clock->alignment, span);
    const double own_ns = (double)(span.end_ns - span.start_ns);
    *drift = ((double)(aligned.end_ns - aligned.start_ns) - own_ns) / own_ns;
    return true;
}

const char *prof_clock_method_name(enum prof_clock_method method)
{
    static const char *const names[] = {
        [PROF_CLOCK_REFERENCE] = "reference", [PROF_CLOCK_MEASURED] = "measured",
        [PROF_CLOCK_MESSAGES] = "messages",   [PROF_CLOCK_ONE_WAY] = "one_way",
        [PROF_CLOCK_CALENDAR] = "calendar",
    };
    return names[method];
}

struct prof_clock_summary prof_timeline_summary(const struct prof_timeline *timeline)
{
    struct prof_clock_summary summary = {0};
    for (uint32_t i = 0; i < timeline->clocks.count; i++) {
        const struct prof_clock *clock = prof_timeline_clock(timeline, i);
        if (!clock->parts)
            continue;
        summary.count++;
        summary.by_method[clock->method]++;
        summary.worst = clock->method > summary.worst ? clock->method : summary.worst;
        if (prof_clock_method_has_bound(clock->method))
            summary.error_ns = prof_greater(summary.error_ns, clock->error_ns);
        else
            summary.unbounded_with_ranks += clock->rank >= 0;
    }
    return summary;
}

void prof_timeline_free(struct prof_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->clocks.count; i++)
        prof_alignment_free(&prof_timeline_clock(timeline, i)->alignment);
    prof_list_free(&timeline->clocks);
    prof_strings_free(&timeline->hosts);
    free(timeline->clock_of_part);
    *timeline = (struct prof_timeline){0};
}

#include "analysis/overview/part.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define HIDDEN_NAME UINT32_MAX

/* HIDDEN_NAME if the filter rules it out, and 0 without memory. */
static uint32_t name_of_region(struct prof_overview_part *part, const prof_region *region)
{
    const uint32_t *names = part->site_names.items;
    if (region->site < part->site_names.count && names[region->site])
        return names[region->site];

    struct prof_overview *overview = part->overview;
    const uint32_t name = prof_filter_takes_category(part->scan->filter, region->category)
                              ? prof_overview_name(&overview->names, region->name)
                              : HIDDEN_NAME;
    if (region->site) {
        uint32_t *cached = prof_list_reach(&part->site_names, region->site, sizeof *cached);
        if (cached)
            *cached = name;
    }
    return name;
}

static bool is_on_same_lane(const prof_record *record, const prof_region *first)
{
    return record && record->kind == PROF_KIND_REGION && record->thread == first->header.thread &&
           ((const prof_region *)record)->track == first->track;
}

/* Takes the regions of one lane from *next on, and leaves *next at the record after them. */
static int add_regions(struct prof_overview_part *part, const prof_batch *batch,
                       const prof_record **next)
{
    const prof_region *first = (const prof_region *)*next;
    const struct prof_period window = part->scan->window;
    bool wanted = prof_scan_takes_thread(part->scan, first->header.thread);
    struct prof_view of_first;
    prof_view_of(*next, &of_first);
    struct prof_chart_lane *lane = NULL;
    const prof_record *record = *next;
    for (; is_on_same_lane(record, first); record = prof_batch_next(batch, record)) {
        const prof_region *region = (const prof_region *)record;
        struct prof_period span = {region->start_ns, region->end_ns};
        if (!wanted || !prof_period_cut(&span, window))
            continue;
        const uint32_t name = name_of_region(part, region);
        if (name == HIDDEN_NAME)
            continue;
        if (!name || (!lane && prof_overview_lane_of(part, &of_first, &lane)))
            return -ENOMEM;
        wanted = lane != NULL;
        if (!wanted || (region->depth < lane->strips.count &&
                        prof_strip_add_quickly(prof_lane_strip(lane, region->depth), span, name)))
            continue;
        if (prof_chart_add(&part->overview->chart, lane, region->depth, span, name))
            return -ENOMEM;
    }
    *next = record;
    return 0;
}

static int add_to_lane(struct prof_overview_part *part, const struct prof_view *event)
{
    struct prof_chart_lane *lane = NULL;
    int err = prof_overview_lane_of(part, event, &lane);
    if (err || !lane)
        return err;
    const uint32_t name = prof_overview_name(&part->overview->names, event->name);
    return name ? prof_chart_add(&part->overview->chart, lane, 0, event->span, name) : -ENOMEM;
}

static int add_curve(struct prof_overview_part *part, const struct prof_view *event,
                     uint32_t *number)
{
    struct prof_overview *overview = part->overview;
    struct prof_list *curves = &overview->curves.curves;
    const bool has_room =
        curves->count - part->first_curve < PROF_MAX_CURVES / overview->parts_drawn;
    const uint32_t name =
        has_room ? prof_overview_name(&overview->names, event->name) : PROF_NAME_LEFT_OUT;
    if (name == PROF_NAME_LEFT_OUT) {
        overview->curves_left_out++;
        *number = PROF_OVERVIEW_REFUSED;
        return 0;
    }
    struct prof_curve *curve = name ? prof_list_append(curves, sizeof *curve) : NULL;
    if (!curve)
        return -ENOMEM;
    *curve = (struct prof_curve){.name = name,
                                 .part = part->scan->index,
                                 .process = prof_overview_process(part, event),
                                 .is_rate = event->is_cumulative};
    const char *agent = prof_catalog_label(&part->scan->catalog, PROF_KIND_AGENT, event->agent);
    snprintf(curve->agent, sizeof curve->agent, "%s", agent ? agent : "");
    snprintf(curve->unit, sizeof curve->unit, "%s", event->unit ? event->unit : "");
    *number = curves->count;
    return 0;
}

/* NULL if there is no room for it. */
static int curve_of(struct prof_overview_part *part, const struct prof_view *event,
                    struct prof_curve **curve)
{
    /* By a hash, so that the names of those left out take no room. */
    struct known_curve {
        struct curve_key {
            const char *agent;
            uint64_t name_hash;
            uint64_t pid;
        } key;
        uint32_t number;
    };
    const struct curve_key key = {
        .agent = prof_catalog_label(&part->scan->catalog, PROF_KIND_AGENT, event->agent),
        .name_hash = event->name ? prof_key_of_bytes(event->name, strlen(event->name)) : 0,
        .pid = prof_overview_process(part, event).pid,
    };
    struct known_curve *known = prof_keyed_match(&part->curves, &key, sizeof key, sizeof *known);
    if (!known || (!known->number && add_curve(part, event, &known->number)))
        return -ENOMEM;
    *curve = known->number == PROF_OVERVIEW_REFUSED
                 ? NULL
                 : prof_curve_at(&part->overview->curves, known->number - 1);
    return 0;
}

static int add_reading(struct prof_overview_part *part, const struct prof_view *reading)
{
    double value = reading->value;
    if (reading->is_cumulative) {
        struct prof_growth growth;
        if (prof_counter_series_advance(&part->counter_series, reading, &growth))
            return -ENOMEM;
        value = growth.ns ? growth.increase * 1e9 / (double)growth.ns : NAN;
    }
    struct prof_curve *curve = NULL;
    int err = isfinite(value) ? curve_of(part, reading, &curve) : 0;
    if (err || !curve)
        return err;
    const uint64_t time_ns = prof_align(&part->scan->alignment, reading->span.start_ns);
    prof_period_cover(&part->overview->span, (struct prof_period){time_ns, time_ns});
    return prof_curves_add(&part->overview->curves, curve, time_ns, value);
}

static int add_other(struct prof_overview_part *part, const prof_record *record)
{
    struct prof_view event;
    if (!prof_kind_is_event(record->kind))
        return prof_scan_note(part->scan, record);
    if (!prof_scan_selects(part->scan, record, &event))
        return 0;
    if (event.kind->shape == PROF_SHAPE_VALUE)
        return add_reading(part, &event);
    if (event.kind->shape == PROF_SHAPE_SAMPLE)
        return prof_sample_tree_add(&part->overview->samples, &part->overview->names, part->scan,
                                    (const prof_cpu_sample *)record);
    return add_to_lane(part, &event);
}

static int add_batch(const prof_batch *batch, void *part)
{
    int err = 0;
    const prof_record *record = prof_batch_next(batch, NULL);
    while (record && !err) {
        if (record->kind == PROF_KIND_REGION) {
            err = add_regions(part, batch, &record);
        } else {
            err = add_other(part, record);
            record = prof_batch_next(batch, record);
        }
    }
    return err;
}

int prof_overview_add_part(struct prof_overview *overview, struct prof_scan *scan, uint64_t kinds)
{
    struct prof_overview_part part = {overview, scan, .first_curve = overview->curves.curves.count};
    const uint32_t first_lane = overview->chart.lanes.count;
    const prof_query query = prof_scan_query(scan, kinds | PROF_KINDS_DESCRIPTIONS);
    const int err = prof_scan_part(scan->run->reader, scan->index, query, add_batch, &part);
    for (uint32_t i = first_lane; i < overview->chart.lanes.count; i++)
        prof_period_cover(&overview->span,
                          prof_lane_finish(prof_lane_at(&overview->chart, i), &scan->alignment));
    prof_counter_series_free(&part.counter_series);
    prof_list_free(&part.site_names);
    prof_keyed_free(&part.lanes);
    prof_keyed_free(&part.curves);
    return err;
}

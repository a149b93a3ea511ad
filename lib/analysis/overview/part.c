#include "analysis/overview/part.h"

#include "analysis/run/scan.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Sites are small numbers. One that is not would make the cache huge, and goes without. */
#define MAX_CACHED_SITE (UINT32_C(1) << 20)

#define HIDDEN_NAME UINT32_MAX

void prof_overview_begin_part(struct prof_overview_part *part, struct prof_overview *overview,
                              prof_reader *reader, const struct prof_timeline *timeline,
                              uint32_t index)
{
    *part = (struct prof_overview_part){
        .overview = overview,
        .index = index,
        .alignment = prof_timeline_align(timeline, index),
        .catalog = {.strings = &part->strings},
        .first_lane = overview->chart.lanes.count,
        .first_curve = overview->curves.curves.count,
    };
    const prof_part_info info = prof_scan_part_info(reader, index);
    part->catalog.launcher_rank = info.rank;
    snprintf(part->hostname, sizeof part->hostname, "%s", info.hostname);
    part->window = prof_filter_window(overview->filter, overview->origin_ns, &part->alignment);
}

/* HIDDEN_NAME if the filter rules it out, and 0 without memory. */
static uint32_t name_of_region(struct prof_overview_part *part, const prof_region *region)
{
    const uint32_t *names = part->site_names.items;
    if (region->site < part->site_names.count && names[region->site])
        return names[region->site];

    struct prof_overview *overview = part->overview;
    const uint32_t name = prof_filter_takes_category(overview->filter, region->category)
                              ? prof_overview_name(&overview->names, region->name)
                              : HIDDEN_NAME;
    if (region->site && region->site < MAX_CACHED_SITE) {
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
    const struct prof_period window = part->window;
    bool wanted =
        prof_filter_takes_thread(part->overview->filter, &part->catalog, first->header.thread);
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
        if (!name || (!lane && prof_overview_lane_of(part, record, &lane)))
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

static int add_to_lane(struct prof_overview_part *part, const prof_record *event,
                       const struct prof_observation *seen)
{
    struct prof_chart_lane *lane = NULL;
    int err = prof_overview_lane_of(part, event, &lane);
    if (err || !lane)
        return err;
    const uint32_t name = prof_overview_name(&part->overview->names, seen->name);
    return name ? prof_chart_add(&part->overview->chart, lane, 0, seen->span, name) : -ENOMEM;
}

static int add_curve(struct prof_overview_part *part, struct prof_catalog_process process,
                     const struct prof_observation *seen, uint32_t *number)
{
    struct prof_overview *overview = part->overview;
    struct prof_list *curves = &overview->curves.curves;
    const bool has_room =
        curves->count - part->first_curve < PROF_MAX_CURVES / overview->parts_drawn;
    const uint32_t name =
        has_room ? prof_overview_name(&overview->names, seen->name) : PROF_NAME_LEFT_OUT;
    if (name == PROF_NAME_LEFT_OUT) {
        overview->curves_left_out++;
        *number = PROF_OVERVIEW_REFUSED;
        return 0;
    }
    struct prof_curve *curve = name ? prof_list_append(curves, sizeof *curve) : NULL;
    if (!curve)
        return -ENOMEM;
    *curve = (struct prof_curve){
        .name = name, .part = part->index, .process = process, .is_rate = seen->cumulative};
    const char *agent = seen->agent.address;
    snprintf(curve->agent, sizeof curve->agent, "%s", agent ? agent : "");
    snprintf(curve->unit, sizeof curve->unit, "%s", seen->unit ? seen->unit : "");
    *number = curves->count;
    return 0;
}

/* NULL if there is no room for it. */
static int curve_of(struct prof_overview_part *part, uint32_t thread,
                    const struct prof_observation *seen, struct prof_curve **curve)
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
    const struct prof_catalog_process process = prof_catalog_process_of(&part->catalog, thread);
    const struct curve_key key = {
        .agent = seen->agent.address,
        .name_hash = seen->name ? prof_key_of_bytes(seen->name, strlen(seen->name)) : 0,
        .pid = process.pid,
    };
    struct known_curve *known = prof_keyed_match(&part->curves, &key, sizeof key, sizeof *known);
    if (!known || (!known->number && add_curve(part, process, seen, &known->number)))
        return -ENOMEM;
    *curve = known->number == PROF_OVERVIEW_REFUSED
                 ? NULL
                 : prof_curve_at(&part->overview->curves, known->number - 1);
    return 0;
}

static int add_reading(struct prof_overview_part *part, const prof_counter_value *reading,
                       const struct prof_observation *seen)
{
    double value = reading->value;
    if (seen->cumulative) {
        struct prof_growth growth;
        if (prof_counter_series_advance(&part->counter_series, reading, &growth))
            return -ENOMEM;
        value = growth.ns ? growth.increase * 1e9 / (double)growth.ns : NAN;
    }
    struct prof_curve *curve = NULL;
    int err = isfinite(value) ? curve_of(part, reading->header.thread, seen, &curve) : 0;
    if (err || !curve)
        return err;
    const uint64_t time_ns = prof_align(&part->alignment, reading->time_ns);
    prof_period_cover(&part->overview->span, (struct prof_period){time_ns, time_ns});
    return prof_curves_add(&part->overview->curves, curve, time_ns, value);
}

static int add_event(struct prof_overview_part *part, const prof_record *event)
{
    struct prof_overview *overview = part->overview;
    struct prof_observation seen;
    prof_observe(event, &part->catalog, &seen);
    if (!prof_filter_takes_thread(overview->filter, &part->catalog, event->thread) ||
        !prof_filter_takes_category(overview->filter, seen.category) ||
        !prof_period_cut(&seen.span, part->window))
        return 0;
    if (event->kind == PROF_KIND_COUNTER_VALUE)
        return add_reading(part, (const prof_counter_value *)event, &seen);
    if (event->kind == PROF_KIND_CPU_SAMPLE)
        return prof_sample_tree_add(&overview->samples, &overview->names, part->index,
                                    (const prof_cpu_sample *)event);
    return add_to_lane(part, event, &seen);
}

static int add_other(struct prof_overview_part *part, const prof_record *record)
{
    if (prof_is_event(record))
        return add_event(part, record);
    /* The symbolizer has not met this part if another process read it for the totals. */
    struct prof_symbols *symbols = part->overview->samples.symbols;
    if (record->kind == PROF_KIND_MODULE && symbols)
        return prof_symbols_add_module(symbols, part->index, (const prof_module_info *)record);
    int err = prof_overview_add_place(part, record);
    return err ? err : prof_catalog_add(&part->catalog, record);
}

int prof_overview_add_batch(const prof_batch *batch, void *part)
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

void prof_overview_finish_part(struct prof_overview_part *part)
{
    struct prof_overview *overview = part->overview;
    for (uint32_t i = part->first_lane; i < overview->chart.lanes.count; i++)
        prof_period_cover(&overview->span,
                          prof_lane_finish(prof_lane_at(&overview->chart, i), &part->alignment));
    prof_catalog_free(&part->catalog);
    prof_strings_free(&part->strings);
    prof_keyed_free(&part->places);
    prof_counter_series_free(&part->counter_series);
    prof_list_free(&part->site_names);
    prof_keyed_free(&part->lanes);
    prof_keyed_free(&part->curves);
}

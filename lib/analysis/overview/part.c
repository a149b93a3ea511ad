/* Adds the records of one part to an overview. */
#include "analysis/overview/overview.h"
#include "analysis/profile/counter_series.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NODES = 1 << 18, /* of the tree of samples */
    TREE_IS_FULL = 1
};

struct part_reading {
    struct prof_overview *overview;
    struct prof_scan *scan;
    struct prof_counter_series counter_series;
    struct prof_list site_names;

    /* Both give an index in the overview plus 1, or NO_ROOM. */
    struct prof_keyed_list lanes;
    struct prof_keyed_list curves;
    uint32_t first_curve;
    uint32_t host_lanes;
    uint32_t gpu_lanes;
};

#define NO_ROOM UINT32_MAX

static struct prof_chart_process process_of(const struct part_reading *part,
                                            const struct prof_view *event)
{
    const struct prof_catalog *catalog = &part->scan->catalog;
    const prof_process_info *process = prof_catalog_process_of(catalog, event->record->thread);
    return (struct prof_chart_process){process->pid, prof_catalog_rank(catalog, process)};
}

/* ---- Which lane an event belongs in, what that is called, and whether there is room for it ----
 */

/* Shared evenly by the parts that are drawn. GPUs have their own, lest threads crowd them out. */
enum {
    MAX_HOST_LANES = 1024,
    MAX_GPU_LANES = 512
};

static enum prof_lane_kind lane_kind_of(const struct prof_view *event)
{
    static const enum prof_lane_kind of_thread[] = {[PROF_SHAPE_REGION] = PROF_LANE_REGIONS,
                                                    [PROF_SHAPE_CALL] = PROF_LANE_CALLS,
                                                    [PROF_SHAPE_INSTANT] = PROF_LANE_MARKS};
    switch (event->lane_kind) {
    case PROF_KIND_TRACK:
        return PROF_LANE_TRACK;
    case PROF_KIND_STREAM:
        return PROF_LANE_STREAM;
    case PROF_KIND_QUEUE:
        return PROF_LANE_QUEUE;
    case PROF_KIND_AGENT:
        return PROF_LANE_DEVICE;
    default:
        return event->kind->shape <= PROF_SHAPE_INSTANT ? of_thread[event->kind->shape]
                                                        : PROF_LANE_RANGES;
    }
}

static void label_lane(const struct prof_catalog *catalog, const struct prof_view *event,
                       struct prof_chart_lane *lane)
{
    const char *name = prof_catalog_label(catalog, event->lane_kind, event->lane);
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s %" PRIu32,
             lane->kind == PROF_LANE_DEVICE ? "device"
                                            : prof_kind_row(event->lane_kind)->schema.name,
             lane->id);
    const prof_record *described = prof_catalog_get(catalog, event->lane_kind, event->lane);
    const char *agent = lane->kind == PROF_LANE_STREAM || lane->kind == PROF_LANE_QUEUE
                            ? prof_catalog_label(catalog, PROF_KIND_AGENT, described->agent)
                            : NULL;
    snprintf(lane->label, sizeof lane->label, "%s%s%s", name && *name ? name : numbered,
             agent ? " on " : "", agent ? agent : "");
}

static bool take_room(struct part_reading *part, const struct prof_view *event)
{
    const prof_thread_info *first = prof_catalog_at(&part->scan->catalog, PROF_KIND_THREAD, 0);
    /* Its events may come after those of many workers, and it is the one that a reader seeks. */
    if (lane_kind_of(event) == PROF_LANE_REGIONS && first && event->lane == first->id)
        return true;
    const bool is_gpu = lane_kind_of(event) >= PROF_LANE_STREAM;
    uint32_t *taken = is_gpu ? &part->gpu_lanes : &part->host_lanes;
    if (*taken >= (is_gpu ? MAX_GPU_LANES : MAX_HOST_LANES) / part->overview->parts_drawn)
        return false;
    ++*taken;
    return true;
}

static int add_lane(struct part_reading *part, const struct prof_view *event, uint32_t *number)
{
    struct prof_overview *overview = part->overview;
    if (!take_room(part, event)) {
        overview->lanes_left_out++;
        *number = NO_ROOM;
        return 0;
    }
    struct prof_chart_lane *lane = prof_list_append(&overview->chart.lanes, sizeof *lane);
    if (!lane)
        return -ENOMEM;
    lane->kind = lane_kind_of(event);
    lane->id = event->lane;
    lane->part = part->scan->index;
    lane->process = process_of(part, event);
    snprintf(lane->hostname, sizeof lane->hostname, "%s", part->scan->info.hostname);
    label_lane(&part->scan->catalog, event, lane);
    *number = overview->chart.lanes.count;
    return 0;
}

/* The lane is valid until the next call, and NULL if there is no room for it. */
static int lane_of(struct part_reading *part, const struct prof_view *event,
                   struct prof_chart_lane **lane)
{
    uint32_t *number = prof_keyed_obtain(&part->lanes, prof_pair(lane_kind_of(event), event->lane),
                                         sizeof *number);
    if (!number || (!*number && add_lane(part, event, number)))
        return -ENOMEM;
    *lane = *number == NO_ROOM ? NULL : prof_lane_at(&part->overview->chart, *number - 1);
    return 0;
}

/* ---- Events ---- */

#define HIDDEN_NAME UINT32_MAX

/* HIDDEN_NAME if the filter rules it out, and 0 without memory. */
static uint32_t name_of_region(struct part_reading *part, const prof_region *region)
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
static int add_regions(struct part_reading *part, const prof_batch *batch, const prof_record **next)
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
        if (!name || (!lane && lane_of(part, &of_first, &lane)))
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

static int add_to_lane(struct part_reading *part, const struct prof_view *event)
{
    struct prof_chart_lane *lane = NULL;
    int err = lane_of(part, event, &lane);
    if (err || !lane)
        return err;
    const uint32_t name = prof_overview_name(&part->overview->names, event->name);
    return name ? prof_chart_add(&part->overview->chart, lane, 0, event->span, name) : -ENOMEM;
}

static int add_curve(struct part_reading *part, const struct prof_view *event, uint32_t *number)
{
    struct prof_overview *overview = part->overview;
    struct prof_list *curves = &overview->curves.curves;
    const bool has_room =
        curves->count - part->first_curve < PROF_MAX_CURVES / overview->parts_drawn;
    const uint32_t name =
        has_room ? prof_overview_name(&overview->names, event->name) : PROF_NAME_LEFT_OUT;
    if (name == PROF_NAME_LEFT_OUT) {
        overview->curves_left_out++;
        *number = NO_ROOM;
        return 0;
    }
    struct prof_curve *curve = name ? prof_list_append(curves, sizeof *curve) : NULL;
    if (!curve)
        return -ENOMEM;
    *curve = (struct prof_curve){.name = name,
                                 .part = part->scan->index,
                                 .process = process_of(part, event),
                                 .is_rate = event->is_cumulative};
    const char *agent = prof_catalog_label(&part->scan->catalog, PROF_KIND_AGENT, event->agent);
    snprintf(curve->agent, sizeof curve->agent, "%s", agent ? agent : "");
    snprintf(curve->unit, sizeof curve->unit, "%s", event->unit ? event->unit : "");
    *number = curves->count;
    return 0;
}

/* NULL if there is no room for it. */
static int curve_of(struct part_reading *part, const struct prof_view *event,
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
        .pid = process_of(part, event).pid,
    };
    struct known_curve *known = prof_keyed_match(&part->curves, &key, sizeof key, sizeof *known);
    if (!known || (!known->number && add_curve(part, event, &known->number)))
        return -ENOMEM;
    *curve =
        known->number == NO_ROOM ? NULL : prof_curve_at(&part->overview->curves, known->number - 1);
    return 0;
}

static int add_reading(struct part_reading *part, const struct prof_view *reading)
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

/* Counts the sample in a child of *at, and moves *at there. */
static int descend(struct prof_sample_tree *tree, uint32_t *at, uint32_t name)
{
    if (!name)
        return -ENOMEM;
    const uint64_t key = prof_pair(*at, name);
    struct prof_sample_node *node = prof_keyed_find(&tree->nodes, key, sizeof *node);
    if (!node && tree->nodes.list.count == MAX_NODES)
        return TREE_IS_FULL;
    if (!node)
        node = prof_keyed_obtain(&tree->nodes, key, sizeof *node);
    if (!node)
        return -ENOMEM;
    *node = (struct prof_sample_node){*at, name, node->samples + 1};
    *at = (uint32_t)(node - prof_sample_node_at(tree, 0)) + 1;
    return 0;
}

static int add_sample(const struct part_reading *part, const prof_cpu_sample *sample)
{
    const struct prof_scan *scan = part->scan;
    struct prof_sample_tree *tree = &part->overview->samples;
    struct prof_overview_names *names = &part->overview->names;
    uint32_t at = 0;
    int err = 0;
    if (sample->truncated)
        err = descend(tree, &at, prof_overview_name(names, "(callers missing)"));
    for (uint64_t i = sample->frame_count; i-- && !err;) {
        const struct prof_location *locations = NULL;
        int count =
            prof_symbols_resolve(scan->run->symbols, scan->index, sample->frames[i], &locations);
        if (count < 0)
            return count;
        while (count-- && !err)
            err = descend(tree, &at, prof_overview_name(names, locations[count].function));
    }
    tree->cut_short += err == TREE_IS_FULL;
    return err == TREE_IS_FULL ? 0 : err;
}

static int add_other(struct part_reading *part, const prof_record *record)
{
    struct prof_view event;
    if (!prof_kind_is_event(record->kind))
        return prof_scan_note(part->scan, record);
    if (!prof_scan_selects(part->scan, record, &event))
        return 0;
    if (event.kind->shape == PROF_SHAPE_VALUE)
        return add_reading(part, &event);
    if (event.kind->shape == PROF_SHAPE_SAMPLE)
        return add_sample(part, (const prof_cpu_sample *)record);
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
    struct part_reading part = {overview, scan, .first_curve = overview->curves.curves.count};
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

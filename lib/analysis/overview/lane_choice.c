/* Which lane an event belongs in, what that is called, and whether there is room for it. */
#include "analysis/overview/part.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* Shared evenly by the parts that are drawn. GPUs have their own, lest threads crowd them out. */
enum {
    MAX_HOST_LANES = 1024,
    MAX_GPU_LANES = 512
};

struct address {
    enum prof_lane_kind kind;
    uint32_t id;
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

static bool take_room(struct prof_overview_part *part, struct address address)
{
    const prof_thread_info *first = prof_catalog_at(&part->scan->catalog, PROF_KIND_THREAD, 0);
    /* Its events may come after those of many workers, and it is the one that a reader seeks. */
    if (address.kind == PROF_LANE_REGIONS && first && address.id == first->id)
        return true;
    const bool is_gpu = address.kind >= PROF_LANE_STREAM;
    uint32_t *taken = is_gpu ? &part->gpu_lanes : &part->host_lanes;
    if (*taken >= (is_gpu ? MAX_GPU_LANES : MAX_HOST_LANES) / part->overview->parts_drawn)
        return false;
    ++*taken;
    return true;
}

static int add_lane(struct prof_overview_part *part, struct address address,
                    const struct prof_view *event, uint32_t *number)
{
    struct prof_overview *overview = part->overview;
    if (!take_room(part, address)) {
        overview->lanes_left_out++;
        *number = PROF_OVERVIEW_REFUSED;
        return 0;
    }
    struct prof_chart_lane *lane = prof_list_append(&overview->chart.lanes, sizeof *lane);
    if (!lane)
        return -ENOMEM;
    lane->kind = address.kind;
    lane->id = address.id;
    lane->part = part->scan->index;
    lane->process = prof_overview_process(part, event);
    snprintf(lane->hostname, sizeof lane->hostname, "%s", part->scan->info.hostname);
    label_lane(&part->scan->catalog, event, lane);
    *number = overview->chart.lanes.count;
    return 0;
}

int prof_overview_lane_of(struct prof_overview_part *part, const struct prof_view *event,
                          struct prof_chart_lane **lane)
{
    const struct address address = {lane_kind_of(event), event->lane};
    uint32_t *number =
        prof_keyed_obtain(&part->lanes, prof_pair(address.kind, address.id), sizeof *number);
    if (!number || (!*number && add_lane(part, address, event, number)))
        return -ENOMEM;
    *lane =
        *number == PROF_OVERVIEW_REFUSED ? NULL : prof_lane_at(&part->overview->chart, *number - 1);
    return 0;
}

#include "analysis/regions/open_regions.h"

#include <errno.h>
#include <stdlib.h>

struct reading {
    struct prof_list *regions;
    struct prof_health *health;
};

static int add_record(struct prof_scan *scan, const prof_record *record, void *user)
{
    const struct reading *reading = user;
    const prof_loss *loss = (const prof_loss *)record;
    if (record->kind == PROF_KIND_LOSS && loss->cause == PROF_LOSS_DAMAGED)
        prof_health_add_loss(reading->health, loss);
    if (record->kind != PROF_KIND_REGION || !prof_scan_takes_thread(scan, record->thread))
        return 0;
    prof_region *region = prof_list_append(reading->regions, sizeof *region);
    if (!region)
        return -ENOMEM;
    *region = *(const prof_region *)record;
    region->end_ns = prof_greater(region->start_ns, region->end_ns);
    region->name = region->name ? region->name : "";
    region->args = NULL;
    region->arg_count = 0;
    if (prof_catalog_keep(&scan->catalog, &region->name) ||
        prof_catalog_keep(&scan->catalog, &region->category))
        return -ENOMEM;
    return prof_catalog_keep(&scan->catalog, &region->file);
}

static int compare_regions(const void *left, const void *right)
{
    const prof_region *a = left;
    const prof_region *b = right;
    const uint64_t place_a = prof_pair(a->header.thread, a->depth);
    const uint64_t place_b = prof_pair(b->header.thread, b->depth);
    return (place_a > place_b) - (place_a < place_b);
}

int prof_open_regions_read(struct prof_scan *scan, struct prof_list *regions,
                           struct prof_health *health)
{
    const prof_query query = {.flags = PROF_QUERY_OPEN_REGIONS};
    const int err = prof_scan_records(scan, query, add_record, &(struct reading){regions, health});
    if (regions->count)
        qsort(regions->items, regions->count, sizeof(prof_region), compare_regions);
    return err;
}

uint32_t prof_open_regions_height(const struct prof_list *regions, uint32_t first)
{
    const prof_region *all = regions->items;
    uint32_t end = first;
    while (end < regions->count && all[end].header.thread == all[first].header.thread)
        end++;
    return end - first;
}

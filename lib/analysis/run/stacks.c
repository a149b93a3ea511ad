#include "analysis/run/stacks.h"

#include "analysis/arithmetic.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>

struct reading {
    struct prof_stacks *stacks;
    const struct prof_filter *filter;
    struct prof_health *health;
};

static int add_frame(struct prof_stacks *stacks, const prof_region *region)
{
    struct prof_stack_frame *frame = prof_list_append(&stacks->frames, sizeof *frame);
    if (!frame)
        return -ENOMEM;
    *frame = (struct prof_stack_frame){
        .thread = region->header.thread,
        .depth = region->depth,
        .start_ns = region->start_ns,
        .seen_ns = prof_greater(region->start_ns, region->end_ns),
        .line = region->line,
    };
    if (prof_strings_keep(&stacks->strings, region->name ? region->name : "", &frame->name) ||
        prof_strings_keep(&stacks->strings, region->category, &frame->category))
        return -ENOMEM;
    return prof_strings_keep(&stacks->strings, region->file, &frame->file);
}

static int add_record(const struct reading *reading, const prof_record *record)
{
    struct prof_stacks *stacks = reading->stacks;
    if (record->kind == PROF_KIND_LOSS) {
        const prof_loss *loss = (const prof_loss *)record;
        if (loss->cause == PROF_LOSS_DAMAGED)
            prof_health_add_loss(reading->health, loss);
        return 0;
    }
    if (record->kind != PROF_KIND_REGION)
        return prof_catalog_add(&stacks->catalog, record);
    if (!prof_filter_takes_thread(reading->filter, &stacks->catalog, record->thread))
        return 0;
    return add_frame(stacks, (const prof_region *)record);
}

static int visit_batch(const prof_batch *batch, void *reading)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (add_record(reading, record))
            return -ENOMEM;
    }
    return 0;
}

static int compare_frames(const void *left, const void *right)
{
    const struct prof_stack_frame *a = left;
    const struct prof_stack_frame *b = right;
    uint64_t place_a = prof_pair(a->thread, a->depth);
    uint64_t place_b = prof_pair(b->thread, b->depth);
    return (place_a > place_b) - (place_a < place_b);
}

int prof_stacks_read(struct prof_stacks *stacks, prof_reader *reader, uint32_t part,
                     int32_t launcher_rank, const struct prof_filter *filter,
                     struct prof_health *health)
{
    *stacks = (struct prof_stacks){
        .catalog = {.strings = &stacks->strings, .launcher_rank = launcher_rank},
    };
    struct reading reading = {stacks, filter, health};
    const prof_query query = {.flags = PROF_QUERY_OPEN_REGIONS};
    int err = prof_scan_part(reader, part, query, visit_batch, &reading);
    if (stacks->frames.count)
        qsort(stacks->frames.items, stacks->frames.count, sizeof(struct prof_stack_frame),
              compare_frames);
    return err;
}

uint32_t prof_stacks_height(const struct prof_stacks *stacks, uint32_t first)
{
    const struct prof_stack_frame *frames = stacks->frames.items;
    uint32_t end = first;
    while (end < stacks->frames.count && frames[end].thread == frames[first].thread)
        end++;
    return end - first;
}

void prof_stacks_free(struct prof_stacks *stacks)
{
    prof_list_free(&stacks->frames);
    prof_catalog_free(&stacks->catalog);
    prof_strings_free(&stacks->strings);
}

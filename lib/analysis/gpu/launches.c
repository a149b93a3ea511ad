#include "analysis/gpu/launches.h"

#include "analysis/regions/nesting.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>

/* One thread's launches, by time. Those that its regions have reached but not claimed are moved
 * together at the front, where the next region looks at them from the latest backwards. */
struct launcher {
    struct prof_launch *launches;
    uint32_t count;
    uint32_t reached;
    uint32_t waiting;
    bool has_claimed;
    uint64_t latest_claimed_ns;
};

struct placement {
    struct prof_strings *strings;
    struct prof_call_tree *tree;
    struct prof_keyed_list launchers; /* by thread */
    struct prof_period span;          /* of all launches */
    struct prof_nesting nesting;
    struct prof_stretch stretch;
    uint64_t gpu_ns[PROF_STRETCH_CAPACITY];
};

static int compare_launches(const void *left, const void *right)
{
    const struct prof_launch *a = left;
    const struct prof_launch *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static int group_by_thread(struct placement *placement, struct prof_launch *launches,
                           uint32_t count)
{
    qsort(launches, count, sizeof *launches, compare_launches);
    placement->span = PROF_PERIOD_NONE;
    for (struct prof_launch *launch = launches; launch < launches + count; launch++) {
        struct launcher *launcher =
            prof_keyed_obtain(&placement->launchers, launch->thread, sizeof *launcher);
        if (!launcher)
            return -ENOMEM;
        if (!launcher->count++)
            launcher->launches = launch;
        prof_period_cover(&placement->span, (struct prof_period){launch->time_ns, launch->time_ns});
    }
    return 0;
}

static void reach(struct launcher *launcher, uint64_t until_ns)
{
    while (launcher->reached < launcher->count &&
           launcher->launches[launcher->reached].time_ns <= until_ns)
        launcher->launches[launcher->waiting++] = launcher->launches[launcher->reached++];
}

static uint32_t first_waiting_since(const struct launcher *launcher, uint64_t start_ns)
{
    uint32_t first = launcher->waiting;
    while (first && launcher->launches[first - 1].time_ns >= start_ns)
        first--;
    return first;
}

/* Gives the GPU time of the waiting launches, from `first` on, that are the call's own. */
static uint64_t claim(struct launcher *launcher, uint32_t first,
                      const struct prof_nested_call *call)
{
    uint64_t gpu_ns = 0;
    uint32_t kept = first;
    for (uint32_t i = first; i < launcher->waiting; i++) {
        const struct prof_launch launch = launcher->launches[i];
        if (launch.region == call->name && launch.time_ns <= call->end_ns) {
            prof_capped_add(&gpu_ns, launch.gpu_ns);
            launcher->latest_claimed_ns = prof_greater(launcher->latest_claimed_ns, launch.time_ns);
            launcher->has_claimed = true;
        } else {
            launcher->launches[kept++] = launch;
        }
    }
    launcher->waiting = kept;
    return gpu_ns;
}

static bool has_claimed_since(const struct launcher *launcher, uint64_t start_ns)
{
    return launcher->has_claimed && launcher->latest_claimed_ns >= start_ns;
}

static int empty_stretch(struct placement *placement)
{
    return prof_nesting_add(&placement->nesting, placement->tree, &placement->stretch);
}

/* Only the regions that launched something, and those around them, go to the tree. */
static int offer_region(struct placement *placement, const prof_region *region)
{
    const uint32_t thread = region->header.thread;
    struct launcher *launcher = prof_keyed_find(&placement->launchers, thread, sizeof *launcher);
    if (!launcher || !region->name)
        return 0;
    reach(launcher, region->end_ns);
    uint32_t first = first_waiting_since(launcher, region->start_ns);
    if (first == launcher->waiting && !has_claimed_since(launcher, region->start_ns))
        return 0;

    struct prof_nested_call call = {
        .start_ns = region->start_ns,
        .end_ns = prof_greater(region->start_ns, region->end_ns),
        .depth = region->depth,
    };
    if (prof_strings_number(placement->strings, region->name, &call.name))
        return -ENOMEM;
    uint64_t gpu_ns = claim(launcher, first, &call);
    if (!has_claimed_since(launcher, region->start_ns))
        return 0;

    struct prof_stretch *stretch = &placement->stretch;
    if ((thread != stretch->thread || stretch->count == PROF_STRETCH_CAPACITY) &&
        empty_stretch(placement))
        return -ENOMEM;
    stretch->thread = thread;
    placement->gpu_ns[stretch->count] = gpu_ns;
    stretch->calls[stretch->count++] = call;
    return 0;
}

static int offer_record(struct placement *placement, const prof_record *record)
{
    if (record->kind == PROF_KIND_REGION)
        return offer_region(placement, (const prof_region *)record);
    if (record->kind != PROF_KIND_LOSS || !prof_loss_leaves_gap((const prof_loss *)record))
        return 0;
    int err = empty_stretch(placement);
    prof_nesting_note_gap(&placement->nesting);
    return err;
}

static int visit_batch(const prof_batch *batch, void *placement)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (offer_record(placement, record))
            return -ENOMEM;
    }
    return empty_stretch(placement);
}

static int place_unclaimed(struct prof_call_tree *tree, struct launcher *launcher)
{
    reach(launcher, UINT64_MAX);
    for (uint32_t i = 0; i < launcher->waiting; i++) {
        uint32_t index = prof_call_tree_child(tree, PROF_CALL_ROOT, launcher->launches[i].region);
        if (!index)
            return -ENOMEM;
        struct prof_call_node *node = prof_call_tree_node(tree, index);
        prof_capped_add(&node->gpu_ns, launcher->launches[i].gpu_ns);
    }
    return 0;
}

static int place(struct placement *placement, prof_reader *reader, uint32_t part)
{
    const prof_query query = {
        .kinds = PROF_KIND_BIT(PROF_KIND_REGION) | PROF_KIND_BIT(PROF_KIND_LOSS),
        .from_ns = prof_floored_difference(placement->span.start_ns, 1),
        .to_ns = prof_capped_sum(placement->span.end_ns, 1),
    };
    int err = prof_scan_part(reader, part, query, visit_batch, placement);
    if (prof_nesting_finish(&placement->nesting, placement->tree))
        err = -ENOMEM;
    struct launcher *launchers = placement->launchers.list.items;
    for (uint32_t i = 0; i < placement->launchers.list.count && !err; i++)
        err = place_unclaimed(placement->tree, &launchers[i]);
    return err;
}

int prof_launches_place(struct prof_list *launches, prof_reader *reader, uint32_t part,
                        struct prof_strings *strings, struct prof_call_tree *tree)
{
    if (!launches->count)
        return 0;
    struct placement *placement = calloc(1, sizeof *placement);
    if (!placement)
        return -ENOMEM;
    placement->strings = strings;
    placement->tree = tree;
    placement->stretch.gpu_ns = placement->gpu_ns;
    int err = group_by_thread(placement, launches->items, launches->count);
    if (!err)
        err = place(placement, reader, part);
    prof_keyed_free(&placement->launchers);
    free(placement);
    launches->count = 0;
    return err;
}

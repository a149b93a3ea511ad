#include "analysis/nesting.h"

#include <errno.h>
#include <string.h>

enum {
    NO_ADOPTER = UINT16_MAX,
    /* Gaps split the regions that wait at one depth. Past this, the oldest groups are joined. */
    MAX_GROUPS_PER_DEPTH = 16
};

/* Regions that wait for the same parent. A thread has a list of groups, by rising depth. */
struct group {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t depth;
    uint32_t placeholder;
    uint32_t gaps; /* prof_nesting.gaps when it began */
};

struct adoption {
    uint32_t placeholder;
    uint32_t adopter;
};

/* The calls of the stretch that have no parent so far, oldest first. */
struct orphans {
    uint32_t count;
    uint16_t calls[PROF_STRETCH_CAPACITY];
};

static bool encloses(const struct prof_call *call, uint32_t depth, uint64_t start_ns,
                     uint64_t end_ns)
{
    return depth > call->depth && start_ns >= call->start_ns && end_ns <= call->end_ns;
}

static struct group *last_group(const struct prof_list *groups)
{
    return groups->count ? (struct group *)groups->items + groups->count - 1 : NULL;
}

static int adopt_groups(struct prof_nesting *nesting, struct prof_list *groups,
                        const struct prof_call *call, uint32_t index)
{
    for (; groups->count; groups->count--) {
        const struct group *group = last_group(groups);
        if (!encloses(call, group->depth, group->start_ns, group->end_ns))
            break;
        struct adoption *adoption = prof_list_append(&nesting->adoptions, sizeof *adoption);
        if (!adoption)
            return -ENOMEM;
        *adoption = (struct adoption){group->placeholder, index};
    }
    return 0;
}

static int find_parents(struct prof_nesting *nesting, struct prof_list *groups,
                        struct prof_stretch *stretch, struct orphans *orphans)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < stretch->count; i++) {
        struct prof_call *call = &stretch->calls[i];
        for (; count; count--) {
            struct prof_call *earlier = &stretch->calls[orphans->calls[count - 1]];
            if (!encloses(call, earlier->depth, earlier->start_ns, earlier->end_ns))
                break;
            earlier->adopter = (uint16_t)i;
        }
        if (!count && adopt_groups(nesting, groups, call, i))
            return -ENOMEM;
        call->adopter = NO_ADOPTER;
        orphans->calls[count++] = (uint16_t)i;
    }
    orphans->count = count;
    return 0;
}

static int give_up_waiting(struct prof_call_tree *tree, struct prof_list *groups)
{
    int err = 0;
    for (; groups->count && !err; groups->count--)
        err = prof_call_tree_graft(tree, last_group(groups)->placeholder, PROF_CALL_ROOT);
    return err;
}

static void extend(struct group *group, uint64_t start_ns, uint64_t end_ns)
{
    group->start_ns = prof_lesser(group->start_ns, start_ns);
    group->end_ns = prof_greater(group->end_ns, end_ns);
}

/* Groups that a region of this depth has passed by have lost their parent, and now wait beside
 * that region. Leaves room for one more group at this depth. */
static int lift_groups(struct prof_call_tree *tree, struct prof_list *groups, uint32_t depth)
{
    struct group *all = groups->items;
    uint32_t first = groups->count;
    while (first && all[first - 1].depth >= depth)
        all[--first].depth = depth;
    if (groups->count - first < MAX_GROUPS_PER_DEPTH)
        return 0;

    int err = 0;
    uint32_t excess = groups->count - first - (MAX_GROUPS_PER_DEPTH - 1);
    for (uint32_t i = first + 1; i <= first + excess; i++) {
        extend(&all[first], all[i].start_ns, all[i].end_ns);
        if (prof_call_tree_graft(tree, all[i].placeholder, all[first].placeholder))
            err = -ENOMEM;
    }
    groups->count -= excess;
    memmove(&all[first + 1], &all[first + 1 + excess], (groups->count - first - 1) * sizeof *all);
    return err;
}

/* Sets call->node to the node under which the call waits for its parent. */
static int join_group(const struct prof_nesting *nesting, struct prof_call_tree *tree,
                      struct prof_list *groups, struct prof_call *call)
{
    if (!call->depth) {
        call->node = PROF_CALL_ROOT;
        return give_up_waiting(tree, groups);
    }
    struct group *group = last_group(groups);
    if (!group || group->depth != call->depth || group->gaps != nesting->gaps) {
        if (lift_groups(tree, groups, call->depth))
            return -ENOMEM;
        uint32_t placeholder = prof_call_tree_add_placeholder(tree);
        group = placeholder ? prof_list_append(groups, sizeof *group) : NULL;
        if (!group)
            return -ENOMEM;
        *group = (struct group){UINT64_MAX, 0, call->depth, placeholder, nesting->gaps};
    }
    extend(group, call->start_ns, call->end_ns);
    call->node = group->placeholder;
    return 0;
}

static int house_orphans(const struct prof_nesting *nesting, struct prof_call_tree *tree,
                         struct prof_list *groups, struct prof_stretch *stretch,
                         const struct orphans *orphans)
{
    /* As in lift_groups(), an orphan waits no deeper than any that came after it. */
    uint32_t depth = UINT32_MAX;
    for (uint32_t i = orphans->count; i--;) {
        struct prof_call *call = &stretch->calls[orphans->calls[i]];
        depth = call->depth < depth ? call->depth : depth;
        call->depth = depth;
    }
    int err = 0;
    for (uint32_t i = 0; i < orphans->count && !err; i++)
        err = join_group(nesting, tree, groups, &stretch->calls[orphans->calls[i]]);
    return err;
}

/* Afterwards each call's `node` is its own. */
static int add_to_nodes(struct prof_call_tree *tree, struct prof_stretch *stretch)
{
    for (uint32_t i = stretch->count; i--;) {
        struct prof_call *call = &stretch->calls[i];
        uint32_t parent =
            call->adopter == NO_ADOPTER ? call->node : stretch->calls[call->adopter].node;
        call->node = prof_call_tree_child(tree, parent, call->name);
        if (!call->node)
            return -ENOMEM;
        struct prof_call_node *node = prof_call_tree_node(tree, call->node);
        if (stretch->gpu_ns) {
            prof_capped_add(&node->gpu_ns, stretch->gpu_ns[i]);
            continue;
        }
        node->open += call->open;
        if (prof_durations_add(&node->durations, call->end_ns - call->start_ns))
            return -ENOMEM;
    }
    return 0;
}

int prof_nesting_add(struct prof_nesting *nesting, struct prof_call_tree *tree,
                     struct prof_stretch *stretch)
{
    if (!stretch->count)
        return 0;
    struct prof_list *groups =
        prof_keyed_obtain(&nesting->threads, stretch->thread, sizeof *groups);
    struct orphans orphans;
    int err = groups ? find_parents(nesting, groups, stretch, &orphans) : -ENOMEM;
    if (!err)
        err = house_orphans(nesting, tree, groups, stretch, &orphans);
    if (!err)
        err = add_to_nodes(tree, stretch);

    const struct adoption *adoptions = nesting->adoptions.items;
    for (uint32_t i = 0; i < nesting->adoptions.count && !err; i++) {
        uint32_t target = stretch->calls[adoptions[i].adopter].node;
        err = prof_call_tree_graft(tree, adoptions[i].placeholder, target);
    }
    nesting->adoptions.count = 0;
    stretch->count = 0;
    return err;
}

int prof_nesting_finish(struct prof_nesting *nesting, struct prof_call_tree *tree)
{
    int err = 0;
    struct prof_list *threads = nesting->threads.list.items;
    for (uint32_t i = 0; i < nesting->threads.list.count; i++) {
        if (!err)
            err = give_up_waiting(tree, &threads[i]);
        prof_list_free(&threads[i]);
    }
    prof_keyed_free(&nesting->threads);
    prof_list_free(&nesting->adoptions);
    return err;
}

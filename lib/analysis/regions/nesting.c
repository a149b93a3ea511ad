#include "analysis/regions/nesting.h"

#include <errno.h>
#include <string.h>

enum {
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

static bool encloses(const struct prof_nested_call *call, uint32_t depth, uint64_t start_ns,
                     uint64_t end_ns)
{
    return depth > call->depth && start_ns >= call->start_ns && end_ns <= call->end_ns;
}

static struct group *last_group(const struct prof_list *groups)
{
    return groups->count ? (struct group *)groups->items + groups->count - 1 : NULL;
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

/* Sets *parent to the node under which the call waits for its parent, who is `adopter` if that
 * is known already. */
static int join_group(const struct prof_nesting *nesting, struct prof_call_tree *tree,
                      struct prof_list *groups, const struct prof_nested_call *call,
                      const struct prof_nested_call *adopter, uint32_t *parent)
{
    if (!call->depth) {
        *parent = PROF_CALL_ROOT;
        return give_up_waiting(tree, groups);
    }
    struct group *group = last_group(groups);
    if (!group || group->depth != call->depth || group->gaps != nesting->gaps ||
        (adopter && !encloses(adopter, group->depth, group->start_ns, group->end_ns))) {
        if (lift_groups(tree, groups, call->depth))
            return -ENOMEM;
        uint32_t placeholder = prof_call_tree_add_placeholder(tree);
        group = placeholder ? prof_list_append(groups, sizeof *group) : NULL;
        if (!group)
            return -ENOMEM;
        *group = (struct group){UINT64_MAX, 0, call->depth, placeholder, nesting->gaps};
    }
    extend(group, call->start_ns, call->end_ns);
    *parent = group->placeholder;
    return 0;
}

/* Gives the call's node, or 0 without memory. `is_usual` lets the compiler drop the rare cases. */
static inline __attribute__((always_inline)) uint32_t
add_to_node(struct prof_call_tree *tree, uint32_t parent, const struct prof_stretch *stretch,
            const struct prof_nested_call *call, bool is_usual)
{
    uint32_t index = prof_call_tree_child(tree, parent, call->name);
    if (!index)
        return 0;
    struct prof_call_node *node = prof_call_tree_node(tree, index);
    if (!is_usual && stretch->gpu_ns) {
        prof_capped_add(&node->gpu_ns, stretch->gpu_ns[call - stretch->calls]);
        return index;
    }
    if (!is_usual)
        node->open += stretch->open;
    return prof_durations_add(&node->durations, call->end_ns - call->start_ns) ? 0 : index;
}

/* Leaves the call's group last, and sets *parent as join_group() does. */
static int add_single(const struct prof_nesting *nesting, struct prof_call_tree *tree,
                      struct prof_list *groups, const struct prof_stretch *stretch,
                      const struct prof_nested_call *call, const struct prof_nested_call *adopter,
                      uint32_t *parent)
{
    /* The call's node depends on the groups that it leaves, so those that it adopts step aside. */
    uint32_t adopted = 0;
    for (; groups->count; groups->count--) {
        const struct group *group = last_group(groups);
        if (!encloses(call, group->depth, group->start_ns, group->end_ns))
            break;
        prof_call_tree_node(tree, group->placeholder)->next_sibling = adopted;
        adopted = group->placeholder;
    }
    int err = join_group(nesting, tree, groups, call, adopter, parent);
    uint32_t node = err ? 0 : add_to_node(tree, *parent, stretch, call, false);
    if (!node)
        return -ENOMEM;
    while (adopted && !err) {
        uint32_t next = prof_call_tree_node(tree, adopted)->next_sibling;
        err = prof_call_tree_graft(tree, adopted, node);
        adopted = next;
    }
    return err;
}

/* The first shallower call, which is its parent unless that was lost; or `end`. */
static const struct prof_nested_call *next_shallower(const struct prof_nested_call *call,
                                                     const struct prof_nested_call *end)
{
    const uint32_t depth = call->depth;
    if (!depth)
        return end;
    while (call < end && call->depth >= depth)
        call++;
    return call;
}

static bool encloses_call(const struct prof_nested_call *outer,
                          const struct prof_nested_call *inner)
{
    return encloses(outer, inner->depth, inner->start_ns, inner->end_ns);
}

/* The last call before `limit` that shares the depth and the fate of `first`. */
static const struct prof_nested_call *last_sibling(const struct prof_nested_call *first,
                                                   const struct prof_nested_call *limit,
                                                   bool limit_is_call)
{
    const bool is_passed_by = limit_is_call && !encloses_call(limit, first);
    const struct prof_nested_call *last = limit - 1;
    while (last->depth != first->depth || (is_passed_by && encloses_call(limit, last)))
        last--;
    return last;
}

/* Adds the calls after `first` up to `last`. Those that none of them encloses go under `parent`,
 * and widen `group`. */
static inline __attribute__((always_inline)) int
add_backwards(struct prof_call_tree *tree, const struct prof_stretch *stretch,
              const struct prof_nested_call *first, const struct prof_nested_call *last,
              uint32_t parent, struct group *group, bool is_usual)
{
    struct ancestor {
        const struct prof_nested_call *call;
        uint32_t node;
    } ancestors[PROF_STRETCH_CAPACITY + 1];
    struct ancestor *top = ancestors;
    top->node = parent;
    struct group widened = *group;
    for (const struct prof_nested_call *call = last; call > first; call--) {
        while (top > ancestors && !encloses_call(top->call, call))
            top--;
        if (top == ancestors)
            extend(&widened, call->start_ns, call->end_ns);
        uint32_t node = add_to_node(tree, top->node, stretch, call, is_usual);
        if (!node)
            return -ENOMEM;
        if (call[-1].depth > call->depth)
            *++top = (struct ancestor){call, node};
    }
    *group = widened;
    return 0;
}

int prof_nesting_add(struct prof_nesting *nesting, struct prof_call_tree *tree,
                     struct prof_stretch *stretch)
{
    if (!stretch->count)
        return 0;
    const struct prof_nested_call *end = stretch->calls + stretch->count;
    stretch->count = 0;
    struct prof_list *groups =
        prof_keyed_obtain(&nesting->threads, stretch->thread, sizeof *groups);
    int err = groups ? 0 : -ENOMEM;
    for (const struct prof_nested_call *call = stretch->calls; call < end && !err; call++) {
        uint32_t parent = PROF_CALL_ROOT;
        const struct prof_nested_call *limit = next_shallower(call, end);
        const struct prof_nested_call *adopter =
            limit < end && encloses_call(limit, call) ? limit : NULL;
        err = add_single(nesting, tree, groups, stretch, call, adopter, &parent);
        const struct prof_nested_call *last = last_sibling(call, limit, limit < end);
        if (err || last == call)
            continue;
        struct group of_root = {0};
        struct group *group = call->depth ? last_group(groups) : &of_root;
        if (stretch->gpu_ns || stretch->open)
            err = add_backwards(tree, stretch, call, last, parent, group, false);
        else
            err = add_backwards(tree, stretch, call, last, parent, group, true);
        call = last;
    }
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
    return err;
}

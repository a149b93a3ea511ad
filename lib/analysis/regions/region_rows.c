#include "analysis/regions/region_rows.h"

#include <errno.h>
#include <stdlib.h>

struct walk {
    const struct prof_call_tree *tree;
    enum prof_region_view view;
    struct prof_keyed_list rows; /* by parent row and name */
    uint64_t self_ns;
    uint64_t top_ns;
    uint64_t gpu_ns;     /* of the nodes entered so far */
    uint32_t *enclosing; /* flat: for each name, how many of the present ancestors have it */
    uint32_t parent_row; /* tree: as prof_region_row.parent, for the node that comes next */
};

static uint64_t self_time(const struct prof_call_tree *tree, const struct prof_call_node *node)
{
    uint64_t self_ns = node->durations.sum_ns;
    for (uint32_t index = node->first_child; index;) {
        const struct prof_call_node *child = prof_call_tree_node(tree, index);
        self_ns = prof_floored_difference(self_ns, child->durations.sum_ns);
        index = child->next_sibling;
    }
    return self_ns;
}

static int add_durations(struct prof_region_row *row, struct prof_durations *durations)
{
    if (!row->durations) {
        row->durations = durations;
        return 0;
    }
    if (!row->owns_durations) {
        const struct prof_durations *borrowed = row->durations;
        struct prof_durations *own = calloc(1, sizeof *own);
        if (!own)
            return -ENOMEM;
        row->durations = own;
        row->owns_durations = true;
        if (prof_durations_merge(own, borrowed))
            return -ENOMEM;
    }
    return prof_durations_merge(row->durations, durations);
}

static int enter(struct walk *walk, struct prof_call_node *node)
{
    if (node->name == PROF_CALL_HIDDEN)
        return 0;
    uint64_t key = prof_pair(walk->parent_row, node->name);
    struct prof_region_row *row = prof_keyed_obtain(&walk->rows, key, sizeof *row);
    if (!row)
        return -ENOMEM;

    bool recursive = false;
    if (walk->view == PROF_VIEW_FLAT) {
        recursive = walk->enclosing[node->name]++ > 0;
    } else {
        const struct prof_region_row *rows = walk->rows.list.items;
        row->parent = walk->parent_row;
        row->depth = row->parent ? rows[row->parent - 1].depth + 1 : 0;
        walk->parent_row = (uint32_t)(row - rows) + 1;
        if (!row->parent)
            prof_capped_add(&walk->top_ns, node->durations.sum_ns);
    }

    uint64_t self_ns = self_time(walk->tree, node);
    prof_capped_add(&walk->self_ns, self_ns);
    row->name = node->name;
    prof_capped_add(&row->self_ns, self_ns);
    row->open += node->open;
    if (!recursive) {
        prof_capped_add(&row->total_ns, node->durations.sum_ns);
        row->gpu_ns_on_entry = walk->gpu_ns;
    }
    prof_capped_add(&row->gpu_self_ns, node->gpu_ns);
    prof_capped_add(&walk->gpu_ns, node->gpu_ns);
    return add_durations(row, &node->durations);
}

static void leave(struct walk *walk, const struct prof_call_node *node)
{
    if (node->name == PROF_CALL_HIDDEN)
        return;
    struct prof_region_row *row = NULL;
    if (walk->view == PROF_VIEW_FLAT) {
        if (!--walk->enclosing[node->name] && walk->gpu_ns)
            row = prof_keyed_find(&walk->rows, prof_pair(0, node->name), sizeof *row);
    } else if (walk->parent_row) {
        row = (struct prof_region_row *)walk->rows.list.items + (walk->parent_row - 1);
        walk->parent_row = row->parent;
    }
    if (row)
        prof_capped_add(&row->gpu_total_ns, walk->gpu_ns - row->gpu_ns_on_entry);
}

/* Leaves a node that has no children to visit, and each ancestor that is then done too. */
static uint32_t climb_to_next(struct walk *walk, uint32_t index, uint32_t top)
{
    while (index != top) {
        const struct prof_call_node *node = prof_call_tree_node(walk->tree, index);
        leave(walk, node);
        if (node->next_sibling)
            return node->next_sibling;
        index = node->parent;
    }
    return 0;
}

static int walk_below(struct walk *walk, uint32_t top)
{
    uint32_t index = prof_call_tree_node(walk->tree, top)->first_child;
    while (index) {
        struct prof_call_node *node = prof_call_tree_node(walk->tree, index);
        if (enter(walk, node))
            return -ENOMEM;
        index = node->first_child ? node->first_child : climb_to_next(walk, index, top);
    }
    return 0;
}

int prof_region_rows_build(const struct prof_call_tree *tree, uint32_t highest_name,
                           enum prof_region_view view, struct prof_region_rows *rows)
{
    uint32_t *enclosing = calloc((size_t)highest_name + 1, sizeof *enclosing);
    struct walk walk = {.tree = tree, .view = view, .enclosing = enclosing};
    int err = enclosing ? 0 : -ENOMEM;
    for (uint32_t i = 0; i < tree->nodes.count && !err; i++) {
        if (prof_call_tree_node(tree, i)->parent == PROF_CALL_TOP)
            err = walk_below(&walk, i);
    }

    *rows = (struct prof_region_rows){walk.rows.list, walk.self_ns, walk.top_ns};
    walk.rows.list = (struct prof_list){0};
    prof_keyed_free(&walk.rows);
    free(enclosing);
    if (err)
        prof_region_rows_free(rows);
    return err;
}

void prof_region_rows_free(struct prof_region_rows *rows)
{
    struct prof_region_row *all = rows->rows.items;
    for (uint32_t i = 0; i < rows->rows.count; i++) {
        if (all[i].owns_durations) {
            prof_durations_free(all[i].durations);
            free(all[i].durations);
        }
    }
    prof_list_free(&rows->rows);
}

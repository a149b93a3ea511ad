#include "model/call_tree.h"

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_BUCKET_COUNT = 4096
};

int prof_call_tree_init(struct prof_call_tree *tree)
{
    *tree = (struct prof_call_tree){.bucket_mask = FIRST_BUCKET_COUNT - 1};
    tree->buckets = calloc(FIRST_BUCKET_COUNT, sizeof *tree->buckets);
    struct prof_call_node *root = prof_list_append(&tree->nodes, sizeof *root);
    if (!root || !tree->buckets) {
        prof_call_tree_free(tree);
        return -ENOMEM;
    }
    root->parent = PROF_CALL_TOP;
    return 0;
}

void prof_call_tree_free(struct prof_call_tree *tree)
{
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        prof_durations_free(&prof_call_tree_node(tree, i)->durations);
    prof_list_free(&tree->nodes);
    free(tree->buckets);
    tree->buckets = NULL;
}

static void enter_bucket(struct prof_call_tree *tree, uint32_t index)
{
    struct prof_call_node *node = prof_call_tree_node(tree, index);
    uint32_t *bucket = prof_call_tree_bucket(tree, node->parent, node->name);
    node->next_in_bucket = *bucket;
    *bucket = index;
}

static void leave_bucket(struct prof_call_tree *tree, uint32_t index)
{
    const struct prof_call_node *node = prof_call_tree_node(tree, index);
    uint32_t *link = prof_call_tree_bucket(tree, node->parent, node->name);
    while (*link != index)
        link = &prof_call_tree_node(tree, *link)->next_in_bucket;
    *link = node->next_in_bucket;
}

/* Without memory for more buckets, the chains only get longer. */
static void double_buckets(struct prof_call_tree *tree)
{
    size_t count = 2 * ((size_t)tree->bucket_mask + 1);
    uint32_t *buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return;
    free(tree->buckets);
    tree->buckets = buckets;
    tree->bucket_mask = (uint32_t)(count - 1);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        if (prof_call_tree_node(tree, i)->parent < PROF_CALL_UNUSED)
            enter_bucket(tree, i);
    }
}

uint32_t prof_call_tree_add_placeholder(struct prof_call_tree *tree)
{
    uint32_t index = tree->first_unused;
    if (index) {
        tree->first_unused = prof_call_tree_node(tree, index)->next_sibling;
    } else {
        if (tree->nodes.count > tree->bucket_mask / 2)
            double_buckets(tree);
        index = tree->nodes.count;
        if (!prof_list_append(&tree->nodes, sizeof(struct prof_call_node)))
            return 0;
    }
    *prof_call_tree_node(tree, index) = (struct prof_call_node){.parent = PROF_CALL_TOP};
    return index;
}

static void attach(struct prof_call_tree *tree, uint32_t index, uint32_t parent)
{
    struct prof_call_node *node = prof_call_tree_node(tree, index);
    node->parent = parent;
    node->next_sibling = prof_call_tree_node(tree, parent)->first_child;
    prof_call_tree_node(tree, parent)->first_child = index;
    enter_bucket(tree, index);
}

uint32_t prof_call_tree_add_child(struct prof_call_tree *tree, uint32_t parent, uint32_t name)
{
    uint32_t index = prof_call_tree_add_placeholder(tree);
    if (index) {
        prof_call_tree_node(tree, index)->name = name;
        attach(tree, index, parent);
    }
    return index;
}

/* The nodes that wait to be merged form a list through next_sibling, and each one's `parent`
 * says what it merges into. They are leaving the tree, so neither link is needed otherwise. */
static void await_merge(struct prof_call_tree *tree, uint32_t index, uint32_t into,
                        uint32_t *waiting)
{
    struct prof_call_node *node = prof_call_tree_node(tree, index);
    node->parent = into;
    node->next_sibling = *waiting;
    *waiting = index;
}

static void hand_over_children(struct prof_call_tree *tree, uint32_t child, uint32_t heir,
                               uint32_t *waiting)
{
    while (child) {
        const struct prof_call_node *node = prof_call_tree_node(tree, child);
        uint32_t next = node->next_sibling;
        leave_bucket(tree, child);
        uint32_t namesake = prof_call_tree_find(tree, heir, node->name);
        if (namesake)
            await_merge(tree, child, namesake, waiting);
        else
            attach(tree, child, heir);
        child = next;
    }
}

int prof_call_tree_graft(struct prof_call_tree *tree, uint32_t placeholder, uint32_t target)
{
    int err = 0;
    uint32_t waiting = 0;
    await_merge(tree, placeholder, target, &waiting);
    while (waiting) {
        uint32_t index = waiting;
        struct prof_call_node *from = prof_call_tree_node(tree, index);
        struct prof_call_node *into = prof_call_tree_node(tree, from->parent);
        waiting = from->next_sibling;

        into->open += from->open;
        prof_capped_add(&into->gpu_ns, from->gpu_ns);
        if (prof_durations_merge(&into->durations, &from->durations))
            err = -ENOMEM;
        hand_over_children(tree, from->first_child, from->parent, &waiting);

        prof_durations_free(&from->durations);
        from->parent = PROF_CALL_UNUSED;
        from->next_sibling = tree->first_unused;
        tree->first_unused = index;
    }
    return err;
}

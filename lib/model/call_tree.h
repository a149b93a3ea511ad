/* Totals for each call path. Nodes are named by their index; no function here recurses.
 *
 * Besides the root there may be placeholders: roots of subtrees whose place is not known yet.
 */
#ifndef PROF_MODEL_CALL_TREE_H
#define PROF_MODEL_CALL_TREE_H

#include "base/list.h"
#include "model/totals.h"

/** The root is nobody's child or sibling, so in links and results its index means "none". */
#define PROF_CALL_ROOT 0U

/* Values of `parent` that are no node. */
#define PROF_CALL_TOP UINT32_MAX /**< of the root and of placeholders */
#define PROF_CALL_UNUSED (UINT32_MAX - 1)

/** The name of regions that a filter hides. They stay, so that their parents' self time is true. */
#define PROF_CALL_HIDDEN UINT32_MAX

struct prof_call_node {
    uint32_t parent;
    uint32_t name;
    uint32_t next_in_bucket;
    uint32_t first_child;
    uint32_t next_sibling;
    uint64_t open;
    uint64_t gpu_ns; /**< of the work that it launched itself */
    struct prof_durations durations;
};

struct prof_call_tree {
    struct prof_list nodes;
    uint32_t *buckets; /**< chains of nodes, by parent and name */
    uint32_t bucket_mask;
    uint32_t first_unused; /**< chained by next_sibling */
};

/** 0 or -ENOMEM. */
int prof_call_tree_init(struct prof_call_tree *tree);
void prof_call_tree_free(struct prof_call_tree *tree);

/** Valid until a node is added. */
static inline struct prof_call_node *prof_call_tree_node(const struct prof_call_tree *tree,
                                                         uint32_t index)
{
    return (struct prof_call_node *)tree->nodes.items + index;
}

static inline uint32_t *prof_call_tree_bucket(const struct prof_call_tree *tree, uint32_t parent,
                                              uint32_t name)
{
    /* Cheaper than prof_key_scatter(), and good enough for numbers that we hand out ourselves. */
    uint64_t mixed = parent * UINT64_C(0x9e3779b97f4a7c15) + name * UINT64_C(0xd6e8feb86659fd93);
    return &tree->buckets[mixed >> 32 & tree->bucket_mask];
}

static inline uint32_t prof_call_tree_find(const struct prof_call_tree *tree, uint32_t parent,
                                           uint32_t name)
{
    uint32_t index = *prof_call_tree_bucket(tree, parent, name);
    while (index) {
        const struct prof_call_node *node = prof_call_tree_node(tree, index);
        if (node->parent == parent && node->name == name)
            break;
        index = node->next_in_bucket;
    }
    return index;
}

/** This and the next two give 0 without memory. */
uint32_t prof_call_tree_add_child(struct prof_call_tree *tree, uint32_t parent, uint32_t name);

/** The child of this name, added if need be. */
static inline uint32_t prof_call_tree_child(struct prof_call_tree *tree, uint32_t parent,
                                            uint32_t name)
{
    uint32_t index = prof_call_tree_find(tree, parent, name);
    return index ? index : prof_call_tree_add_child(tree, parent, name);
}

uint32_t prof_call_tree_add_placeholder(struct prof_call_tree *tree);

/** Merges what is below a placeholder into `target`, and removes the placeholder. Subtrees that
 *  are new to the target move there in one step, whatever their size. 0 or -ENOMEM. */
int prof_call_tree_graft(struct prof_call_tree *tree, uint32_t placeholder, uint32_t target);

#endif

#include "analysis/overview/sample_tree.h"

#include <errno.h>

enum {
    MAX_NODES = 1 << 18,
    TREE_IS_FULL = 1
};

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

int prof_sample_tree_add(struct prof_sample_tree *tree, struct prof_overview_names *names,
                         const struct prof_scan *scan, const prof_cpu_sample *sample)
{
    uint32_t at = 0;
    int err = 0;
    tree->samples++;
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

/* The page's sampled stacks: those with the most samples. */
#include "report/html/name_list.h"
#include "report/html/pieces.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_NODES = 10000,
    LONGEST_NODE_BYTES = 24,
    NAMES_BYTES = PROF_PAGE_SAMPLES_BYTES - MAX_NODES * LONGEST_NODE_BYTES
};

/* A parent has at least its child's samples and a lower index, so it stays ahead of it. */
static int compare_samples(const void *left, const void *right, void *tree)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    const uint64_t samples_a = prof_sample_node_at(tree, a)->samples;
    const uint64_t samples_b = prof_sample_node_at(tree, b)->samples;
    if (samples_a != samples_b)
        return samples_a < samples_b ? 1 : -1;
    return (a > b) - (a < b);
}

/* `lines` has room for each node's place in the written order plus 1, by its index plus 1. */
static int put_nodes(struct prof_json *data, const struct prof_sample_tree *tree,
                     struct prof_name_list *names, const uint32_t *order, uint32_t *lines)
{
    const uint32_t count = (uint32_t)prof_lesser(tree->nodes.list.count, MAX_NODES);
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_sample_node *node = prof_sample_node_at(tree, order[i]);
        names->weights[node->name] += (double)node->samples;
        lines[order[i] + 1] = i + 1;
    }
    prof_json_begin_object(data, "samples");
    prof_json_count(data, "stacks_left_out", tree->nodes.list.count - count);
    prof_json_count(data, "cut_short", tree->cut_short);
    int err = prof_name_list_put(names, data, NAMES_BYTES);
    prof_json_begin_array(data, "nodes");
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_sample_node *node = prof_sample_node_at(tree, order[i]);
        prof_json_begin_array(data, NULL);
        prof_json_count(data, NULL, lines[node->parent]);
        prof_json_count(data, NULL, names->places[node->name]);
        prof_json_count(data, NULL, node->samples);
        prof_json_end_array(data);
    }
    prof_json_end_array(data);
    prof_json_end_object(data);
    return err;
}

int prof_page_put_samples(struct prof_json *data, const struct prof_overview *overview)
{
    const struct prof_sample_tree *tree = &overview->samples;
    const uint32_t count = tree->nodes.list.count;
    if (!count)
        return 0;
    struct prof_name_list names;
    uint32_t *order = calloc(count, sizeof *order);
    uint32_t *lines = calloc((size_t)count + 1, sizeof *lines);
    int err = -ENOMEM;
    if (!prof_name_list_init(&names, &overview->names) && order && lines) {
        for (uint32_t i = 0; i < count; i++)
            order[i] = i;
        qsort_r(order, count, sizeof *order, compare_samples, (void *)tree);
        err = put_nodes(data, tree, &names, order, lines);
    }
    prof_name_list_free(&names);
    free(order);
    free(lines);
    return err;
}

#include "store/write/summary.h"

#include "model/kinds.h"

/* A node's name is a kind, and then a site for regions or a name for other kinds. */
#define ID_BITS 24

/* What a node of another kind than regions has besides its durations. */
struct extra {
    const char *category;
    struct prof_values values;
};

/* Returns the node, or 0 without memory. */
static uint32_t find_row(struct prof_summary_table *table, uint32_t kind, uint32_t parent,
                         uint32_t id)
{
    struct prof_call_tree *tree = &table->tree;
    if (!tree->buckets && prof_call_tree_init(tree))
        return 0;
    const uint32_t node = prof_call_tree_find(tree, parent, kind << ID_BITS | id);
    if (node)
        return node;
    if (tree->nodes.count > PROF_SUMMARY_ROWS)
        return prof_call_tree_child(tree, PROF_CALL_ROOT, kind << ID_BITS | PROF_OVERFLOW_ID);
    return prof_call_tree_add_child(tree, parent, kind << ID_BITS | id);
}

static bool count_duration(struct prof_summary_table *table, uint32_t node, uint64_t ns)
{
    table->changed = true;
    return node && !prof_durations_add(&prof_call_tree_node(&table->tree, node)->durations, ns);
}

size_t prof_summary_add_spans(struct prof_summary_table *table, const struct prof_span *spans,
                              size_t count, const struct prof_open_region *stack)
{
    /* enclosing[d] is the path around a region at depth d. Backwards, parents come first. */
    uint32_t enclosing[PROF_SUMMARY_DEPTH + 1] = {0};
    for (uint32_t depth = 0; depth < spans[count - 1].depth && depth < PROF_SUMMARY_DEPTH; depth++)
        enclosing[depth + 1] = stack[depth].site ? find_row(table, PROF_KIND_REGION,
                                                            enclosing[depth], stack[depth].site)
                                                 : enclosing[depth];

    size_t lost = 0;
    while (count--) {
        const struct prof_span *span = &spans[count];
        uint32_t number;
        if (span->depth < PROF_SUMMARY_DEPTH)
            number = enclosing[span->depth + 1] =
                find_row(table, PROF_KIND_REGION, enclosing[span->depth], span->site);
        else
            number = find_row(table, PROF_KIND_REGION, 0, PROF_OVERFLOW_ID);
        lost += !count_duration(table, number, span->end_ns - span->start_ns);
    }
    return lost;
}

size_t prof_summary_add_event(struct prof_summary_table *table, const prof_record *record,
                              const struct prof_open_region *stack)
{
    if (record->kind == PROF_KIND_REGION) {
        const prof_region *region = (const prof_region *)record;
        struct prof_span span = {region->start_ns, region->end_ns, region->site, region->depth};
        return prof_summary_add_spans(table, &span, 1, stack);
    }
    struct prof_view view;
    prof_view_of(record, &view);
    bool altered = false;
    if (view.kind->label)
        view.name = prof_names_add(table->names, view.name, &altered);
    const uint32_t node = find_row(table, record->kind, PROF_CALL_ROOT, prof_name_id(view.name));
    struct extra *extra = prof_list_reach(&table->extras, node, sizeof *extra);
    if (!extra || !count_duration(table, node, view.span.end_ns - view.span.start_ns))
        return 1;
    if (prof_call_tree_node(&table->tree, node)->durations.count == 1)
        extra->category = view.category;
    prof_values_add(&extra->values, view.value);
    return 0;
}

void prof_summary_add_loss(struct prof_summary_table *table, struct prof_loss_total loss)
{
    loss.thread = 0;
    prof_losses_add(&table->losses, loss);
    table->changed |= loss.count > 0;
}

static prof_summary summary_of(const struct prof_summary_table *table, uint32_t index)
{
    const struct prof_call_node *node = prof_call_tree_node(&table->tree, index);
    const uint32_t id = node->name & ((1U << ID_BITS) - 1);
    prof_summary summary = {.header = {.size = sizeof summary, .kind = PROF_KIND_SUMMARY},
                            .name = prof_name_by_id(table->names, id),
                            .of_kind = node->name >> ID_BITS,
                            .count = node->durations.count,
                            .total_ns = node->durations.sum_ns,
                            .min_ns = node->durations.min_ns,
                            .max_ns = node->durations.max_ns};
    if (summary.of_kind == PROF_KIND_REGION) {
        summary.name = prof_site_by_id(table->names, id)->name;
        summary.category = prof_site_by_id(table->names, id)->category;
        summary.path = index;
        summary.parent_path = node->parent;
    } else if (index < table->extras.count) {
        const struct extra *extra = (const struct extra *)table->extras.items + index;
        summary.category = extra->category;
        summary.value_sum = extra->values.sum;
        summary.value_min = extra->values.min;
        summary.value_max = extra->values.max;
        summary.nan_count = summary.count - extra->values.count;
    }
    return summary;
}

struct prof_frame *prof_summary_snapshot(struct prof_summary_table *table)
{
    struct prof_chunk chunk = {0};
    struct prof_bytes pairs = {0};
    for (uint32_t i = 1; i < table->tree.nodes.count; i++) {
        const struct prof_histogram *histogram =
            &prof_call_tree_node(&table->tree, i)->durations.histogram;
        pairs.size = 0;
        for (struct prof_histogram_bin bin = {0}; prof_histogram_next(histogram, &bin);) {
            const uint64_t pair[2] = {prof_histogram_middle(bin.bucket), bin.count};
            prof_bytes_put(&pairs, pair, sizeof pair);
        }
        prof_summary record = summary_of(table, i);
        record.histogram = (const void *)pairs.data;
        record.histogram_length = pairs.size / sizeof(uint64_t);
        prof_chunk_add_record(&chunk, &record.header);
    }
    for (size_t i = 0; i < table->losses.count; i++) {
        prof_loss loss = prof_losses_record(&table->losses, i);
        prof_chunk_add_record(&chunk, &loss.header);
    }
    struct prof_frame *frame =
        pairs.failed ? NULL : prof_chunk_seal(&chunk, PROF_FRAME_SUMMARY, (struct prof_input){0});
    prof_chunk_release(&chunk);
    prof_bytes_free(&pairs);
    table->changed = !frame;
    return frame;
}

void prof_summary_free(struct prof_summary_table *table)
{
    prof_call_tree_free(&table->tree);
    prof_list_free(&table->extras);
}

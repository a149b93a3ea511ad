/* A whole profile as bytes; see packing.h. */
#include "analysis/profile/profile.h"
#include "analysis/ranks/rank_totals.h"

#include <errno.h>

static bool append_node(struct prof_list *nodes, uint32_t node)
{
    return prof_list_push(nodes, &node, sizeof node);
}

/* Oldest first, so that adding them in this order links them as they are linked here. */
static bool append_children(const struct prof_call_tree *tree, uint32_t parent,
                            struct prof_list *nodes)
{
    uint32_t first = nodes->count;
    for (uint32_t child = prof_call_tree_node(tree, parent)->first_child; child;
         child = prof_call_tree_node(tree, child)->next_sibling) {
        if (!append_node(nodes, child))
            return false;
    }
    uint32_t *all = nodes->items;
    for (uint32_t last = nodes->count - 1; first < last; first++, last--) {
        const uint32_t newer = all[first];
        all[first] = all[last];
        all[last] = newer;
    }
    return true;
}

/* Level by level: for each node, its children. */
static void pack_calls(const struct prof_profile *profile, struct prof_bytes *bytes)
{
    struct prof_list nodes = {0};
    bytes->failed |= !append_node(&nodes, PROF_CALL_ROOT);
    for (uint32_t next = 0; next < nodes.count && !bytes->failed; next++) {
        const uint32_t first = nodes.count;
        bytes->failed |= !append_children(&profile->calls, ((uint32_t *)nodes.items)[next], &nodes);
        prof_bytes_put_varint(bytes, nodes.count - first);
        for (uint32_t i = first; i < nodes.count; i++) {
            const struct prof_call_node *node =
                prof_call_tree_node(&profile->calls, ((uint32_t *)nodes.items)[i]);
            const uint32_t name = node->name == PROF_CALL_HIDDEN ? 0 : node->name;
            prof_pack_text(bytes, prof_strings_text(&profile->strings, name));
            prof_bytes_put_varint(bytes, node->open);
            prof_bytes_put_varint(bytes, node->gpu_ns);
            prof_pack_durations(bytes, &node->durations);
        }
    }
    prof_list_free(&nodes);
}

static void absorb_calls(struct prof_call_tree *tree, struct prof_unpacking *from)
{
    struct prof_list nodes = {0};
    prof_unpack_check(from, append_node(&nodes, PROF_CALL_ROOT));
    for (uint32_t next = 0; next < nodes.count; next++) {
        const uint32_t parent = ((uint32_t *)nodes.items)[next];
        for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
            const uint32_t name = prof_unpack_name(from);
            const uint32_t index =
                prof_call_tree_child(tree, parent, name ? name : PROF_CALL_HIDDEN);
            if (!prof_unpack_check(from, index && append_node(&nodes, index)))
                break;
            struct prof_call_node *node = prof_call_tree_node(tree, index);
            node->open += prof_unpack_number(from);
            prof_capped_add(&node->gpu_ns, prof_unpack_number(from));
            prof_absorb_durations(from, &node->durations);
        }
    }
    prof_list_free(&nodes);
}

static void pack_categories(const struct prof_profile *profile, struct prof_bytes *bytes)
{
    const struct prof_attribute *categories = profile->region_categories.items;
    for (uint32_t name = 1; name < profile->region_categories.count; name++) {
        if (!categories[name].set)
            continue;
        prof_pack_text(bytes, prof_strings_text(&profile->strings, name));
        prof_pack_text(bytes, categories[name].text);
    }
    prof_pack_text(bytes, NULL);
}

static void absorb_categories(struct prof_list *categories, struct prof_unpacking *from)
{
    for (uint32_t name; (name = prof_unpack_name(from));) {
        struct prof_attribute *category = prof_list_reach(categories, name, sizeof *category);
        if (prof_unpack_check(from, category))
            prof_attribute_offer(category, prof_unpack_text(from));
    }
}

int prof_profile_pack(const struct prof_profile *profile, struct prof_bytes *bytes)
{
    prof_bytes_clear(bytes);
    pack_calls(profile, bytes);
    pack_categories(profile, bytes);
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_pack(&profile->totals[kind], bytes);
    prof_breakdown_pack(&profile->breakdown, &profile->strings, bytes);
    prof_ranks_pack(&profile->ranks, &profile->strings, bytes);
    prof_gpu_use_pack(&profile->gpu_use, bytes);
    prof_thread_imbalance_pack(&profile->thread_imbalance, bytes);
    prof_health_pack(&profile->health, bytes);
    prof_bytes_put_varint(bytes, profile->events);
    prof_bytes_put_varint(bytes, profile->unfilterable);
    return bytes->failed ? -ENOMEM : 0;
}

int prof_profile_absorb(struct prof_profile *profile, const struct prof_bytes *bytes)
{
    struct prof_unpacking from = {
        .input = prof_input_of(bytes->data, bytes->size),
        .strings = &profile->strings,
    };
    absorb_calls(&profile->calls, &from);
    absorb_categories(&profile->region_categories, &from);
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_absorb(&profile->totals[kind], &from);
    prof_breakdown_absorb(&profile->breakdown, &from);
    prof_ranks_absorb(&profile->ranks, &from);
    prof_gpu_use_absorb(&profile->gpu_use, &from);
    prof_thread_imbalance_absorb(&profile->thread_imbalance, &from);
    prof_health_absorb(&profile->health, &from);
    prof_capped_add(&profile->events, prof_unpack_number(&from));
    prof_capped_add(&profile->unfilterable, prof_unpack_number(&from));
    return prof_unpack_result(&from);
}

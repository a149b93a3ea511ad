#include "analysis/regions/thread_loads.h"

#include "analysis/profile/profile.h"
#include "analysis/statistics/balance.h"

#include <stdlib.h>

enum {
    MAX_LOADS = 1 << 18,
    /* A step is a look at one node or name. */
    FREE_STEPS = 1 << 22,
    REGIONS_PER_STEP = 8
};

/* Self time. The sums may wrap, as only their differences count. */
struct name_sum {
    uint64_t now_ns;
    uint64_t before_ns;
};

struct load {
    uint32_t name;
    uint32_t thread;
    uint64_t self_ns;
};

static bool add_to_name(struct prof_list *sums, uint32_t name, uint64_t ns)
{
    if (name == PROF_CALL_HIDDEN)
        return true;
    struct name_sum *sum = prof_list_reach(sums, name, sizeof *sum);
    if (sum)
        sum->now_ns += ns;
    return sum != NULL;
}

static bool sum_tree(struct prof_list *sums, const struct prof_call_tree *tree)
{
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct prof_call_node *node = prof_call_tree_node(tree, i);
        if (node->parent == PROF_CALL_TOP || node->parent == PROF_CALL_UNUSED)
            continue;
        const struct prof_call_node *parent = prof_call_tree_node(tree, node->parent);
        uint64_t ns = node->durations.sum_ns;
        if (!add_to_name(sums, node->name, ns) ||
            (parent->parent != PROF_CALL_TOP && !add_to_name(sums, parent->name, -ns)))
            return false;
    }
    return true;
}

static bool add_load(struct prof_thread_loads *loads, uint32_t name, uint64_t ns)
{
    struct load *load =
        prof_keyed_obtain(&loads->loads, prof_pair(loads->thread, name), sizeof *load);
    if (load)
        *load = (struct load){name, loads->thread, load->self_ns + ns};
    return load && loads->loads.list.count <= MAX_LOADS;
}

/* Before the first turn, the tree holds only other parts. */
static bool end_turn(struct prof_thread_loads *loads, const struct prof_call_tree *tree)
{
    loads->steps += (uint64_t)tree->nodes.count + loads->sums.count;
    if (loads->steps > FREE_STEPS + loads->regions / REGIONS_PER_STEP ||
        !sum_tree(&loads->sums, tree))
        return false;
    struct name_sum *sums = loads->sums.items;
    for (uint32_t name = 0; name < loads->sums.count; name++) {
        uint64_t ns = sums[name].now_ns - sums[name].before_ns;
        sums[name] = (struct name_sum){.before_ns = sums[name].now_ns};
        if (ns && loads->regions && !add_load(loads, name, ns))
            return false;
    }
    return true;
}

void prof_thread_loads_note(struct prof_thread_loads *loads, const struct prof_call_tree *tree,
                            const struct prof_stretch *stretch)
{
    if (!stretch->count || loads->has_given_up)
        return;
    const uint32_t known = loads->spans.list.count;
    struct prof_period *span = prof_keyed_obtain(&loads->spans, stretch->thread, sizeof *span);
    bool turns = !loads->regions || stretch->thread != loads->thread;
    if (!span || (turns && !end_turn(loads, tree))) {
        loads->has_given_up = true;
        return;
    }
    loads->thread = stretch->thread;
    loads->regions += stretch->count;

    /* Near enough: what ends later, and began before all of these, encloses them. */
    const uint32_t last = stretch->count - 1;
    const bool is_new = loads->spans.list.count > known;
    if (is_new)
        *span = PROF_PERIOD_NONE;
    for (uint32_t i = is_new ? 0 : last; i <= last; i++)
        prof_period_cover(
            span, (struct prof_period){stretch->calls[i].start_ns, stretch->calls[i].end_ns});
}

/* By name, and then the slowest thread first. */
static int compare_loads(const void *left, const void *right)
{
    const struct load *a = left;
    const struct load *b = right;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static struct prof_period span_of(const struct prof_thread_loads *loads, uint32_t thread)
{
    return *(const struct prof_period *)prof_keyed_find(&loads->spans, thread,
                                                        sizeof(struct prof_period));
}

/* Threads that ran one after the other could not have shared their work. */
static bool ran_beside(struct prof_period span, struct prof_period other)
{
    uint64_t both_ns = prof_floored_difference(prof_lesser(span.end_ns, other.end_ns),
                                               prof_greater(span.start_ns, other.start_ns));
    return both_ns > (span.end_ns - span.start_ns) / 2;
}

static bool is_worse(const struct prof_thread_imbalance *a, const struct prof_thread_imbalance *b)
{
    if (!a->region || !b->region)
        return a->region != NULL;
    if (a->max_ns - a->mean_ns != b->max_ns - b->mean_ns)
        return a->max_ns - a->mean_ns > b->max_ns - b->mean_ns;
    if (a->rank != b->rank)
        return a->rank < b->rank;
    return strcmp(a->region, b->region) < 0;
}

static void judge_region(const struct prof_profile_part *part, const struct load *loads,
                         uint32_t count, struct prof_thread_imbalance *worst)
{
    const struct load *slowest = &loads[0];
    const struct prof_period span = span_of(&part->thread_loads, slowest->thread);
    const int64_t rank = prof_catalog_rank_of(&part->scan.catalog, slowest->thread);
    uint64_t sum_ns = slowest->self_ns;
    uint64_t threads = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (ran_beside(span_of(&part->thread_loads, loads[i].thread), span) &&
            prof_catalog_rank_of(&part->scan.catalog, loads[i].thread) == rank) {
            prof_capped_add(&sum_ns, loads[i].self_ns);
            threads++;
        }
    }
    const struct prof_thread_imbalance found = {
        .region = prof_strings_text(&part->profile->strings, slowest->name),
        .thread_name = prof_catalog_thread(&part->scan.catalog, slowest->thread).name,
        .thread = slowest->thread,
        .rank = rank,
        .threads = threads,
        .max_ns = slowest->self_ns,
        .mean_ns = sum_ns / threads,
        .span_ns = prof_greater(span.end_ns - span.start_ns, slowest->self_ns),
        .skipped_parts = worst->skipped_parts,
    };
    if (threads > 1 && (double)found.max_ns >= PROF_NOTABLE_IMBALANCE * (double)found.mean_ns &&
        is_worse(&found, worst))
        *worst = found;
}

static void judge_regions(struct prof_profile_part *part, struct prof_thread_imbalance *worst)
{
    struct load *loads = part->thread_loads.loads.list.items;
    const uint32_t count = part->thread_loads.loads.list.count;
    /* Regions that overlap within their parent can leave it less than no time. */
    for (uint32_t i = 0; i < count; i++)
        loads[i].self_ns = loads[i].self_ns > INT64_MAX ? 0 : loads[i].self_ns;
    if (count)
        qsort(loads, count, sizeof *loads, compare_loads);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && loads[end].name == loads[first].name)
            end++;
        if (loads[first].self_ns &&
            !prof_is_waiting(prof_profile_region_category(part->profile, loads[first].name)))
            judge_region(part, &loads[first], end - first, worst);
    }
}

void prof_thread_loads_finish(struct prof_profile_part *part, struct prof_thread_imbalance *worst)
{
    struct prof_thread_loads *loads = &part->thread_loads;
    if (loads->spans.list.count > 1) {
        if (!loads->has_given_up && end_turn(loads, &part->profile->calls))
            judge_regions(part, worst);
        else
            worst->skipped_parts++;
    }
    prof_list_free(&loads->sums);
    prof_keyed_free(&loads->loads);
    prof_keyed_free(&loads->spans);
}

static const struct prof_packed_type imbalance_type = {
    sizeof(struct prof_thread_imbalance),
    .texts = {PROF_PACKED(struct prof_thread_imbalance, region),
              PROF_PACKED(struct prof_thread_imbalance, thread_name)}};

void prof_thread_imbalance_pack(const struct prof_thread_imbalance *imbalance,
                                struct prof_bytes *bytes)
{
    prof_pack_item(bytes, NULL, &imbalance_type, imbalance);
}

void prof_thread_imbalance_absorb(struct prof_thread_imbalance *worst, struct prof_unpacking *from)
{
    struct prof_thread_imbalance other = {0};
    prof_unpack_item(from, &imbalance_type, &other);
    prof_capped_add(&worst->skipped_parts, other.skipped_parts);
    other.skipped_parts = worst->skipped_parts;
    if (is_worse(&other, worst))
        *worst = other;
}

#include "analysis/profile/profile_regions.h"

#include <errno.h>
#include <string.h>

/* The name under which such regions stand in the call tree, or 0 without memory. */
static uint32_t name_in_tree(struct prof_profile *profile, const char *name, const char *category)
{
    if (!prof_filter_takes_category(profile->filter, category))
        return PROF_CALL_HIDDEN;
    uint32_t number = 0;
    if (prof_strings_number(&profile->strings, name ? name : PROF_UNNAMED, &number) ||
        prof_strings_keep(&profile->strings, category, &category))
        return 0;
    struct prof_attribute *known =
        prof_list_reach(&profile->region_categories, number, sizeof *known);
    if (!known)
        return 0;
    prof_attribute_offer(known, category);
    return number;
}

static uint32_t name_of_region(struct prof_profile_part *part, const prof_region *region)
{
    const uint32_t *names = part->site_names.items;
    if (region->site < part->site_names.count && names[region->site])
        return names[region->site];

    uint32_t name = name_in_tree(part->profile, region->name, region->category);
    if (region->site) {
        uint32_t *cached = prof_list_reach(&part->site_names, region->site, sizeof *cached);
        if (cached)
            *cached = name;
    }
    return name;
}

/* A counter's growth cannot be cut to a window, so only the calls that it leaves whole count. */
static int add_arguments(struct prof_profile_part *part, const prof_region *region,
                         struct prof_period cut, uint32_t name)
{
    if (!part->profile->breaks_down || name == PROF_CALL_HIDDEN ||
        cut.start_ns != region->start_ns || cut.end_ns != region->end_ns)
        return 0;
    return prof_breakdown_add_region(&part->profile->breakdown, &part->scan.catalog, region);
}

/* Nearly all regions: whole, without arguments, of a site that has been seen and is shown. Their
 * fixed size lets the processor run ahead. Gives the first record that it did not take. */
static const prof_region *take_usual(const struct prof_profile_part *part,
                                     const prof_region *region, const char *batch_end,
                                     struct prof_stretch *stretch)
{
    const prof_record usual = {
        .size = sizeof *region, .kind = PROF_KIND_REGION, .thread = stretch->thread};
    const uint32_t *names = part->site_names.items;
    const uint32_t name_count = part->site_names.count;
    const struct prof_period window = part->scan.window;
    const prof_region *end =
        region + prof_lesser((size_t)(batch_end - (const char *)region) / sizeof *region,
                             PROF_STRETCH_CAPACITY - stretch->count);
    struct prof_nested_call *call = stretch->calls + stretch->count;
    for (; region < end; region++) {
        if (memcmp(&region->header, &usual, sizeof usual) != 0 || region->site >= name_count ||
            region->start_ns < window.start_ns || region->end_ns >= window.end_ns ||
            region->start_ns > region->end_ns)
            break;
        const uint32_t name = names[region->site];
        if (!name || name == PROF_CALL_HIDDEN)
            break;
        *call++ = (struct prof_nested_call){region->start_ns, region->end_ns, name, region->depth};
    }
    stretch->count = (uint32_t)(call - stretch->calls);
    return region;
}

static int take_any(struct prof_profile_part *part, const prof_region *region)
{
    struct prof_profile *profile = part->profile;
    struct prof_period span = {region->start_ns, region->end_ns};
    if (!prof_period_cut(&span, part->scan.window))
        return 0;
    uint32_t name = name_of_region(part, region);
    if (!name || (region->arg_count && add_arguments(part, region, span, name)))
        return -ENOMEM;
    profile->events += name != PROF_CALL_HIDDEN;
    profile->stretch.calls[profile->stretch.count++] =
        (struct prof_nested_call){span.start_ns, span.end_ns, name, region->depth};
    return 0;
}

bool prof_profile_take_plain_batch(struct prof_profile_part *part, const prof_batch *batch,
                                   struct prof_stretch *stretch)
{
    const prof_region *first = batch->records;
    if (batch->bytes < sizeof *first || !prof_scan_takes_thread(&part->scan, first->header.thread))
        return false;
    const char *end = (const char *)first + batch->bytes;
    stretch->thread = first->header.thread;
    stretch->count = 0;
    if ((const char *)take_usual(part, first, end, stretch) != end)
        return false;
    part->profile->events += stretch->count;
    return true;
}

int prof_profile_add_stretch(struct prof_profile_part *part, struct prof_stretch *stretch)
{
    for (uint32_t i = 0; part->keeps_span && i < stretch->count; i++) {
        const struct prof_nested_call *call = &stretch->calls[i];
        prof_period_cover(&part->span, (struct prof_period){call->start_ns, call->end_ns});
    }
    if (part->profile->breaks_down)
        prof_thread_loads_note(&part->thread_loads, &part->profile->calls, stretch);
    return prof_nesting_add(&part->nesting, &part->profile->calls, stretch);
}

static bool continues(const struct prof_stretch *stretch, const prof_record *record)
{
    return record->kind == PROF_KIND_REGION && record->thread == stretch->thread &&
           ((record->flags & PROF_RECORD_OPEN) != 0) == stretch->open &&
           stretch->count < PROF_STRETCH_CAPACITY;
}

int prof_profile_add_regions(struct prof_profile_part *part, const prof_batch *batch,
                             const prof_record **next)
{
    struct prof_profile *profile = part->profile;
    struct prof_stretch *stretch = &profile->stretch;
    const char *batch_end = (const char *)batch->records + batch->bytes;
    const prof_record *record = *next;
    const bool wanted = prof_scan_takes_thread(&part->scan, record->thread);

    int err = continues(stretch, record) ? 0 : prof_profile_add_stretch(part, stretch);
    stretch->thread = record->thread;
    stretch->open = (record->flags & PROF_RECORD_OPEN) != 0;
    while (!err && (const char *)record < batch_end && continues(stretch, record)) {
        if (wanted)
            err = take_any(part, (const prof_region *)record);
        record = (const void *)((const char *)record + record->size);
        if (wanted && !stretch->open) {
            const uint32_t before = stretch->count;
            record = (const void *)take_usual(part, (const void *)record, batch_end, stretch);
            profile->events += stretch->count - before;
        }
    }
    *next = (const char *)record < batch_end ? record : NULL;
    return err;
}

int prof_profile_add_region_summary(struct prof_profile_part *part, const prof_summary *summary)
{
    struct prof_call_tree *calls = &part->profile->calls;
    uint32_t name = name_in_tree(part->profile, summary->name, summary->category);
    const uint32_t *parent =
        summary->parent_path ? prof_keyed_find(&part->paths, summary->parent_path, sizeof *parent)
                             : NULL;
    uint32_t node = name ? prof_call_tree_child(calls, parent ? *parent : PROF_CALL_ROOT, name) : 0;
    uint32_t *path = node ? prof_keyed_obtain(&part->paths, summary->path, sizeof *path) : NULL;
    if (!path)
        return -ENOMEM;
    *path = node;
    return prof_durations_add_summary(&prof_call_tree_node(calls, node)->durations, summary);
}

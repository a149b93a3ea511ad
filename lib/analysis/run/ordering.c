#include "analysis/run/ordering.h"

#include "model/record.h"

#include <errno.h>

/* In the minor key, which orders what starts at the same time. */
#define DEPTH_BITS 21
#define AFTER_REGIONS (UINT64_C(1) << 63)

/* A region with nothing but a site. No whole record is this small. */
struct plain_region {
    uint64_t end_ns;
    uint32_t thread;
    uint32_t site;
};

/* Regions of one depth whose parent is still to come. */
struct siblings {
    uint64_t first; /* the number of the first region among and below them */
    uint32_t depth;
};

static bool is_plain(const prof_region *region)
{
    return prof_region_is_plain(region) && !(region->depth >> DEPTH_BITS) && region->site &&
           region->site <= PROF_OVERFLOW_ID;
}

static int keep_site(struct prof_ordering *ordering, const prof_region *region)
{
    struct prof_site *site = ordering->sites.items;
    if (region->site < ordering->sites.count && site[region->site].name)
        return 0;
    site = prof_list_reach(&ordering->sites, region->site, sizeof *site);
    if (!site)
        return -ENOMEM;
    *site = (struct prof_site){region->name, region->category, region->file, region->line};
    if (prof_catalog_keep(ordering->catalog, &site->name) ||
        prof_catalog_keep(ordering->catalog, &site->category))
        return -ENOMEM;
    return prof_catalog_keep(ordering->catalog, &site->file);
}

/* Times cannot tell a parent from a child or an earlier sibling that starts with it. But the first
 * region to end below each can: by that and then by depth, regions are in the order of begins. */
static int rank_region(struct prof_ordering *ordering, const prof_region *region, uint64_t *rank)
{
    struct prof_list *waiting =
        prof_keyed_obtain(&ordering->threads, region->header.thread, sizeof *waiting);
    if (!waiting)
        return -ENOMEM;
    const struct siblings *levels = waiting->items;
    uint64_t first = ordering->region_count++;
    while (waiting->count && levels[waiting->count - 1].depth > region->depth)
        first = levels[--waiting->count].first;
    const struct siblings level = {first, region->depth};
    if ((!waiting->count || levels[waiting->count - 1].depth < region->depth) &&
        !prof_list_push(waiting, &level, sizeof level))
        return -ENOMEM;
    *rank =
        (first << DEPTH_BITS | prof_lesser(region->depth, (1U << DEPTH_BITS) - 1)) & ~AFTER_REGIONS;
    return 0;
}

static struct prof_sort_key key_of(const struct prof_ordering *ordering, const prof_record *record)
{
    struct prof_period span = prof_record_span(record);
    const uint64_t launch_ns =
        ordering->at_launch ? prof_role_u64(record, prof_kind_row(record->kind)->at.launch_ns) : 0;
    if (launch_ns)
        span.start_ns = span.end_ns = launch_ns;
    uint64_t duration = prof_floored_difference(span.end_ns, span.start_ns);
    /* The messages of one call share its start, and keep their order. */
    if (record->kind == PROF_KIND_MESSAGE)
        duration = 0;
    return (struct prof_sort_key){
        .major = ordering->by_thread ? record->thread : 0,
        .middle = span.start_ns,
        .minor = AFTER_REGIONS | ~duration,
    };
}

static int pass_on(const struct prof_ordering *ordering, const struct prof_sort_key *key,
                   void *payload, uint32_t size)
{
    if (size != sizeof(struct plain_region)) {
        prof_record_relink(payload);
        return ordering->visit(payload, ordering->user);
    }
    const struct plain_region *plain = payload;
    const struct prof_site *site = (const struct prof_site *)ordering->sites.items + plain->site;
    const struct prof_span span = {key->middle, plain->end_ns, plain->site,
                                   key->minor & ((1U << DEPTH_BITS) - 1)};
    prof_region region = {0};
    prof_span_expand(&span, site, plain->thread, &region);
    return ordering->visit(&region.header, ordering->user);
}

static int add(struct prof_ordering *ordering, struct prof_sort_key key, void *payload, size_t size)
{
    ordering->sorted_count += ordering->sorts;
    return ordering->sorts ? prof_sorter_add(&ordering->sorter, key, payload, (uint32_t)size)
                           : pass_on(ordering, &key, payload, (uint32_t)size);
}

int prof_ordering_add(struct prof_ordering *ordering, const prof_record *record)
{
    struct prof_sort_key key = key_of(ordering, record);
    if (record->kind == PROF_KIND_REGION) {
        const prof_region *region = (const prof_region *)record;
        key.minor = region->depth;
        if (ordering->sorts && rank_region(ordering, region, &key.minor))
            return -ENOMEM;
        if (is_plain(region)) {
            struct plain_region plain = {region->end_ns, record->thread, region->site};
            return keep_site(ordering, region) ? -ENOMEM : add(ordering, key, &plain, sizeof plain);
        }
    }

    prof_record *copy = prof_catalog_copy(ordering->catalog, record, &ordering->copy);
    return copy ? add(ordering, key, copy, copy->size) : -ENOMEM;
}

int prof_ordering_drain(struct prof_ordering *ordering)
{
    struct prof_sorted item;
    int found;
    while ((found = prof_sorter_next(&ordering->sorter, &item)) > 0) {
        int err = pass_on(ordering, &item.key, item.payload, item.size);
        if (err)
            return err;
    }
    return found;
}

void prof_ordering_free(struct prof_ordering *ordering)
{
    struct prof_list *threads = ordering->threads.list.items;
    for (uint32_t i = 0; i < ordering->threads.list.count; i++)
        prof_list_free(&threads[i]);
    prof_keyed_free(&ordering->threads);
    prof_bytes_free(&ordering->copy);
    prof_list_free(&ordering->sites);
    prof_sorter_free(&ordering->sorter);
}

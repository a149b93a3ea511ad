/* Totals by name, in which a region inside another of its name adds nothing. Regions arrive as they
 * end, the inner ones first. So each is added when it arrives, and a claim remembers its time, to
 * subtract it again if a region of the same name turns out to enclose it. */
#include "totals.h"

/* Time that has been added to a total and may have to be subtracted. `number` is that of the first
 * region that it covers, in the thread's order of arrival. */
struct claim {
    uint64_t number;
    uint64_t ns;
};

/* All zero unless the thread is inside a region. */
struct thread {
    uint64_t region_count;
    uint32_t depth; /* of the latest region */
    /* For each region around that one, the number of the first region inside it. */
    struct prof_list first_inside;
    struct prof_list claims_by_name;
};

static struct prof_mpi_total *total_of(struct prof_mpi_totals *totals, const prof_region *region)
{
    uint32_t *number = prof_list_reach(&totals->by_site, region->site, sizeof *number);
    if (!number || (!*number && prof_strings_number(&totals->names, region->name, number)))
        return NULL;
    struct prof_mpi_total *total = prof_list_reach(&totals->by_index, *number - 1, sizeof *total);
    if (total)
        total->name = prof_strings_text(&totals->names, *number);
    return total;
}

static void free_thread(struct thread *thread)
{
    for (uint32_t i = 0; i < thread->claims_by_name.count; i++)
        prof_list_free((struct prof_list *)thread->claims_by_name.items + i);
    prof_list_free(&thread->claims_by_name);
    prof_list_free(&thread->first_inside);
    *thread = (struct thread){0};
}

/* Keeps the list short. Two neighbouring claims that lie inside the same open regions will be
 * subtracted together or not at all, so they become one. */
static void merge_claims(struct prof_list *claims, const struct thread *thread)
{
    struct claim *list = claims->items;
    const uint64_t *first_inside = thread->first_inside.items;
    uint32_t kept = 0;
    uint32_t level = 0;
    for (size_t i = 0; i < claims->count; i++) {
        bool is_apart = i == 0;
        for (; level < thread->depth && first_inside[level] <= list[i].number; level++)
            is_apart = true;
        if (is_apart)
            list[kept++] = list[i];
        else
            list[kept - 1].ns += list[i].ns;
    }
    claims->count = kept;
}

static bool add_nested(struct thread *thread, struct prof_mpi_total *total, uint32_t index,
                       uint32_t depth, uint64_t ns)
{
    struct prof_list *claims = prof_list_reach(&thread->claims_by_name, index, sizeof *claims);
    if (!claims || !prof_list_reach(&thread->first_inside, depth, sizeof(uint64_t)))
        return false;
    uint64_t number = ++thread->region_count;
    uint64_t *first_inside = thread->first_inside.items;
    for (uint32_t level = thread->depth; level <= depth; level++)
        first_inside[level] = number;
    thread->depth = depth;

    const struct claim *list = claims->items;
    while (claims->count && list[claims->count - 1].number >= first_inside[depth])
        total->ns -= list[--claims->count].ns;
    if (claims->count > 2 * (size_t)depth + 8)
        merge_claims(claims, thread);
    return prof_list_push(claims, &(struct claim){number, ns}, sizeof *list);
}

bool prof_mpi_totals_add(struct prof_mpi_totals *totals, const prof_region *region)
{
    struct prof_mpi_total *total = total_of(totals, region);
    struct thread *thread =
        prof_list_reach(&totals->threads, region->header.thread, sizeof *thread);
    if (!total || !thread)
        return false;
    uint64_t ns = region->end_ns > region->start_ns ? region->end_ns - region->start_ns : 0;
    total->calls++;
    total->ns += ns;
    if (!thread->region_count && !region->depth)
        return true;
    const uint32_t index = (uint32_t)(total - prof_mpi_total_at(totals, 0));
    bool is_added = add_nested(thread, total, index, region->depth, ns);
    if (!region->depth)
        free_thread(thread);
    return is_added;
}

void prof_mpi_totals_free(struct prof_mpi_totals *totals)
{
    for (uint32_t i = 0; i < totals->threads.count; i++)
        free_thread((struct thread *)totals->threads.items + i);
    prof_list_free(&totals->threads);
    prof_list_free(&totals->by_site);
    prof_list_free(&totals->by_index);
    prof_strings_free(&totals->names);
}

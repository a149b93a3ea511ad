#include "analysis/run/filter.h"

#include <stdlib.h>
#include <strings.h>

static bool is_chosen(const struct prof_list *list, int64_t number, const char *name)
{
    const struct prof_choice *choices = list->items;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct prof_choice *choice = &choices[i];
        if (choice->name ? name && strcasecmp(choice->name, name) == 0
                         : number >= choice->low && number <= choice->high &&
                               (!choice->step || (number - choice->low) % choice->step == 0))
            return true;
    }
    return list->count == 0;
}

bool prof_filter_may_take_part(const struct prof_filter *filter, int64_t rank)
{
    return rank < 0 || is_chosen(&filter->ranks, rank, NULL);
}

bool prof_filter_takes_rank(const struct prof_filter *filter, const struct prof_catalog *catalog,
                            uint32_t thread)
{
    if (!filter->ranks.count)
        return true;
    int64_t rank = prof_catalog_process_of(catalog, thread).rank;
    return is_chosen(&filter->ranks, rank < 0 ? 0 : rank, NULL);
}

bool prof_filter_takes_thread(const struct prof_filter *filter, const struct prof_catalog *catalog,
                              uint32_t thread)
{
    if (filter->threads.count &&
        !is_chosen(&filter->threads, thread, prof_catalog_thread(catalog, thread).name))
        return false;
    return prof_filter_takes_rank(filter, catalog, thread);
}

bool prof_filter_takes_category(const struct prof_filter *filter, const char *category)
{
    return is_chosen(&filter->categories, -1, category);
}

struct prof_period prof_filter_window(const struct prof_filter *filter, uint64_t origin_ns,
                                      const struct prof_alignment *alignment)
{
    struct prof_period window = PROF_PERIOD_ALL;
    if (filter->from_ns)
        window.start_ns = prof_unalign(alignment, prof_capped_sum(origin_ns, filter->from_ns));
    if (filter->to_ns)
        window.end_ns = prof_unalign(alignment, prof_capped_sum(origin_ns, filter->to_ns));
    return window;
}

prof_query prof_filter_query(const struct prof_filter *filter, struct prof_period window)
{
    prof_query query = {.from_ns = window.start_ns, .to_ns = filter->to_ns ? window.end_ns : 0};
    const struct prof_choice *choice = filter->threads.items;
    if (filter->threads.count == 1 && !choice->name && choice->low == choice->high)
        query.thread = choice->low;
    return query;
}

static void free_choices(struct prof_list *list)
{
    struct prof_choice *choices = list->items;
    for (uint32_t i = 0; i < list->count; i++)
        free(choices[i].name);
    prof_list_free(list);
}

void prof_filter_free(struct prof_filter *filter)
{
    free_choices(&filter->ranks);
    free_choices(&filter->threads);
    free_choices(&filter->categories);
}

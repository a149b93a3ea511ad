#include "analysis/run/filter.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static bool read_numbers(const char *text, struct prof_choice *choice)
{
    uint64_t low = 0;
    if (!prof_take_number(&text, &low))
        return false;
    uint64_t high = low;
    uint64_t step = 0;
    if (*text == '-') {
        text++;
        if (!*text || *text == ':')
            high = UINT32_MAX;
        else if (!prof_take_number(&text, &high))
            return false;
        if (*text == ':') {
            text++;
            if (!prof_take_number(&text, &step) || !step || step > UINT32_MAX)
                return false;
        }
    }
    choice->low = (uint32_t)low;
    choice->high = (uint32_t)high;
    choice->step = (uint32_t)step;
    return !*text && low <= high && high <= UINT32_MAX;
}

/* 0, -EINVAL or -ENOMEM. */
static int add_choice(const char *start, const char *end, unsigned forms, struct prof_list *choices)
{
    start = prof_skip_spaces(start);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    struct prof_choice *choice = prof_list_append(choices, sizeof *choice);
    if (!choice)
        return -ENOMEM;
    choice->name = strndup(start, (size_t)(end - start));
    if (!choice->name)
        return -ENOMEM;

    if ((forms & PROF_CHOICE_NUMBERS) && read_numbers(choice->name, choice)) {
        free(choice->name);
        choice->name = NULL;
        return 0;
    }
    return (forms & PROF_CHOICE_NAMES) && end > start ? 0 : -EINVAL;
}

int prof_parse_choices(const char *subject, const char *text, unsigned forms,
                       struct prof_list *choices)
{
    if (text && !(forms & PROF_CHOICE_NAMES) && prof_same_word(text, "all"))
        return 0;
    int err = 0;
    for (const char *item = text; item && !err;) {
        const char *end = strchrnul(item, ',');
        err = add_choice(item, end, forms, choices);
        item = *end ? end + 1 : NULL;
    }
    return err != -EINVAL
               ? err
               : PROF_FAIL(EINVAL, "%s cannot be '%.500s'; it is a list such as %s", subject, text,
                           forms & PROF_CHOICE_NUMBERS ? "1,4-7" : "io,mpi");
}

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
    int64_t rank = prof_catalog_rank_of(catalog, thread);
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

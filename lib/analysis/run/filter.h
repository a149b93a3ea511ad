/* Which events of a run the user asked for. */
#ifndef PROF_ANALYSIS_RUN_FILTER_H
#define PROF_ANALYSIS_RUN_FILTER_H

#include "analysis/clocks/alignment.h"
#include "analysis/run/catalog.h"

#include <stdbool.h>

/** A name, or the numbers from `low` to `high` in steps. */
struct prof_choice {
    char *name; /**< NULL for numbers */
    uint32_t low;
    uint32_t high;
    uint32_t step; /**< 0 counts as 1 */
};

/** All zero selects everything, and so does each empty list of prof_choice. */
struct prof_filter {
    struct prof_list ranks;
    struct prof_list threads;
    struct prof_list categories;
    /** Since the first event of the run. to_ns is outside the window; 0 means that it has no end.
     */
    uint64_t from_ns;
    uint64_t to_ns;
};

enum prof_choice_form {
    PROF_CHOICE_NUMBERS = 1, /**< 3, 5-8 and 9-; without names, also "all" */
    PROF_CHOICE_NAMES = 2
};

/** Appends the comma-separated items of `text`, which may be NULL, to a list of prof_choice. 0,
 *  -ENOMEM, or -EINVAL with a message on `subject`. */
int prof_parse_choices(const char *subject, const char *text, unsigned forms,
                       struct prof_list *choices);

/** False if its rank alone rules out a part. A negative one is not known. */
bool prof_filter_may_take_part(const struct prof_filter *filter, int64_t rank);

/** A process without a rank counts as rank 0. */
bool prof_filter_takes_rank(const struct prof_filter *filter, const struct prof_catalog *catalog,
                            uint32_t thread);

/** Checks the thread's rank too. */
bool prof_filter_takes_thread(const struct prof_filter *filter, const struct prof_catalog *catalog,
                              uint32_t thread);

bool prof_filter_takes_category(const struct prof_filter *filter, const char *category);

/** The window on the clock of a part. `origin_ns` is the run's first event. */
struct prof_period prof_filter_window(const struct prof_filter *filter, uint64_t origin_ns,
                                      const struct prof_alignment *alignment);

static inline bool prof_filter_has_window(const struct prof_filter *filter)
{
    return filter->from_ns || filter->to_ns;
}

static inline bool prof_filter_is_empty(const struct prof_filter *filter)
{
    return !filter->ranks.count && !filter->threads.count && !filter->categories.count &&
           !prof_filter_has_window(filter);
}

void prof_filter_free(struct prof_filter *filter);

#endif

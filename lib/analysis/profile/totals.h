/* Totals by name, for the kinds of event that do not nest. */
#ifndef PROF_ANALYSIS_PROFILE_TOTALS_H
#define PROF_ANALYSIS_PROFILE_TOTALS_H

#include "analysis/run/catalog.h"
#include "analysis/statistics/exact_sum.h"

/** By how much a cumulative counter grew, and in what time. */
struct prof_growth {
    double increase;
    uint64_t ns;
};

/** The category, unit or agent of a name. It is NULL once two events have disagreed on it. */
struct prof_attribute {
    const char *text;
    bool set;
};

/** `text` comes from the string pool, so equal texts have one address. */
static inline void prof_attribute_offer(struct prof_attribute *attribute, const char *text)
{
    attribute->text = !attribute->set || attribute->text == text ? text : NULL;
    attribute->set = true;
}

struct prof_totals_row {
    const char *name; /**< with `within`, its key */
    const char *within;
    struct prof_attribute category;
    struct prof_attribute unit;
    struct prof_attribute agent;
    struct prof_attribute agent_name;
    bool cumulative;
    bool is_partial; /**< a counter that was read for only some of its kernel's dispatches */
    struct prof_growth growth;
    uint64_t open;
    struct prof_durations durations;
    struct prof_values values;
    double last; /**< may be NaN */
    uint64_t last_ns;
    bool has_last;
    /* Of a row that has absorbed others. */
    struct prof_exact_sum *exact_sum;
    struct prof_exact_sum *exact_increase;
};

/** Starts as all zero. */
struct prof_totals {
    struct prof_keyed_list rows;
};

/** `within` is a kernel, region or agent for each of which the name has a row, or NULL. Both return
 * 0 or -ENOMEM. */
int prof_totals_add(struct prof_totals *totals, const struct prof_catalog *catalog,
                    const struct prof_view *event, const char *within, struct prof_growth growth);
int prof_totals_add_summary(struct prof_totals *totals, const struct prof_catalog *catalog,
                            const prof_summary *summary);

void prof_totals_pack(const struct prof_totals *totals, struct prof_bytes *bytes);
void prof_totals_absorb(struct prof_totals *totals, struct prof_unpacking *from);

void prof_totals_free(struct prof_totals *totals);

#endif

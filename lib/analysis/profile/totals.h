/* Totals by name, for the kinds of event that do not nest. */
#ifndef PROF_ANALYSIS_PROFILE_TOTALS_H
#define PROF_ANALYSIS_PROFILE_TOTALS_H

#include "analysis/clocks/timeline.h"
#include "analysis/run/catalog.h"
#include "analysis/statistics/exact_sum.h"

/** By how much a cumulative counter grew, and in what time. */
struct prof_growth {
    double increase;
    uint64_t ns;
};

/** What one event adds to the totals. */
struct prof_observation {
    const char *name;
    const char *within; /**< a kernel, region or agent, for each of which the name has a row */
    const char *category;
    const char *unit;
    struct prof_catalog_agent agent;
    struct prof_period span;
    double value; /**< of a counter, or a number of bytes */
    struct prof_growth growth;
    bool cumulative;
    bool open;
};

/** Takes any event. False for a kind that has no totals, whose observation is only its span. */
bool prof_observe(const prof_record *record, const struct prof_catalog *catalog,
                  struct prof_observation *observation);

/** NaN is left out of everything but `last`. */
struct prof_values {
    uint64_t count;
    double sum;
    double min;
    double max;
    double last;
    uint64_t last_ns;
    bool has_last;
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

void prof_pack_attribute(struct prof_bytes *bytes, struct prof_attribute attribute);
void prof_absorb_attribute(struct prof_unpacking *from, struct prof_attribute *attribute);

struct prof_totals_row {
    const char *name;
    const char *within;
    struct prof_attribute category;
    struct prof_attribute unit;
    struct prof_attribute agent;
    struct prof_attribute agent_name;
    bool cumulative;
    struct prof_growth growth;
    uint64_t open;
    struct prof_durations durations;
    struct prof_values values;
    /* Of a row that has absorbed others. */
    struct prof_exact_sum *exact_sum;
    struct prof_exact_sum *exact_increase;
};

/** Starts as all zero. */
struct prof_totals {
    struct prof_keyed_list rows;
};

/** Both return 0 or -ENOMEM. */
int prof_totals_add(struct prof_totals *totals, struct prof_strings *strings,
                    const struct prof_observation *observation);
int prof_totals_add_summary(struct prof_totals *totals, const struct prof_catalog *catalog,
                            const prof_summary *summary);

void prof_totals_pack(const struct prof_totals *totals, struct prof_bytes *bytes);
void prof_totals_absorb(struct prof_totals *totals, struct prof_unpacking *from);

void prof_totals_free(struct prof_totals *totals);

#endif

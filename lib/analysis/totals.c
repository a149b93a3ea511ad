#include "analysis/totals.h"

#include <errno.h>
#include <math.h>

static struct prof_totals_row *row_of(struct prof_totals *totals, struct prof_strings *strings,
                                      const struct prof_observation *observation)
{
    uint32_t name = 0;
    uint32_t within = 0;
    const char *category = NULL;
    if (prof_strings_number(strings, observation->name ? observation->name : PROF_UNNAMED, &name) ||
        prof_strings_number(strings, observation->within, &within) ||
        prof_strings_keep(strings, observation->category, &category))
        return NULL;
    struct prof_totals_row *row =
        prof_keyed_obtain(&totals->rows, prof_pair(within, name), sizeof *row);
    if (!row)
        return NULL;
    row->name = prof_strings_text(strings, name);
    row->within = prof_strings_text(strings, within);
    row->cumulative |= observation->cumulative;
    prof_attribute_offer(&row->category, category);
    prof_attribute_offer(&row->agent, observation->agent.address);
    prof_attribute_offer(&row->agent_name, observation->agent.name);
    if (observation->unit)
        prof_attribute_offer(&row->unit, observation->unit);
    return row;
}

static void add_values(struct prof_values *values, uint64_t count, double sum, double min,
                       double max)
{
    if (!count)
        return;
    values->min = values->count ? fmin(values->min, min) : min;
    values->max = values->count ? fmax(values->max, max) : max;
    values->sum += sum;
    values->count = prof_capped_sum(values->count, count);
}

int prof_totals_add(struct prof_totals *totals, struct prof_strings *strings,
                    const struct prof_observation *observation)
{
    struct prof_totals_row *row = row_of(totals, strings, observation);
    if (!row)
        return -ENOMEM;
    row->open += observation->open;
    row->growth.increase += observation->growth.increase;
    prof_capped_add(&row->growth.ns, observation->growth.ns);

    double value = observation->value;
    if (!isnan(value))
        add_values(&row->values, 1, value, value, value);
    if (observation->span.end_ns >= row->values.last_ns) {
        row->values.last = value;
        row->values.last_ns = observation->span.end_ns;
        row->values.has_last = true;
    }
    return prof_durations_add(&row->durations,
                              observation->span.end_ns - observation->span.start_ns);
}

int prof_totals_add_summary(struct prof_totals *totals, const struct prof_catalog *catalog,
                            const prof_summary *summary)
{
    struct prof_observation observation = {.name = summary->name, .category = summary->category};
    if (summary->of_kind == PROF_KIND_COUNTER_VALUE ||
        summary->of_kind == PROF_KIND_DISPATCH_COUNTER) {
        struct prof_catalog_label counter = prof_catalog_counter_named(catalog, summary->name);
        observation.unit = counter.unit;
        observation.cumulative = counter.cumulative;
    }
    struct prof_totals_row *row = row_of(totals, catalog->strings, &observation);
    if (!row)
        return -ENOMEM;
    add_values(&row->values, summary->count, summary->value_sum, summary->value_min,
               summary->value_max);
    return prof_durations_add_summary(&row->durations, summary);
}

void prof_totals_free(struct prof_totals *totals)
{
    struct prof_totals_row *rows = totals->rows.list.items;
    for (uint32_t i = 0; i < totals->rows.list.count; i++)
        prof_durations_free(&rows[i].durations);
    prof_keyed_free(&totals->rows);
}

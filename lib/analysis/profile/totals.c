#include "analysis/profile/totals.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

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

static void offer_last(struct prof_values *values, double value, uint64_t time_ns)
{
    if (time_ns < values->last_ns)
        return;
    values->last = value;
    values->last_ns = time_ns;
    values->has_last = true;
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
    offer_last(&row->values, value, observation->span.end_ns);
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
    add_values(&row->values, prof_floored_difference(summary->count, summary->nan_count),
               summary->value_sum, summary->value_min, summary->value_max);
    return prof_durations_add_summary(&row->durations, summary);
}

void prof_pack_attribute(struct prof_bytes *bytes, struct prof_attribute attribute)
{
    prof_bytes_put_varint(bytes, attribute.set);
    if (attribute.set)
        prof_pack_text(bytes, attribute.text);
}

void prof_absorb_attribute(struct prof_unpacking *from, struct prof_attribute *attribute)
{
    if (prof_unpack_number(from))
        prof_attribute_offer(attribute, prof_unpack_text(from));
}

static void pack_values(const struct prof_totals_row *row, struct prof_bytes *bytes)
{
    const struct prof_values *values = &row->values;
    prof_bytes_put_varint(bytes, values->count);
    prof_pack_real(bytes, values->min);
    prof_pack_real(bytes, values->max);
    prof_pack_exact_sum(bytes, values->sum, row->exact_sum);
    prof_pack_real(bytes, values->last);
    prof_bytes_put_varint(bytes, values->last_ns);
    prof_bytes_put_varint(bytes, values->has_last);
    prof_pack_exact_sum(bytes, row->growth.increase, row->exact_increase);
    prof_bytes_put_varint(bytes, row->growth.ns);
}

static void absorb_values(struct prof_totals_row *row, struct prof_unpacking *from)
{
    const uint64_t count = prof_unpack_number(from);
    const double min = prof_unpack_real(from);
    const double max = prof_unpack_real(from);
    add_values(&row->values, count, 0, min, max);
    prof_absorb_exact_sum(from, &row->values.sum, &row->exact_sum);
    const double last = prof_unpack_real(from);
    const uint64_t last_ns = prof_unpack_number(from);
    if (prof_unpack_number(from))
        offer_last(&row->values, last, last_ns);
    prof_absorb_exact_sum(from, &row->growth.increase, &row->exact_increase);
    prof_capped_add(&row->growth.ns, prof_unpack_number(from));
}

void prof_totals_pack(const struct prof_totals *totals, struct prof_bytes *bytes)
{
    const struct prof_totals_row *rows = totals->rows.list.items;
    prof_bytes_put_varint(bytes, totals->rows.list.count);
    for (uint32_t i = 0; i < totals->rows.list.count; i++) {
        const struct prof_totals_row *row = &rows[i];
        prof_pack_text(bytes, row->name);
        prof_pack_text(bytes, row->within);
        prof_pack_attribute(bytes, row->category);
        prof_pack_attribute(bytes, row->unit);
        prof_pack_attribute(bytes, row->agent);
        prof_pack_attribute(bytes, row->agent_name);
        prof_bytes_put_varint(bytes, row->cumulative);
        prof_bytes_put_varint(bytes, row->open);
        prof_pack_durations(bytes, &row->durations);
        pack_values(row, bytes);
    }
}

void prof_totals_absorb(struct prof_totals *totals, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        const uint32_t name = prof_unpack_name(from);
        const uint32_t within = prof_unpack_name(from);
        struct prof_totals_row *row =
            prof_keyed_obtain(&totals->rows, prof_pair(within, name), sizeof *row);
        if (!prof_unpack_check(from, row))
            return;
        row->name = prof_strings_text(from->strings, name);
        row->within = prof_strings_text(from->strings, within);
        prof_absorb_attribute(from, &row->category);
        prof_absorb_attribute(from, &row->unit);
        prof_absorb_attribute(from, &row->agent);
        prof_absorb_attribute(from, &row->agent_name);
        row->cumulative |= prof_unpack_number(from) != 0;
        row->open += prof_unpack_number(from);
        prof_absorb_durations(from, &row->durations);
        absorb_values(row, from);
    }
}

void prof_totals_free(struct prof_totals *totals)
{
    struct prof_totals_row *rows = totals->rows.list.items;
    for (uint32_t i = 0; i < totals->rows.list.count; i++) {
        prof_durations_free(&rows[i].durations);
        free(rows[i].exact_sum);
        free(rows[i].exact_increase);
    }
    prof_keyed_free(&totals->rows);
}

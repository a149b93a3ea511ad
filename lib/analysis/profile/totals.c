#include "analysis/profile/totals.h"

#include <errno.h>
#include <stdlib.h>

static struct prof_totals_row *row_of(struct prof_totals *totals,
                                      const struct prof_catalog *catalog,
                                      const struct prof_view *event, const char *within_name)
{
    struct prof_strings *strings = catalog->strings;
    uint32_t name = 0;
    uint32_t within = 0;
    const char *category = NULL;
    if (prof_strings_number(strings, event->name ? event->name : PROF_UNNAMED, &name) ||
        prof_strings_number(strings, within_name, &within) ||
        prof_strings_keep(strings, event->category, &category))
        return NULL;
    struct prof_totals_row *row =
        prof_keyed_obtain(&totals->rows, prof_pair(within, name), sizeof *row);
    if (!row)
        return NULL;
    row->name = prof_strings_text(strings, name);
    row->within = prof_strings_text(strings, within);
    row->cumulative |= event->is_cumulative;
    prof_attribute_offer(&row->category, category);
    const prof_agent_info *agent = prof_catalog_get(catalog, PROF_KIND_AGENT, event->agent);
    prof_attribute_offer(&row->agent, prof_catalog_label(catalog, PROF_KIND_AGENT, event->agent));
    prof_attribute_offer(&row->agent_name, agent->name);
    if (event->unit)
        prof_attribute_offer(&row->unit, event->unit);
    return row;
}

static void offer_last(struct prof_totals_row *row, double value, uint64_t time_ns)
{
    if (time_ns < row->last_ns)
        return;
    row->last = value;
    row->last_ns = time_ns;
    row->has_last = true;
}

int prof_totals_add(struct prof_totals *totals, const struct prof_catalog *catalog,
                    const struct prof_view *event, const char *within, struct prof_growth growth)
{
    struct prof_totals_row *row = row_of(totals, catalog, event, within);
    if (!row)
        return -ENOMEM;
    row->open += (event->record->flags & PROF_RECORD_OPEN) != 0;
    row->growth.increase += growth.increase;
    prof_capped_add(&row->growth.ns, growth.ns);
    prof_values_add(&row->values, event->value);
    offer_last(row, event->value, event->span.end_ns);
    return prof_durations_add(&row->durations, event->span.end_ns - event->span.start_ns);
}

int prof_totals_add_summary(struct prof_totals *totals, const struct prof_catalog *catalog,
                            const prof_summary *summary)
{
    struct prof_view events = {.name = summary->name, .category = summary->category};
    if (prof_kind_row(summary->of_kind)->at.counter) {
        const prof_counter_info *counter = prof_catalog_counter_named(catalog, summary->name);
        events.unit = counter->unit;
        events.is_cumulative = counter->cumulative;
    }
    struct prof_totals_row *row = row_of(totals, catalog, &events, NULL);
    if (!row)
        return -ENOMEM;
    const uint64_t count = prof_floored_difference(summary->count, summary->nan_count);
    prof_values_merge(&row->values, (struct prof_values){count, summary->value_sum,
                                                         summary->value_min, summary->value_max});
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
    prof_pack_real(bytes, row->last);
    prof_bytes_put_varint(bytes, row->last_ns);
    prof_bytes_put_varint(bytes, row->has_last);
    prof_pack_exact_sum(bytes, row->growth.increase, row->exact_increase);
    prof_bytes_put_varint(bytes, row->growth.ns);
}

static void absorb_values(struct prof_totals_row *row, struct prof_unpacking *from)
{
    const uint64_t count = prof_unpack_number(from);
    const double min = prof_unpack_real(from);
    const double max = prof_unpack_real(from);
    prof_values_merge(&row->values, (struct prof_values){count, 0, min, max});
    prof_absorb_exact_sum(from, &row->values.sum, &row->exact_sum);
    const double last = prof_unpack_real(from);
    const uint64_t last_ns = prof_unpack_number(from);
    if (prof_unpack_number(from))
        offer_last(row, last, last_ns);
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

#include "analysis/profile/totals.h"

#include <prof/gpu.h>

#include <errno.h>
#include <stdlib.h>

static struct prof_totals_row *row_named(struct prof_totals *totals, const char *name,
                                         const char *within)
{
    const char *const key[] = {name, within};
    return prof_keyed_match(&totals->rows, key, sizeof key, sizeof(struct prof_totals_row));
}

static struct prof_totals_row *row_of(struct prof_totals *totals,
                                      const struct prof_catalog *catalog,
                                      const struct prof_view *event, const char *within)
{
    struct prof_strings *strings = catalog->strings;
    const char *name = event->name ? event->name : PROF_UNNAMED;
    const char *category = NULL;
    if (prof_strings_keep(strings, name, &name) || prof_strings_keep(strings, within, &within) ||
        prof_strings_keep(strings, event->category, &category))
        return NULL;
    struct prof_totals_row *row = row_named(totals, name, within);
    if (!row)
        return NULL;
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
    if (event->record->kind == PROF_KIND_DISPATCH_COUNTER)
        row->is_partial |= ((const prof_dispatch_counter *)event->record)->passes > 1;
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

#define PACKED(member) PROF_PACKED(struct prof_totals_row, member)

/* What its other pointers lead to follows it. */
static const struct prof_packed_type row_type = {
    sizeof(struct prof_totals_row),
    .texts = {PACKED(name), PACKED(within), PACKED(category.text), PACKED(unit.text),
              PACKED(agent.text), PACKED(agent_name.text)}};

void prof_totals_pack(const struct prof_totals *totals, struct prof_bytes *bytes)
{
    const struct prof_totals_row *rows = totals->rows.list.items;
    for (uint32_t i = 0; i < totals->rows.list.count; i++) {
        prof_pack_item(bytes, NULL, &row_type, &rows[i]);
        prof_pack_durations(bytes, &rows[i].durations);
        prof_pack_exact_sum(bytes, rows[i].values.sum, rows[i].exact_sum);
        prof_pack_exact_sum(bytes, rows[i].growth.increase, rows[i].exact_increase);
    }
    prof_bytes_put_varint(bytes, 0);
}

static void merge_attribute(struct prof_attribute *attribute, struct prof_attribute other)
{
    if (other.set)
        prof_attribute_offer(attribute, other.text);
}

void prof_totals_absorb(struct prof_totals *totals, struct prof_unpacking *from)
{
    for (struct prof_totals_row other; prof_unpack_item(from, &row_type, &other);) {
        struct prof_totals_row *row = row_named(totals, other.name, other.within);
        if (!prof_unpack_check(from, row))
            return;
        merge_attribute(&row->category, other.category);
        merge_attribute(&row->unit, other.unit);
        merge_attribute(&row->agent, other.agent);
        merge_attribute(&row->agent_name, other.agent_name);
        row->cumulative |= other.cumulative;
        row->is_partial |= other.is_partial;
        row->open += other.open;
        prof_capped_add(&row->growth.ns, other.growth.ns);
        if (other.has_last)
            offer_last(row, other.last, other.last_ns);
        other.values.sum = 0;
        prof_values_merge(&row->values, other.values);
        prof_absorb_durations(from, &row->durations);
        prof_absorb_exact_sum(from, &row->values.sum, &row->exact_sum);
        prof_absorb_exact_sum(from, &row->growth.increase, &row->exact_increase);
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

/* The report's sections for the kinds of event that do not nest. */
#include "report/report.h"

#include <stdio.h>
#include <stdlib.h>

#define ROW(member) PROF_MEMBER(struct prof_totals_row, member)

enum {
    BYTES = PROF_CELL_FIRST_OWN,
    INCREASE,
    RATE,
    VALUE_SUM,
    VALUE_MIN,
    VALUE_MEAN,
    VALUE_MAX,
    VALUE_LAST
};

static struct prof_cell bytes_cell(double bytes)
{
    if (bytes >= 0x1p64)
        return prof_count_cell(UINT64_MAX);
    return prof_count_cell(bytes > 0 ? (uint64_t)bytes : 0);
}

static struct prof_cell growth_cell(struct prof_growth growth, int field)
{
    if (!growth.ns)
        return PROF_NO_CELL;
    return prof_real_cell(field == RATE ? growth.increase * 1e9 / (double)growth.ns
                                        : growth.increase);
}

static struct prof_cell totals_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_totals_row *row = prof_row_at(table, index);
    const struct prof_values *values = &row->values;
    switch (field) {
    case BYTES:
        return bytes_cell(values->sum);
    case INCREASE:
    case RATE:
        return growth_cell(row->growth, field);
    case VALUE_SUM:
        return values->count && !row->is_partial ? prof_real_cell(values->sum) : PROF_NO_CELL;
    case VALUE_MIN:
        return values->count ? prof_real_cell(values->min) : PROF_NO_CELL;
    case VALUE_MEAN:
        return values->count ? prof_real_cell(values->sum / (double)values->count) : PROF_NO_CELL;
    case VALUE_MAX:
        return values->count ? prof_real_cell(values->max) : PROF_NO_CELL;
    case VALUE_LAST:
        return row->has_last ? prof_real_cell(row->last) : PROF_NO_CELL;
    default:
        return prof_duration_cell(&row->durations, field);
    }
}

static struct prof_table table_of(const struct prof_totals *totals,
                                  const struct prof_column *columns, size_t column_count,
                                  const char *usual_order)
{
    return (struct prof_table){
        .columns = columns,
        .column_count = column_count,
        PROF_ROWS(totals->rows.list, struct prof_totals_row),
        .cell = totals_cell,
        .usual_order = usual_order,
    };
}

static bool has_column(const struct prof_kind_row *kind, bool by_region, int field)
{
    switch (field) {
    case ROW(name):
    case PROF_CELL_CALLS:
        return true;
    case ROW(within):
        return by_region;
    case BYTES:
        return kind->at.bytes;
    case ROW(open):
        return kind->shape == PROF_SHAPE_RANGE;
    case ROW(category.text):
        return kind->at.category;
    default:
        return kind->shape != PROF_SHAPE_INSTANT;
    }
}

static const char *usual_order_of(const struct prof_kind_row *kind)
{
    if (kind->shape == PROF_SHAPE_INSTANT)
        return "calls";
    return kind->at.bytes && kind->shape == PROF_SHAPE_CALL ? "bytes" : "total";
}

int prof_totals_section(const struct prof_profile *profile, uint32_t kind, bool by_region,
                        struct prof_table *table)
{
    const struct prof_kind_row *row = prof_kind_row(kind);
    const struct prof_column all[] = {
        {"name", row->heading, PROF_COLUMN_TEXT, ROW(name), 0},
        {"region", "in region", PROF_COLUMN_TEXT, ROW(within), 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"bytes", "bytes", PROF_COLUMN_BYTES, BYTES, 0},
        {"total_ns", "total", PROF_COLUMN_DURATION, PROF_CELL_SUM, 0},
        PROF_SPREAD_COLUMNS,
        {"open", "open", PROF_COLUMN_RARE_COUNT, ROW(open), 0},
        {"category", "category", PROF_COLUMN_TEXT, ROW(category.text), 7},
    };
    struct {
        char key[64];
        struct prof_column columns[PROF_LENGTH_OF(all)];
    } *own = malloc(sizeof *own);
    if (!own)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = 0; i < PROF_LENGTH_OF(all); i++) {
        if (has_column(row, by_region, all[i].field))
            own->columns[count++] = all[i];
    }
    snprintf(own->key, sizeof own->key, "%s%s", by_region ? "region_" : "", row->plural);
    *table = table_of(by_region ? &profile->breakdown.launched[kind] : &profile->totals[kind],
                      own->columns, count, usual_order_of(row));
    table->key = own->key;
    table->owned = own;
    table->release = free;
    return 0;
}

static const struct prof_column counter_columns[] = {
    {"name", "counter", PROF_COLUMN_TEXT, ROW(name), 0},
    {"agent", "agent", PROF_COLUMN_TEXT, ROW(agent.text), 0},
    {"samples", "samples", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
    {"min", "min", PROF_COLUMN_REAL, VALUE_MIN, 5},
    {"mean", "mean", PROF_COLUMN_REAL, VALUE_MEAN, 0},
    {"max", "max", PROF_COLUMN_REAL, VALUE_MAX, 3},
    {"last", "last", PROF_COLUMN_REAL, VALUE_LAST, 6},
    {"cumulative", NULL, PROF_COLUMN_FLAG, ROW(cumulative), 0},
    {"increase", "increase", PROF_COLUMN_REAL, INCREASE, 4},
    {"rate", "per second", PROF_COLUMN_REAL, RATE, 2},
    {"unit", "unit", PROF_COLUMN_TEXT, ROW(unit.text), 1},
    {"agent_name", NULL, PROF_COLUMN_TEXT, ROW(agent_name.text), 0},
};

int prof_counters_section(const struct prof_profile *profile, struct prof_table *table)
{
    *table = table_of(&profile->totals[PROF_KIND_COUNTER_VALUE], counter_columns,
                      PROF_LENGTH_OF(counter_columns), "counter");
    return 0;
}

int prof_agent_counters_section(const struct prof_profile *profile, struct prof_table *table)
{
    *table = table_of(&profile->breakdown.agent_counters, counter_columns,
                      PROF_LENGTH_OF(counter_columns), "counter");

    /* Unless some counter has several agents, these rows are among those of `counters`. */
    const struct prof_list *by_name = &profile->totals[PROF_KIND_COUNTER_VALUE].rows.list;
    uint32_t with_one_agent = 0;
    for (uint32_t i = 0; i < by_name->count; i++)
        with_one_agent += ((const struct prof_totals_row *)by_name->items)[i].agent.text != NULL;
    table->is_for_scripts = with_one_agent == table->row_count;
    return 0;
}

/* clang-format off */
#define COUNTS_PER_CALL_COLUMNS                                \
    {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0}, \
    {"total", "total", PROF_COLUMN_REAL, VALUE_SUM, 0},        \
    {"min", "min", PROF_COLUMN_REAL, VALUE_MIN, 4},            \
    {"mean", "mean", PROF_COLUMN_REAL, VALUE_MEAN, 2},         \
    {"max", "max", PROF_COLUMN_REAL, VALUE_MAX, 3},            \
    {"unit", "unit", PROF_COLUMN_TEXT, ROW(unit.text), 1}
/* clang-format on */

int prof_kernel_counters_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "counter", PROF_COLUMN_TEXT, ROW(name), 0},
        {"kernel", "in kernel", PROF_COLUMN_TEXT, ROW(within), 0},
        COUNTS_PER_CALL_COLUMNS,
    };
    *table = table_of(&profile->totals[PROF_KIND_DISPATCH_COUNTER], columns,
                      PROF_LENGTH_OF(columns), "counter");
    table->order_when_cut = "total";
    return 0;
}

int prof_region_counters_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "counter", PROF_COLUMN_TEXT, ROW(name), 0},
        {"region", "in region", PROF_COLUMN_TEXT, ROW(within), 0},
        COUNTS_PER_CALL_COLUMNS,
    };
    *table =
        table_of(&profile->breakdown.region_counters, columns, PROF_LENGTH_OF(columns), "counter");
    table->order_when_cut = "total";
    return 0;
}

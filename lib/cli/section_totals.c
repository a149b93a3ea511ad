/* The report's sections for the kinds of event that do not nest. */
#include "cli/report.h"

enum {
    NAME = PROF_CELL_FIRST_OWN,
    CATEGORY,
    UNIT,
    OPEN,
    BYTES,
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

static struct prof_cell totals_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_totals_row *row = (const struct prof_totals_row *)table->data + index;
    const struct prof_values *values = &row->values;
    switch (field) {
    case NAME:
        return prof_text_cell(row->name);
    case CATEGORY:
        return prof_text_cell(row->category.text);
    case UNIT:
        return prof_text_cell(row->unit.text);
    case OPEN:
        return prof_count_cell(row->open);
    case BYTES:
        return bytes_cell(values->sum);
    case VALUE_MIN:
        return values->count ? prof_real_cell(values->min) : PROF_NO_CELL;
    case VALUE_MEAN:
        return values->count ? prof_real_cell(values->sum / (double)values->count) : PROF_NO_CELL;
    case VALUE_MAX:
        return values->count ? prof_real_cell(values->max) : PROF_NO_CELL;
    case VALUE_LAST:
        return values->has_last ? prof_real_cell(values->last) : PROF_NO_CELL;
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
        .row_count = totals->rows.list.count,
        .cell = totals_cell,
        .usual_order = usual_order,
        .data = totals->rows.list.items,
    };
}

int prof_kernels_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "kernel", PROF_COLUMN_TEXT, NAME, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"total_ns", "total", PROF_COLUMN_DURATION, PROF_CELL_SUM, 0},
        PROF_SPREAD_COLUMNS,
    };
    *table =
        table_of(&profile->totals[PROF_KIND_DISPATCH], columns, PROF_LENGTH_OF(columns), "total");
    return 0;
}

/* No kind of record holds samples, so there are no rows. Scripts rely on the key all the same. */
int prof_functions_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "function", PROF_COLUMN_TEXT, NAME, 0},
        {"self_samples", "self", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
    };
    (void)profile;
    *table = table_of(&(struct prof_totals){0}, columns, PROF_LENGTH_OF(columns), "self");
    return 0;
}

int prof_counters_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "counter", PROF_COLUMN_TEXT, NAME, 0},
        {"samples", "samples", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"min", "min", PROF_COLUMN_REAL, VALUE_MIN, 3},
        {"mean", "mean", PROF_COLUMN_REAL, VALUE_MEAN, 0},
        {"max", "max", PROF_COLUMN_REAL, VALUE_MAX, 2},
        {"last", "last", PROF_COLUMN_REAL, VALUE_LAST, 4},
        {"unit", "unit", PROF_COLUMN_TEXT, UNIT, 1},
    };
    *table = table_of(&profile->totals[PROF_KIND_COUNTER_VALUE], columns, PROF_LENGTH_OF(columns),
                      "counter");
    return 0;
}

int prof_marks_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "mark", PROF_COLUMN_TEXT, NAME, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"category", "category", PROF_COLUMN_TEXT, CATEGORY, 1},
    };
    *table = table_of(&profile->totals[PROF_KIND_MARK], columns, PROF_LENGTH_OF(columns), "calls");
    return 0;
}

int prof_ranges_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "range", PROF_COLUMN_TEXT, NAME, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"total_ns", "total", PROF_COLUMN_DURATION, PROF_CELL_SUM, 0},
        PROF_SPREAD_COLUMNS,
        {"open", "open", PROF_COLUMN_RARE_COUNT, OPEN, 0},
        {"category", "category", PROF_COLUMN_TEXT, CATEGORY, 7},
    };
    *table = table_of(&profile->totals[PROF_KIND_RANGE], columns, PROF_LENGTH_OF(columns), "total");
    return 0;
}

int prof_copies_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "copy", PROF_COLUMN_TEXT, NAME, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"bytes", "bytes", PROF_COLUMN_BYTES, BYTES, 0},
        {"total_ns", "total", PROF_COLUMN_DURATION, PROF_CELL_SUM, 0},
        PROF_SPREAD_COLUMNS,
    };
    *table = table_of(&profile->totals[PROF_KIND_COPY], columns, PROF_LENGTH_OF(columns), "total");
    return 0;
}

int prof_allocations_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "allocation", PROF_COLUMN_TEXT, NAME, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {"bytes", "bytes", PROF_COLUMN_BYTES, BYTES, 0},
        {"total_ns", "total", PROF_COLUMN_DURATION, PROF_CELL_SUM, 0},
        PROF_SPREAD_COLUMNS,
    };
    *table =
        table_of(&profile->totals[PROF_KIND_ALLOCATION], columns, PROF_LENGTH_OF(columns), "bytes");
    return 0;
}

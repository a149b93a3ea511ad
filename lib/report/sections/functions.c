/* The report's CPU samples: by function, by function within a region, and by source line. */
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>

enum {
    NAME,
    REGION,
    MODULE,
    FILE_PATH,
    FILE_NAME,
    LINE,
    INLINED,
    INLINED_SAMPLES,
    SELF,
    SELF_SHARE,
    SELF_TIME,
    TOTAL,
    TOTAL_SHARE,
    TOTAL_TIME
};

/* clang-format off */
#define SAMPLE_COLUMNS                                            \
    {"self_samples", "self", PROF_COLUMN_COUNT, SELF, 0},         \
    {"self_share", "self%", PROF_COLUMN_SHARE, SELF_SHARE, 0},    \
    {"total_samples", "total", PROF_COLUMN_COUNT, TOTAL, 4},      \
    {"total_share", "total%", PROF_COLUMN_SHARE, TOTAL_SHARE, 1}, \
    {"self_ns", NULL, PROF_COLUMN_DURATION, SELF_TIME, 0},        \
    {"total_ns", NULL, PROF_COLUMN_DURATION, TOTAL_TIME, 0}
/* clang-format on */

/* What the rows of all three tables have in common. */
struct row {
    const struct prof_function *function;
    const struct prof_source_line *line;
    const struct prof_sample_counts *counts;
    const char *region;
    uint64_t all_samples; /* what its shares are of */
};

static struct prof_cell function_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct row *row = (const struct row *)table->owned + index;
    const struct prof_function *function = row->function;
    const struct prof_sample_counts *counts = row->counts;
    const struct prof_cell cells[] = {
        [NAME] = prof_text_cell(function->key.name),
        [REGION] = prof_text_cell(row->region),
        [MODULE] = prof_text_cell(function->key.module),
        [FILE_PATH] = prof_text_cell(row->line->key.file),
        [FILE_NAME] = prof_file_name_cell(row->line->key.file),
        [LINE] = prof_nonzero_cell(row->line->key.line),
        [INLINED] = prof_count_cell(!function->is_out_of_line),
        [INLINED_SAMPLES] = prof_count_cell(function->inlined_samples),
        [SELF] = prof_count_cell(counts->self),
        [SELF_SHARE] = prof_share_cell(counts->self, row->all_samples),
        [SELF_TIME] = prof_count_cell(counts->self_ns),
        [TOTAL] = prof_count_cell(counts->total),
        [TOTAL_SHARE] = prof_share_cell(counts->total, row->all_samples),
        [TOTAL_TIME] = prof_count_cell(counts->total_ns),
    };
    return cells[field];
}

/* Gives room for `capacity` rows, or NULL. */
static struct row *begin_table(struct prof_table *table, const struct prof_column *columns,
                               size_t column_count, uint32_t capacity)
{
    *table = (struct prof_table){
        .columns = columns,
        .column_count = column_count,
        .cell = function_cell,
        .usual_order = "self",
        .tie_order = "total",
        .owned = calloc((size_t)capacity + 1, sizeof(struct row)),
        .release = free,
    };
    return table->owned;
}

static struct row row_of(const struct prof_functions *functions, uint32_t index)
{
    const struct prof_function *function = prof_function_at(functions, index);
    return (struct row){
        .function = function,
        .line = prof_source_line_at(functions, function->hottest_line),
        .counts = &function->counts,
        .all_samples = functions->samples,
    };
}

int prof_functions_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "function", PROF_COLUMN_TEXT, NAME, 0},
        SAMPLE_COLUMNS,
        {"inlined", "inlined", PROF_COLUMN_FLAG, INLINED, 5},
        {"inlined_samples", NULL, PROF_COLUMN_COUNT, INLINED_SAMPLES, 0},
        {"module", "module", PROF_COLUMN_TEXT, MODULE, 2},
        {"file", NULL, PROF_COLUMN_TEXT, FILE_PATH, 0},
        {NULL, "file", PROF_COLUMN_TEXT, FILE_NAME, 6},
        {"line", "line", PROF_COLUMN_NUMBER, LINE, 7},
    };
    const struct prof_functions *functions = &profile->breakdown.functions;
    const uint32_t count = functions->functions.list.count;
    struct row *rows = begin_table(table, columns, PROF_LENGTH_OF(columns), count);
    if (!rows)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++)
        rows[table->row_count++] = row_of(functions, i);
    return 0;
}

int prof_region_functions_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "function", PROF_COLUMN_TEXT, NAME, 0},
        {"region", "in region", PROF_COLUMN_TEXT, REGION, 0},
        SAMPLE_COLUMNS,
        {"module", "module", PROF_COLUMN_TEXT, MODULE, 2},
    };
    const struct prof_functions *functions = &profile->breakdown.functions;
    const struct prof_region_function *all = functions->in_regions.list.items;
    const uint32_t count = functions->in_regions.list.count;
    struct row *rows = begin_table(table, columns, PROF_LENGTH_OF(columns), count);
    if (!rows)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++) {
        struct row row = row_of(functions, all[i].function);
        row.counts = &all[i].counts;
        row.region = prof_strings_text(&profile->strings, all[i].region);
        row.all_samples = prof_functions_in_region(functions, all[i].region);
        rows[table->row_count++] = row;
    }
    return 0;
}

int prof_source_lines_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "function", PROF_COLUMN_TEXT, NAME, 0},
        {"file", NULL, PROF_COLUMN_TEXT, FILE_PATH, 0},
        {NULL, "in file", PROF_COLUMN_TEXT, FILE_NAME, 0},
        {"line", "line", PROF_COLUMN_NUMBER, LINE, 0},
        SAMPLE_COLUMNS,
        {"module", NULL, PROF_COLUMN_TEXT, MODULE, 0},
    };
    const struct prof_functions *functions = &profile->breakdown.functions;
    const uint32_t count = functions->lines.list.count;
    struct row *rows = begin_table(table, columns, PROF_LENGTH_OF(columns), count);
    if (!rows)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_source_line *line = prof_source_line_at(functions, i);
        if (!line->key.file || !line->counts.self)
            continue;
        struct row row = row_of(functions, line->key.function);
        row.line = line;
        row.counts = &line->counts;
        rows[table->row_count++] = row;
    }
    return 0;
}

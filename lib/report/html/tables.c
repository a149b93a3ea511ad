/* The report's tables, as many rows of each as fit. */
#include "report/html/pieces.h"

#include <stdlib.h>

enum {
    MAX_TREE_ROWS = 20000
};

static void put_columns(struct prof_json *data, const struct prof_table *table)
{
    static const char *const types[] = {
        [PROF_COLUMN_TEXT] = "text",         [PROF_COLUMN_NUMBER] = "number",
        [PROF_COLUMN_OFFSET] = "offset",     [PROF_COLUMN_FLAG] = "flag",
        [PROF_COLUMN_COUNT] = "count",       [PROF_COLUMN_RARE_COUNT] = "rare_count",
        [PROF_COLUMN_DURATION] = "duration", [PROF_COLUMN_BYTES] = "bytes",
        [PROF_COLUMN_REAL] = "real",         [PROF_COLUMN_SHARE] = "share",
    };
    prof_json_begin_array(data, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct prof_column *column = &table->columns[i];
        if (!column->heading)
            continue;
        prof_json_begin_object(data, NULL);
        prof_data_name(data, "heading", column->heading);
        prof_data_name(data, "type",
                       column->type < PROF_LENGTH_OF(types) ? types[column->type] : "count");
        prof_json_end_object(data);
    }
    prof_json_end_array(data);
}

static void put_cell(struct prof_json *data, const struct prof_column *column,
                     struct prof_cell cell)
{
    if (!cell.present)
        prof_json_null(data, NULL);
    else if (column->type == PROF_COLUMN_TEXT)
        prof_data_name(data, NULL, cell.value.text);
    else if (prof_column_is_real(column))
        prof_data_real(data, NULL, cell.value.real);
    else
        prof_json_count(data, NULL, cell.value.count);
}

static void put_row(struct prof_json *data, const struct prof_table *table, uint32_t row)
{
    prof_json_begin_array(data, NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct prof_column *column = &table->columns[i];
        if (column->heading)
            put_cell(data, column, prof_cell_at(table, row, column));
    }
    if (table->depth)
        prof_json_count(data, NULL, table->depth(table, row));
    prof_json_end_array(data);
}

/* Gives how many rows there was room for. */
static uint32_t put_table(struct prof_json *data, const struct prof_table *table, size_t budget)
{
    const size_t end = data->out->size + budget;
    prof_json_begin_object(data, NULL);
    prof_data_name(data, "key", table->key);
    prof_json_count(data, "row_count", table->row_count);
    put_columns(data, table);
    prof_json_begin_array(data, "rows");
    uint32_t count = 0;
    for (; count < table->shown_count; count++) {
        const size_t start = data->out->size;
        put_row(data, table, table->shown[count]);
        if (data->out->size > end) {
            data->out->size = start;
            break;
        }
    }
    prof_json_end_array(data);
    prof_json_end_object(data);
    return count;
}

/* A tree is in the order of a walk, so cutting its end would lose whole branches, however large. */
static int put_tree(struct prof_json *data, const struct prof_table *table)
{
    const size_t start = data->out->size;
    uint32_t written = put_table(data, table, PROF_PAGE_TREE_BYTES);
    uint32_t limit = MAX_TREE_ROWS;
    int err = 0;
    for (uint32_t wanted = table->shown_count; written < wanted && limit > 1 && !err;) {
        struct prof_table largest = *table;
        largest.line_of = NULL;
        largest.release = NULL;
        limit = (uint32_t)prof_lesser(limit, written) * 7 / 8 + 1;
        err = prof_table_arrange(&largest, NULL, limit--);
        if (!err) {
            data->out->size = start;
            written = put_table(data, &largest, PROF_PAGE_TREE_BYTES);
            wanted = largest.shown_count;
        }
        prof_table_free(&largest);
    }
    return err;
}

static bool is_flat_and_shown(const struct prof_table *table)
{
    return table->row_count && !table->parent && !table->is_for_scripts;
}

int prof_page_put_tables(struct prof_json *data, const struct prof_report *report)
{
    size_t tables_left = 0;
    for (size_t i = 0; i < report->table_count; i++)
        tables_left += is_flat_and_shown(&report->tables[i]);

    size_t bytes_left = PROF_PAGE_TABLES_BYTES;
    int err = 0;
    prof_json_begin_array(data, "tables");
    for (size_t i = 0; i < report->table_count && !err; i++) {
        const struct prof_table *table = &report->tables[i];
        const size_t start = data->out->size;
        if (table->parent && table->row_count) {
            err = put_tree(data, table);
        } else if (is_flat_and_shown(table) && tables_left) {
            put_table(data, table, bytes_left / tables_left--);
            bytes_left = prof_floored_difference(bytes_left, data->out->size - start);
        }
    }
    prof_json_end_array(data);
    return err;
}

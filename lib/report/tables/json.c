/* Tables as arrays of objects. Every row has every key. */
#include "report/tables/table.h"
#include "report/text/output.h"

static void put_cell(struct prof_json *json, const struct prof_column *column,
                     struct prof_cell cell)
{
    if (!cell.present)
        prof_json_null(json, column->key);
    else if (column->type == PROF_COLUMN_TEXT)
        prof_json_text(json, column->key, cell.value.text);
    else if (column->type == PROF_COLUMN_FLAG)
        prof_json_bool(json, column->key, cell.value.count != 0);
    else if (prof_column_is_real(column))
        prof_json_real(json, column->key, cell.value.real);
    else if (cell.negative)
        prof_json_negative(json, column->key, cell.value.count);
    else
        prof_json_count(json, column->key, cell.value.count);
}

void prof_table_put_json(const struct prof_table *table, struct prof_json *json)
{
    prof_json_begin_array(json, table->key);
    for (uint32_t line = 0; line < table->shown_count && prof_output_works(); line++) {
        prof_json_begin_row(json);
        for (size_t i = 0; i < table->column_count; i++) {
            const struct prof_column *column = &table->columns[i];
            if (column->key)
                put_cell(json, column, prof_cell_at(table, table->shown[line], column));
        }
        prof_json_end_row(json);
    }
    prof_json_end_array(json);
}

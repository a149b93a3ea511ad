/* Tables as comma-separated values, quoted as in RFC 4180. */
#include "report/tables/table.h"
#include "report/text/output.h"

#include <math.h>
#include <string.h>

enum {
    MAX_KEYS = 256
};

struct header {
    const char *keys[MAX_KEYS];
    size_t count;
};

/* The place of a key in the header, where it is added if it is new. */
static size_t place_of(struct header *header, const char *key)
{
    size_t place = 0;
    while (place < header->count && strcmp(header->keys[place], key) != 0)
        place++;
    if (place == header->count && place < MAX_KEYS)
        header->keys[header->count++] = key;
    return place;
}

static void put_cell(struct prof_bytes *out, const struct prof_column *column,
                     struct prof_cell cell)
{
    if (!cell.present)
        return;
    if (column->type == PROF_COLUMN_TEXT) {
        prof_append_csv_text(out, cell.value.text);
    } else if (column->type == PROF_COLUMN_FLAG) {
        prof_append(out, cell.value.count ? "true" : "false");
    } else if (!prof_column_is_real(column)) {
        prof_append(out, cell.negative ? "-" : "");
        prof_append_unsigned(out, cell.value.count);
    } else if (isfinite(cell.value.real)) {
        prof_append_double(out, cell.value.real);
    }
}

static void put_rows(const struct prof_table *table, struct header *header)
{
    const struct prof_column *columns[MAX_KEYS + 1] = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].key)
            columns[place_of(header, table->columns[i].key)] = &table->columns[i];
    }
    struct prof_bytes row = {0};
    for (uint32_t line = 0; line < table->shown_count && prof_output_works(); line++) {
        prof_append(&row, table->key);
        for (size_t i = 0; i < header->count; i++) {
            prof_append(&row, ",");
            if (columns[i])
                put_cell(&row, columns[i], prof_cell_at(table, table->shown[line], columns[i]));
        }
        prof_append(&row, "\n");
        prof_put_drained(&row);
    }
    prof_bytes_free(&row);
}

void prof_tables_put_csv(const struct prof_table *tables, size_t count)
{
    struct header header = {0};
    for (const struct prof_table *table = tables; table < tables + count; table++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (table->columns[i].key)
                place_of(&header, table->columns[i].key);
        }
    }
    prof_put("section");
    for (size_t i = 0; i < header.count; i++)
        prof_print(",%s", header.keys[i]);
    prof_put("\n");

    for (size_t i = 0; i < count; i++)
        put_rows(&tables[i], &header);
}

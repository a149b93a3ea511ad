#include "support/table.h"

#include "support/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bench_table bench_table_create(const char *headings)
{
    bench_table table = {0};
    while (*headings) {
        size_t length = strcspn(headings, "|");
        bench_table_text(&table, "%.*s", (int)length, headings);
        headings += length + (headings[length] == '|');
    }
    table.columns = table.cell_count;
    return table;
}

void bench_table_text(bench_table *table, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);

    char **cells = realloc(table->cells, (table->cell_count + 1) * sizeof *cells);
    if (length < 0 || !cells)
        bench_fail("out of memory");
    cells[table->cell_count++] = text;
    table->cells = cells;
}

/* About three significant digits, without an exponent. */
static int decimals_for(double value)
{
    if (value >= 100)
        return 0;
    if (value >= 10)
        return 1;
    return value >= 0.1 ? 2 : 3;
}

void bench_table_series(bench_table *table, bench_series series)
{
    if (series.count == 0) {
        bench_table_text(table, "-");
        return;
    }
    bench_spread spread = bench_series_spread(series);
    int decimals = decimals_for(spread.median);
    if (spread.min == spread.max)
        bench_table_text(table, "%.*f", decimals, spread.median);
    else
        bench_table_text(table, "%.*f (%.*f-%.*f)", decimals, spread.median, decimals, spread.min,
                         decimals, spread.max);
}

static int column_width(const bench_table *table, size_t column)
{
    size_t width = 0;
    for (size_t i = column; i < table->cell_count; i += table->columns) {
        if (strlen(table->cells[i]) > width)
            width = strlen(table->cells[i]);
    }
    return (int)width;
}

static void print_rule(const bench_table *table)
{
    for (size_t column = 0; column < table->columns; column++) {
        putchar('|');
        for (int dashes = column_width(table, column) + 2; dashes > 0; dashes--)
            putchar('-');
    }
    puts("|");
}

void bench_table_finish(bench_table *table)
{
    putchar('\n');
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t column = i % table->columns;
        printf("| %-*s ", column_width(table, column), table->cells[i]);
        if (column + 1 == table->columns)
            puts("|");
        if (i + 1 == table->columns)
            print_rule(table);
    }

    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (bench_table){0};
}

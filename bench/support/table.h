/* Aligned tables, which are valid Markdown. Cells fill the rows from left to right. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "support/series.h"

#include <stddef.h>

typedef struct bench_table {
    size_t columns;
    size_t cell_count;
    char **cells;
} bench_table;

/* `headings` is a list such as "Case|Time|Bytes". */
bench_table bench_table_create(const char *headings);

void bench_table_text(bench_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The median, and the range if the rounds differ; "-" for an empty series. */
void bench_table_series(bench_table *table, bench_series series);

/* Prints the table, and frees it. */
void bench_table_finish(bench_table *table);

#endif

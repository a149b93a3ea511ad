#include "table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* `bytes` grows as names are added. */
static struct prof_mpi_table *allocate(size_t most_rows, size_t most_name_bytes)
{
    size_t bytes = sizeof(struct prof_mpi_table) + most_rows * sizeof(struct prof_mpi_row);
    struct prof_mpi_table *table =
        bytes + most_name_bytes <= INT_MAX ? calloc(1, bytes + most_name_bytes) : NULL;
    if (table)
        table->bytes = bytes;
    return table;
}

static void append(struct prof_mpi_table *table, struct prof_mpi_row row, const char *name)
{
    size_t size = strlen(name) + 1;
    row.name_offset = table->bytes;
    memcpy((char *)table + table->bytes, name, size);
    table->bytes += size;
    table->rows[table->count++] = row;
}

static int by_name(const void *left, const void *right, void *table)
{
    return strcmp(prof_mpi_row_name(table, left), prof_mpi_row_name(table, right));
}

struct prof_mpi_table *prof_mpi_table_of(const struct prof_mpi_totals *totals, uint32_t rank)
{
    size_t name_bytes = 0;
    for (uint32_t i = 0; i < totals->by_index.count; i++)
        name_bytes += strlen(prof_mpi_total_at(totals, i)->name) + 1;
    struct prof_mpi_table *table = allocate(totals->by_index.count, name_bytes);
    if (!table)
        return NULL;
    for (uint32_t i = 0; i < totals->by_index.count; i++) {
        const struct prof_mpi_total *total = prof_mpi_total_at(totals, i);
        append(table,
               (struct prof_mpi_row){0, total->calls, total->ns, total->ns, total->ns, rank, 1},
               total->name);
    }
    qsort_r(table->rows, table->count, sizeof *table->rows, by_name, table);
    return table;
}

static struct prof_mpi_row combined(struct prof_mpi_row row, struct prof_mpi_row other)
{
    row.calls += other.calls;
    if (__builtin_add_overflow(row.total_ns, other.total_ns, &row.total_ns))
        row.total_ns = UINT64_MAX;
    row.ranks += other.ranks;
    if (other.least_ns < row.least_ns)
        row.least_ns = other.least_ns;
    if (other.max_ns > row.max_ns ||
        (other.max_ns == row.max_ns && other.slowest_rank < row.slowest_rank)) {
        row.max_ns = other.max_ns;
        row.slowest_rank = other.slowest_rank;
    }
    return row;
}

/* Counts the rows of the union, and appends them to `merged` unless that is NULL. */
static size_t unite(const struct prof_mpi_table *left, const struct prof_mpi_table *right,
                    struct prof_mpi_table *merged, size_t *name_bytes)
{
    size_t count = 0;
    for (uint32_t i = 0, k = 0; i < left->count || k < right->count; count++) {
        int order = i == left->count ? 1 : -1;
        if (i < left->count && k < right->count)
            order = strcmp(prof_mpi_row_name(left, &left->rows[i]),
                           prof_mpi_row_name(right, &right->rows[k]));
        struct prof_mpi_row row = order > 0 ? right->rows[k] : left->rows[i];
        const char *name = prof_mpi_row_name(order > 0 ? right : left, &row);
        *name_bytes += strlen(name) + 1;
        if (merged)
            append(merged, order ? row : combined(row, right->rows[k]), name);
        i += order <= 0;
        k += order >= 0;
    }
    return count;
}

struct prof_mpi_table *prof_mpi_table_merge(const struct prof_mpi_table *left,
                                            const struct prof_mpi_table *right)
{
    size_t name_bytes = 0;
    size_t count = unite(left, right, NULL, &name_bytes);
    struct prof_mpi_table *merged = allocate(count, name_bytes);
    if (!merged)
        return NULL;
    unite(left, right, merged, &name_bytes);
    merged->ranks = left->ranks + right->ranks;
    return merged;
}

static int by_falling_time(const void *left, const void *right, void *table)
{
    uint64_t first = ((const struct prof_mpi_row *)left)->total_ns;
    uint64_t second = ((const struct prof_mpi_row *)right)->total_ns;
    if (first == second)
        return by_name(left, right, table);
    return first > second ? -1 : 1;
}

void prof_mpi_table_sort_by_time(struct prof_mpi_table *table)
{
    qsort_r(table->rows, table->count, sizeof *table->rows, by_falling_time, table);
}

/* Choosing and ordering a table's rows. */
#include "report/tables/table.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ordering {
    const struct prof_table *table;
    const struct prof_column *column;
    const struct prof_column *tie_column; /* may be NULL */
    struct prof_cell *keys;
};

/* Rows plus 1, or 0. Entry 0 is the top of the tree, and entry n belongs to row n - 1. */
struct links {
    uint32_t first_child;
    uint32_t next_sibling;
    bool kept;
};

struct prof_cell prof_cell_at(const struct prof_table *table, uint32_t row,
                              const struct prof_column *column)
{
    const size_t size = (size_t)column->field >> PROF_MEMBER_SHIFT;
    if (!size)
        return table->cell(table, row, column->field);
    struct prof_cell cell = {.present = true};
    memcpy(&cell.value, (const char *)prof_row_at(table, row) + (uint16_t)column->field, size);
    return column->type == PROF_COLUMN_TEXT ? prof_text_cell(cell.value.text) : cell;
}

static const struct prof_column *find_column(const struct prof_table *table, const char *heading)
{
    for (size_t i = 0; heading && i < table->column_count; i++) {
        if (table->columns[i].heading && strcmp(table->columns[i].heading, heading) == 0)
            return &table->columns[i];
    }
    return NULL;
}

static int compare_cells(const struct prof_column *column, struct prof_cell a, struct prof_cell b)
{
    if (!a.present || !b.present)
        return (int)b.present - (int)a.present;
    if (column->type == PROF_COLUMN_TEXT)
        return strcmp(a.value.text, b.value.text);
    if (prof_column_is_real(column))
        return (a.value.real < b.value.real) - (a.value.real > b.value.real);
    return (a.value.count < b.value.count) - (a.value.count > b.value.count);
}

/* By the columns that say which row it is, all rising. A tree's numbers follow from its order. */
static int compare_identities(const struct prof_table *table, uint32_t a, uint32_t b)
{
    int order = 0;
    for (size_t i = 0; i < table->column_count && !order; i++) {
        const struct prof_column *column = &table->columns[i];
        bool is_text = column->type == PROF_COLUMN_TEXT;
        bool is_number = column->type == PROF_COLUMN_NUMBER || column->type == PROF_COLUMN_OFFSET;
        if (is_text || (is_number && !table->parent))
            order = compare_cells(column, prof_cell_at(table, is_text ? a : b, column),
                                  prof_cell_at(table, is_text ? b : a, column));
    }
    return order;
}

/* The last ties go by depth and name, so that the order does not depend on how the store was cut
 * up. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    const struct prof_table *table = ordering->table;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = compare_cells(ordering->column, ordering->keys[a], ordering->keys[b]);
    const struct prof_column *tie = ordering->tie_column;
    if (!order && tie)
        order = compare_cells(tie, prof_cell_at(table, a, tie), prof_cell_at(table, b, tie));
    if (!order && table->depth) {
        uint32_t depth_a = table->depth(table, a);
        uint32_t depth_b = table->depth(table, b);
        order = (depth_a > depth_b) - (depth_a < depth_b);
    }
    return order ? order : compare_identities(table, a, b);
}

static int sort_rows(struct prof_table *table, const struct prof_column *column)
{
    struct prof_cell *keys = calloc((size_t)table->row_count + 1, sizeof *keys);
    if (!keys)
        return -ENOMEM;
    for (uint32_t row = 0; row < table->row_count; row++) {
        keys[row] = prof_cell_at(table, row, column);
        if (prof_column_is_real(column) && isnan(keys[row].value.real))
            keys[row] = PROF_NO_CELL;
    }
    struct ordering ordering = {table, column, find_column(table, table->tie_order), keys};
    qsort_r(table->shown, table->row_count, sizeof *table->shown, compare_rows, &ordering);
    free(keys);
    return 0;
}

static void link_kept_rows(const struct prof_table *table, struct links *links)
{
    for (uint32_t i = 0; i < table->shown_count; i++) {
        for (uint32_t at = table->shown[i] + 1; at && !links[at].kept;
             at = table->parent(table, at - 1))
            links[at].kept = true;
    }
    /* From the last, so that each list of children ends up sorted. */
    for (uint32_t i = table->row_count; i--;) {
        uint32_t at = table->shown[i] + 1;
        if (links[at].kept) {
            struct links *parent = &links[table->parent(table, at - 1)];
            links[at].next_sibling = parent->first_child;
            parent->first_child = at;
        }
    }
}

static int order_as_tree(struct prof_table *table)
{
    struct links *links = calloc((size_t)table->row_count + 1, sizeof *links);
    table->line_of = calloc((size_t)table->row_count + 1, sizeof *table->line_of);
    if (!links || !table->line_of) {
        free(links);
        return -ENOMEM;
    }
    link_kept_rows(table, links);

    table->shown_count = 0;
    for (uint32_t at = links[0].first_child; at;) {
        table->shown[table->shown_count++] = at - 1;
        table->line_of[at - 1] = table->shown_count;
        uint32_t next = links[at].first_child;
        for (; !next && at; at = table->parent(table, at - 1))
            next = links[at].next_sibling;
        at = next;
    }
    free(links);
    return 0;
}

int prof_table_arrange(struct prof_table *table, const char *heading, uint64_t limit)
{
    table->shown = calloc((size_t)table->row_count + 1, sizeof *table->shown);
    if (!table->shown)
        return -ENOMEM;
    for (uint32_t row = 0; row < table->row_count; row++)
        table->shown[row] = row;

    const struct prof_column *column = find_column(table, heading);
    if (!column && limit && limit < table->row_count)
        column = find_column(table, table->order_when_cut);
    if (!column)
        column = find_column(table, table->usual_order);
    if (column && sort_rows(table, column))
        return -ENOMEM;
    table->shown_count = limit && limit < table->row_count ? (uint32_t)limit : table->row_count;
    return table->parent ? order_as_tree(table) : 0;
}

void prof_table_free(struct prof_table *table)
{
    if (table->release)
        table->release(table->owned);
    free(table->shown);
    free(table->line_of);
    *table = (struct prof_table){0};
}

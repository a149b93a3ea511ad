/* Rows and columns, described once and written in any format. Cells are made on demand. */
#ifndef PROF_REPORT_TABLES_TABLE_H
#define PROF_REPORT_TABLES_TABLE_H

#include "base/json.h"

#include <stddef.h>
#include <string.h>

enum prof_column_type {
    PROF_COLUMN_TEXT,
    PROF_COLUMN_NUMBER, /**< names something, like a rank */
    PROF_COLUMN_OFFSET, /**< text shows it in hexadecimal */
    PROF_COLUMN_FLAG,   /**< a count of 0 or 1 */
    PROF_COLUMN_COUNT,
    PROF_COLUMN_RARE_COUNT, /**< text shows only those that are not 0 */
    PROF_COLUMN_DURATION,
    PROF_COLUMN_BYTES,
    /* Signed, and sorted by their size. */
    PROF_COLUMN_COUNT_CHANGE,
    PROF_COLUMN_DURATION_CHANGE,
    PROF_COLUMN_REAL,
    PROF_COLUMN_RATIO, /**< a real, where 1 is no change */
    PROF_COLUMN_SHARE  /**< a real, where 1 is everything */
};

enum {
    PROF_MAX_COLUMNS = 32
};

struct prof_column {
    const char *key;     /**< in JSON and CSV; NULL to leave it out of them */
    const char *heading; /**< in text, and for sorting; NULL to leave it out of text */
    enum prof_column_type type;
    int field; /**< a PROF_MEMBER() of the rows, or else what the table's cell() is asked for */
    /** On a narrow terminal, the column with the highest goes first. One with 0 stays. */
    int dispensable;
};

/** A text, double or unsigned integer that a cell shows just as the row has it. */
#define PROF_MEMBER(type, member) \
    ((int)(sizeof(((type *)0)->member) << PROF_MEMBER_SHIFT | offsetof(type, member)))
#define PROF_MEMBER_SHIFT 16

/* For the initialiser of a table. */
#define PROF_COLUMNS(array) .columns = (array), .column_count = sizeof(array) / sizeof *(array)
#define PROF_ROWS(list, type) \
    .rows = (list).items, .row_count = (list).count, .row_size = sizeof(type)

struct prof_cell {
    bool present;
    bool negative; /**< of a change, whose size is in `count` */
    union {
        const char *text;
        uint64_t count;
        double real;
    } value;
};

/** The first column is text that names the row. */
struct prof_table {
    const char *key;
    const struct prof_column *columns;
    size_t column_count;
    struct prof_cell (*cell)(const struct prof_table *table, uint32_t row, int field);
    const char *usual_order; /**< a heading; NULL keeps the rows as they are */
    const char *tie_order;   /**< a heading, or NULL: for rows that the order finds equal */
    const char
        *order_when_cut; /**< a heading, or NULL: in place of the usual order under a limit */

    /** Trees only: the enclosing row plus 1, or 0; and how many rows enclose it. */
    uint32_t (*parent)(const struct prof_table *table, uint32_t row);
    uint32_t (*depth)(const struct prof_table *table, uint32_t row);

    const void *rows; /**< for the columns that are members */
    size_t row_size;
    const void *data;
    void *owned; /**< for release(), which may be NULL */
    void (*release)(void *owned);

    uint32_t widest_text; /**< in text, of other columns than the first; 0 for the usual */
    uint32_t row_count;
    bool is_always_listed; /**< JSON has it even when it is empty, as scripts expect */
    bool is_for_scripts;   /**< a report's text leaves it out, as it says the same elsewhere */

    /* Set by prof_table_arrange(). */
    uint32_t shown_count;
    uint32_t *shown;   /**< rows, in the order to write them */
    uint32_t *line_of; /**< trees only: for each shown row, its place in `shown`, from 1 */
};

struct prof_cell prof_cell_at(const struct prof_table *table, uint32_t row,
                              const struct prof_column *column);

/** Sorts by the column of this heading, or else in the usual order: text rising, numbers falling.
 *  Keeps the first `limit` rows (0 for all), and in a tree the rows that enclose those; each row
 *  is followed by its children. 0 or -ENOMEM. */
int prof_table_arrange(struct prof_table *table, const char *heading, uint64_t limit);

void prof_table_free(struct prof_table *table);

void prof_table_put_text(const struct prof_table *table);

/** A line on the rows that --top left out, if there are any. */
void prof_table_put_omissions(const struct prof_table *table);

/** An array under the table's key. */
void prof_table_put_json(const struct prof_table *table, struct prof_json *json);

/** One rectangle, with the columns of all the tables after one that names the table. */
void prof_tables_put_csv(const struct prof_table *tables, size_t count);

static inline const void *prof_row_at(const struct prof_table *table, uint32_t row)
{
    return (const char *)table->rows + row * table->row_size;
}

static inline bool prof_column_is_real(const struct prof_column *column)
{
    return column->type == PROF_COLUMN_REAL || column->type == PROF_COLUMN_SHARE ||
           column->type == PROF_COLUMN_RATIO;
}

#define PROF_NO_CELL ((struct prof_cell){0})

static inline struct prof_cell prof_text_cell(const char *text)
{
    return (struct prof_cell){.present = text != NULL, .value.text = text};
}

static inline struct prof_cell prof_count_cell(uint64_t count)
{
    return (struct prof_cell){.present = true, .value.count = count};
}

static inline struct prof_cell prof_change_cell(uint64_t before, uint64_t after)
{
    return (struct prof_cell){
        .present = true,
        .negative = after < before,
        .value.count = after < before ? before - after : after - before,
    };
}

/** For a number whose 0 means that it is not known. */
static inline struct prof_cell prof_nonzero_cell(uint64_t number)
{
    return number ? prof_count_cell(number) : PROF_NO_CELL;
}

/** The last component of a path, which may be NULL. */
static inline struct prof_cell prof_file_name_cell(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return prof_text_cell(slash ? slash + 1 : path);
}

static inline struct prof_cell prof_real_cell(double real)
{
    return (struct prof_cell){.present = true, .value.real = real};
}

static inline struct prof_cell prof_share_cell(uint64_t part, uint64_t whole)
{
    return whole ? prof_real_cell((double)part / (double)whole) : PROF_NO_CELL;
}

static inline struct prof_cell prof_rank_cell(int64_t rank)
{
    return rank < 0 ? PROF_NO_CELL : prof_count_cell((uint64_t)rank);
}

#endif

/* Tables for people: aligned, in human units, and no wider than the terminal. */
#include "analysis/findings/phrases.h"
#include "base/arithmetic.h"
#include "report/tables/table.h"
#include "report/text/escape.h"
#include "report/text/output.h"
#include "symbols/abridging.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    GAP = 2,
    INDENT = 2,
    MAX_TEXT_WIDTH = 24,     /* of other columns than the first */
    DECENT_NAME_WIDTH = 32,  /* columns are left out to give names this much */
    SMALLEST_NAME_WIDTH = 8, /* even if the line then wraps */
};

static struct prof_phrase with_sign(struct prof_cell cell, struct prof_phrase size)
{
    struct prof_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%c%.62s", cell.negative ? '-' : '+', size.text);
    return cell.value.count ? phrase : size;
}

static struct prof_phrase say_number(const struct prof_column *column, struct prof_cell cell)
{
    struct prof_phrase phrase = {""};
    if (!cell.present)
        return phrase;
    switch (column->type) {
    case PROF_COLUMN_RARE_COUNT:
        return cell.value.count ? prof_say_count(cell.value.count) : phrase;
    case PROF_COLUMN_COUNT:
        return prof_say_count(cell.value.count);
    case PROF_COLUMN_DURATION:
        return prof_say_duration(cell.value.count);
    case PROF_COLUMN_BYTES:
        return prof_say_bytes(cell.value.count);
    case PROF_COLUMN_COUNT_CHANGE:
        return cell.value.count ? with_sign(cell, prof_say_count(cell.value.count)) : phrase;
    case PROF_COLUMN_DURATION_CHANGE:
        return with_sign(cell, prof_say_duration(cell.value.count));
    case PROF_COLUMN_RATIO:
        return prof_say_ratio(cell.value.real);
    case PROF_COLUMN_FLAG:
        return cell.value.count ? (struct prof_phrase){"yes"} : phrase;
    case PROF_COLUMN_OFFSET:
        snprintf(phrase.text, sizeof phrase.text, "0x%" PRIx64, cell.value.count);
        break;
    case PROF_COLUMN_REAL:
        return prof_say_real(cell.value.real);
    case PROF_COLUMN_SHARE:
        snprintf(phrase.text, sizeof phrase.text, "%.1f", 100 * cell.value.real);
        break;
    default:
        snprintf(phrase.text, sizeof phrase.text, "%" PRIu64, cell.value.count);
        break;
    }
    return phrase;
}

static bool is_in_bytes(const struct prof_table *table, uint32_t row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct prof_column *column = &table->columns[i];
        if (column->key && strcmp(column->key, "unit") == 0) {
            struct prof_cell unit = prof_cell_at(table, row, column);
            return unit.present && strcmp(unit.value.text, "bytes") == 0;
        }
    }
    return false;
}

/* NULL for an empty cell. Numbers are written into `phrase`. */
static const char *text_of(const struct prof_table *table, uint32_t row,
                           const struct prof_column *column, struct prof_phrase *phrase)
{
    struct prof_cell cell = prof_cell_at(table, row, column);
    if (column->type == PROF_COLUMN_TEXT)
        return cell.present ? cell.value.text : NULL;
    bool is_size = column->type == PROF_COLUMN_REAL && cell.present && cell.value.real >= 1000 &&
                   cell.value.real < 0x1p63 && is_in_bytes(table, row);
    *phrase = is_size ? prof_say_bytes((uint64_t)cell.value.real) : say_number(column, cell);
    return phrase->text[0] ? phrase->text : NULL;
}

static size_t indent_of(const struct prof_table *table, uint32_t row)
{
    return table->depth ? INDENT * (size_t)table->depth(table, row) : 0;
}

/* 0 for a column with nothing to show. */
static size_t measure(const struct prof_table *table, size_t index)
{
    const struct prof_column *column = &table->columns[index];
    size_t width = 0;
    for (uint32_t i = 0; column->heading && i < table->shown_count; i++) {
        struct prof_phrase phrase;
        const char *text = text_of(table, table->shown[i], column, &phrase);
        size_t indent = index ? 0 : indent_of(table, table->shown[i]);
        if (text)
            width = prof_greater(width, indent + prof_text_width(text));
    }
    if (index && column->type == PROF_COLUMN_TEXT)
        width = prof_lesser(width, prof_greater(table->widest_text, MAX_TEXT_WIDTH));
    return width || !index ? prof_greater(width, prof_text_width(column->heading)) : 0;
}

static void fit_to_terminal(const struct prof_table *table, size_t *widths)
{
    const size_t line_width = prof_output_width();
    for (;;) {
        size_t others = 0;
        size_t victim = 0;
        for (size_t i = 1; i < table->column_count; i++) {
            others += widths[i] ? GAP + widths[i] : 0;
            if (widths[i] && table->columns[i].dispensable > table->columns[victim].dispensable)
                victim = i;
        }
        size_t room = prof_floored_difference(line_width, others);
        if (!victim || room >= prof_lesser(widths[0], DECENT_NAME_WIDTH)) {
            widths[0] = prof_lesser(widths[0], prof_greater(room, SMALLEST_NAME_WIDTH));
            return;
        }
        widths[victim] = 0;
    }
}

static size_t put_abridged(const char *text, size_t width)
{
    struct prof_abridged buffer;
    return prof_put_text(prof_abridge(text, width, &buffer), width);
}

/* Where indenting would squeeze the name, the depth is written as a number. */
static size_t put_name(const char *name, size_t indent, size_t width)
{
    size_t used = indent;
    if (indent + prof_lesser(prof_text_width(name), width / 2) <= width) {
        prof_put_spaces(indent);
    } else {
        char depth[32];
        size_t length = (size_t)snprintf(depth, sizeof depth, "[%zu] ", indent / INDENT);
        used = prof_greater(width / 2, length);
        prof_print("%*s", (int)used, depth);
    }
    return used + put_abridged(name, prof_floored_difference(width, used));
}

static void put_line(const struct prof_table *table, const size_t *widths, const char *const *texts,
                     size_t indent)
{
    /* Spaces are held back until something follows them. */
    size_t used = texts[0] ? put_name(texts[0], indent, widths[0]) : 0;
    size_t spaces = prof_floored_difference(widths[0], used);
    for (size_t i = 1; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        spaces += GAP;
        if (!texts[i]) {
            spaces += widths[i];
        } else if (table->columns[i].type == PROF_COLUMN_TEXT) {
            prof_put_spaces(spaces);
            spaces = prof_floored_difference(widths[i], put_abridged(texts[i], widths[i]));
        } else {
            prof_print("%*s", (int)(spaces + widths[i]), texts[i]);
            spaces = 0;
        }
    }
    prof_put("\n");
}

void prof_table_put_text(const struct prof_table *table)
{
    size_t widths[PROF_MAX_COLUMNS] = {0};
    const char *texts[PROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = measure(table, i);
        texts[i] = table->columns[i].heading;
    }
    fit_to_terminal(table, widths);
    put_line(table, widths, texts, 0);

    for (uint32_t line = 0; line < table->shown_count && prof_output_works(); line++) {
        uint32_t row = table->shown[line];
        struct prof_phrase phrases[PROF_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++)
            texts[i] = widths[i] ? text_of(table, row, &table->columns[i], &phrases[i]) : NULL;
        put_line(table, widths, texts, indent_of(table, row));
    }
}

void prof_table_put_omissions(const struct prof_table *table)
{
    if (table->shown_count < table->row_count)
        prof_print("(%s; see --top)\n",
                   prof_say_amount(table->row_count - table->shown_count, "more row").text);
}

/* The tables of prof diff. */
#include "cli/commands/diff.h"
#include "report/text/output.h"

enum {
    NAME,
    STATE,
    REMARK,
    REGRESSED,
    /* Each measure has the fields below. */
    CALLS = 0x10,
    TOTAL = 0x20,
    SELF = 0x40
};

enum {
    OLD = PROF_OLD,
    NEW = PROF_NEW,
    CHANGE,
    RATIO,
    ASPECT_MASK = 0xf
};

const char *const prof_diff_orders[] = {"total", "self", "calls", "name", NULL};

static const struct prof_column region_columns[] = {
    {"name", "region", PROF_COLUMN_TEXT, NAME, 0},
    {"old_total_ns", "old", PROF_COLUMN_DURATION, TOTAL | OLD, 0},
    {"new_total_ns", "new", PROF_COLUMN_DURATION, TOTAL | NEW, 0},
    {"total_change_ns", "change", PROF_COLUMN_DURATION_CHANGE, TOTAL | CHANGE, 1},
    {"total_ratio", "change%", PROF_COLUMN_RATIO, TOTAL | RATIO, 0},
    {"old_self_ns", "old self", PROF_COLUMN_DURATION, SELF | OLD, 6},
    {"new_self_ns", "new self", PROF_COLUMN_DURATION, SELF | NEW, 5},
    {"self_change_ns", "self change", PROF_COLUMN_DURATION_CHANGE, SELF | CHANGE, 2},
    {"self_ratio", NULL, PROF_COLUMN_RATIO, SELF | RATIO, 0},
    {"old_calls", NULL, PROF_COLUMN_COUNT, CALLS | OLD, 0},
    {"new_calls", "calls", PROF_COLUMN_COUNT, CALLS | NEW, 4},
    {"calls_change", "more calls", PROF_COLUMN_COUNT_CHANGE, CALLS | CHANGE, 3},
    {"state", NULL, PROF_COLUMN_TEXT, STATE, 0},
    {"regressed", NULL, PROF_COLUMN_FLAG, REGRESSED, 0},
    {NULL, "note", PROF_COLUMN_TEXT, REMARK, 0},
};

static const struct prof_column kernel_columns[] = {
    {"name", "kernel", PROF_COLUMN_TEXT, NAME, 0},
    {"old_total_ns", "old", PROF_COLUMN_DURATION, TOTAL | OLD, 0},
    {"new_total_ns", "new", PROF_COLUMN_DURATION, TOTAL | NEW, 0},
    {"total_change_ns", "change", PROF_COLUMN_DURATION_CHANGE, TOTAL | CHANGE, 1},
    {"total_ratio", "change%", PROF_COLUMN_RATIO, TOTAL | RATIO, 0},
    {"old_calls", NULL, PROF_COLUMN_COUNT, CALLS | OLD, 0},
    {"new_calls", "calls", PROF_COLUMN_COUNT, CALLS | NEW, 4},
    {"calls_change", "more calls", PROF_COLUMN_COUNT_CHANGE, CALLS | CHANGE, 3},
    {"state", NULL, PROF_COLUMN_TEXT, STATE, 0},
    {"regressed", NULL, PROF_COLUMN_FLAG, REGRESSED, 0},
    {NULL, "note", PROF_COLUMN_TEXT, REMARK, 0},
};

static uint64_t measure_of(const struct prof_compared_times *times, int field)
{
    if (field & CALLS)
        return times->calls;
    return field & TOTAL ? times->total_ns : times->self_ns;
}

static struct prof_cell measure_cell(const struct prof_compared_row *row, int field)
{
    uint64_t before = measure_of(&row->in[PROF_OLD], field);
    uint64_t after = measure_of(&row->in[PROF_NEW], field);
    switch (field & ASPECT_MASK) {
    case OLD:
        return prof_count_cell(before);
    case NEW:
        return prof_count_cell(after);
    case CHANGE:
        return prof_change_cell(before, after);
    default:
        return prof_share_cell(after, before);
    }
}

/* NULL for a name that both runs have. */
static const char *novelty_of(const struct prof_compared_row *row)
{
    if (!row->in[PROF_OLD].calls)
        return "added";
    return row->in[PROF_NEW].calls ? NULL : "removed";
}

static struct prof_cell diff_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_compared_row *row = (const struct prof_compared_row *)table->data + index;
    switch (field) {
    case NAME:
        return prof_text_cell(row->name);
    case STATE:
        return prof_text_cell(novelty_of(row) ? novelty_of(row) : "common");
    case REMARK:
        return prof_text_cell(row->has_regressed ? "regressed" : novelty_of(row));
    case REGRESSED:
        return prof_count_cell(row->has_regressed);
    default:
        return measure_cell(row, field);
    }
}

int prof_diff_make_tables(struct prof_diff *diff, size_t order, uint64_t limit)
{
    diff->tables[PROF_COMPARED_REGIONS] = (struct prof_table){
        .key = "regions",
        PROF_COLUMNS(region_columns),
    };
    diff->tables[PROF_COMPARED_KERNELS] = (struct prof_table){
        .key = "kernels",
        PROF_COLUMNS(kernel_columns),
    };
    int err = 0;
    for (size_t kind = 0; kind < PROF_COMPARED_KINDS && !err; kind++) {
        struct prof_table *table = &diff->tables[kind];
        const struct prof_list *rows = &diff->comparison.of[kind].rows.list;
        table->data = rows->items;
        table->row_count = rows->count;
        table->cell = diff_cell;
        table->usual_order = "change";
        table->tie_order = "new";
        const char *headings[] = {"change", "self change", "more calls", table->columns[0].heading};
        err = prof_table_arrange(table, headings[order], limit);
    }
    return err;
}

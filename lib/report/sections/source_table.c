#include "report/sections/source_table.h"

#define ROW(member) PROF_MEMBER(struct prof_source_state_row, member)

static struct prof_cell state_cell(const struct prof_table *table, uint32_t index, int field)
{
    (void)field;
    const struct prof_source_state_row *row = prof_row_at(table, index);
    const char *word = prof_word_for(PROF_KIND_SOURCE, "state", row->source.state);
    return prof_text_cell(word ? word : "unknown");
}

struct prof_table prof_sources_table(const struct prof_source_states *states)
{
    /* In text, reasons and remedies would be cut to a column's width: the notes give them. */
    static const struct prof_column columns[] = {
        {"name", "source", PROF_COLUMN_TEXT, ROW(source.name), 0},
        {"state", "state", PROF_COLUMN_TEXT, 0, 0},
        {"reason", NULL, PROF_COLUMN_TEXT, ROW(source.reason), 0},
        {"remedy", NULL, PROF_COLUMN_TEXT, ROW(source.remedy), 0},
        {"parts", "parts", PROF_COLUMN_COUNT, ROW(parts), 0},
    };
    return (struct prof_table){
        .key = "sources",
        PROF_COLUMNS(columns),
        PROF_ROWS(states->rows.list, struct prof_source_state_row),
        .cell = state_cell,
        .usual_order = "source",
    };
}

#include "report/sections/source_table.h"

#include "report/text/output.h"

enum {
    NAME,
    STATE,
    REASON,
    REMEDY,
    PARTS
};

static const char *state_of(const struct prof_source_outcome *source)
{
    const char *word = prof_word_for(PROF_KIND_SOURCE, "state", source->state);
    return word ? word : "unknown";
}

static struct prof_cell source_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_source_state_row *row =
        (const struct prof_source_state_row *)table->data + index;
    const struct prof_cell cells[] = {
        [NAME] = prof_text_cell(row->source.name),
        [STATE] = prof_text_cell(state_of(&row->source)),
        [REASON] = prof_text_cell(row->source.reason),
        [REMEDY] = prof_text_cell(row->source.remedy),
        [PARTS] = prof_count_cell(row->parts),
    };
    return cells[field];
}

struct prof_table prof_sources_table(const struct prof_source_states *states)
{
    /* In text, reasons and remedies would be cut to a column's width: the notes give them. */
    static const struct prof_column columns[] = {
        {"name", "source", PROF_COLUMN_TEXT, NAME, 0},
        {"state", "state", PROF_COLUMN_TEXT, STATE, 0},
        {"reason", NULL, PROF_COLUMN_TEXT, REASON, 0},
        {"remedy", NULL, PROF_COLUMN_TEXT, REMEDY, 0},
        {"parts", "parts", PROF_COLUMN_COUNT, PARTS, 0},
    };
    return (struct prof_table){
        .key = "sources",
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = states->rows.list.count,
        .cell = source_cell,
        .usual_order = "source",
        .data = states->rows.list.items,
    };
}

#include "cli/commands/causal.h"

#include "model/kinds.h"
#include "report/tables/table.h"
#include "report/text/output.h"
#include "report/text/units.h"

#include <prof/causal.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* From FIELD_GAIN on, there is one for each speed-up that was tried. */
enum field {
    FIELD_NAME,
    FIELD_IMPACT,
    FIELD_TRIALS,
    FIELD_VERDICT,
    FIELD_GAIN
};

enum {
    MAX_GAIN_COLUMNS = 8
};

static const struct {
    const char *key;
    const char *text;
} verdicts[] = {
    [PROF_VERDICT_WORTH_IT] = {"worth_optimising", "worth optimising"},
    [PROF_VERDICT_UNCERTAIN] = {"uncertain", "uncertain"},
    [PROF_VERDICT_NO_GAIN] = {"no_gain", "no gain"},
    [PROF_VERDICT_HARMFUL] = {"harmful", "slows the program"},
    [PROF_VERDICT_TOO_LITTLE_DATA] = {"too_little_data", "too little data"},
};

static const char *say_type(uint32_t type)
{
    const char *word = prof_word_for(PROF_KIND_CAUSAL_EXPERIMENT, "target_type", type);
    return word ? word : "target";
}

static struct prof_phrase say_estimate(struct prof_estimate estimate)
{
    struct prof_phrase phrase = {""};
    if (!isnan(estimate.margin))
        snprintf(phrase.text, sizeof phrase.text, "%5.1f +- %.1f", 100 * estimate.value,
                 100 * estimate.margin);
    else if (!isnan(estimate.value))
        snprintf(phrase.text, sizeof phrase.text, "%5.1f +- ?", 100 * estimate.value);
    return phrase;
}

struct text_row {
    const struct prof_causal_row *row;
    struct prof_phrase impact;
    struct prof_phrase gains[MAX_GAIN_COLUMNS];
};

static struct prof_cell phrase_cell(const struct prof_phrase *phrase)
{
    return prof_text_cell(phrase->text[0] ? phrase->text : NULL);
}

static struct prof_cell cell_of(const struct prof_table *table, uint32_t index, int field)
{
    const struct text_row *text = (const struct text_row *)table->data + index;
    switch (field) {
    case FIELD_NAME:
        return prof_text_cell(text->row->name);
    case FIELD_IMPACT:
        return phrase_cell(&text->impact);
    case FIELD_TRIALS:
        return prof_count_cell(text->row->pairs.count);
    case FIELD_VERDICT:
        return prof_text_cell(verdicts[text->row->verdict].text);
    default:
        return phrase_cell(&text->gains[field - FIELD_GAIN]);
    }
}

/* Fills in a column for the speed-up. False if no row has it. */
static bool say_gains(struct text_row *texts, uint32_t count, uint32_t percent, size_t column)
{
    bool is_used = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_causal_level *level = prof_causal_level(texts[i].row, percent);
        if (level)
            texts[i].gains[column] = say_estimate(level->gain);
        is_used |= level != NULL;
    }
    return is_used;
}

int prof_causal_put_text(const struct prof_causal_row *rows, uint32_t count)
{
    struct text_row *texts = calloc(count, sizeof *texts);
    if (!texts)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++)
        texts[i] = (struct text_row){.row = &rows[i], .impact = say_estimate(rows[i].impact)};

    struct prof_column columns[FIELD_GAIN + MAX_GAIN_COLUMNS] = {
        {NULL, say_type(rows->target_type), PROF_COLUMN_TEXT, FIELD_NAME, 0},
        {NULL, "verdict", PROF_COLUMN_TEXT, FIELD_VERDICT, 0},
        {NULL, "impact %", PROF_COLUMN_TEXT, FIELD_IMPACT, 0},
        {NULL, "trials", PROF_COLUMN_COUNT, FIELD_TRIALS, 1},
    };
    struct prof_phrase headings[MAX_GAIN_COLUMNS];
    int gains = 0;
    for (uint32_t percent = 1; percent < PROF_CAUSAL_SPEEDUPS && gains < MAX_GAIN_COLUMNS;
         percent++) {
        if (!say_gains(texts, count, percent, (size_t)gains))
            continue;
        snprintf(headings[gains].text, sizeof headings[gains].text, "gain at %u%%", percent);
        columns[FIELD_GAIN + gains] = (struct prof_column){
            NULL, headings[gains].text, PROF_COLUMN_TEXT, FIELD_GAIN + gains, 2 + gains};
        gains++;
    }

    struct prof_table table = {.columns = columns,
                               .column_count = (size_t)FIELD_GAIN + (size_t)gains,
                               .cell = cell_of,
                               .data = texts,
                               .owned = texts,
                               .release = free,
                               .row_count = count};
    int err = prof_table_arrange(&table, NULL, 0);
    if (!err)
        prof_table_put_text(&table);
    prof_table_free(&table);
    return err;
}

static void put_json_levels(struct prof_json *json, const struct prof_causal_row *row)
{
    const struct prof_causal_level *levels = row->levels.items;
    prof_json_begin_array(json, "gains");
    for (uint32_t i = 0; i < row->levels.count; i++) {
        prof_json_begin_row(json);
        prof_json_count(json, "speedup_percent", levels[i].speedup_percent);
        prof_json_real(json, "gain", levels[i].gain.value);
        prof_json_real(json, "gain_margin", levels[i].gain.margin);
        prof_json_count(json, "trials", levels[i].pairs.count);
        prof_json_end_row(json);
    }
    prof_json_end_array(json);
}

void prof_causal_put_json(struct prof_json *json, const struct prof_causal_row *rows,
                          uint32_t count)
{
    for (const struct prof_causal_row *row = rows; row < rows + count; row++) {
        prof_json_begin_object(json, NULL);
        prof_json_text(json, "name", row->name);
        prof_json_text(json, "type", say_type(row->target_type));
        prof_json_text(json, "progress_point", row->progress_point);
        prof_json_text(json, "verdict", verdicts[row->verdict].key);
        prof_json_real(json, "impact", row->impact.value);
        prof_json_real(json, "impact_margin", row->impact.margin);
        prof_json_count(json, "trials", row->pairs.count);
        prof_json_real(json, "presence", row->presence);
        put_json_levels(json, row);
        prof_json_end_object(json);
    }
}

#include "analysis/causal/causal.h"
#include "analysis/findings/phrases.h"
#include "analysis/run/scan.h"
#include "base/arithmetic.h"
#include "base/json.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "model/kinds.h"
#include "report/notes.h"
#include "report/tables/table.h"
#include "report/text/escape.h"
#include "report/text/output.h"

#include <prof/causal.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT_LIMIT 30

static const struct prof_option top_option = {
    "top", 'n', "N", "Rows for each progress point, or all. Default: 30 in text, all in JSON."};

/* The rows of one progress point. */
struct group {
    const struct prof_causal_row *rows;
    uint32_t count;
    uint32_t shown;
};

/* After the last, the count is 0. */
static struct group group_at(const struct prof_causal_profile *profile, uint32_t first,
                             uint64_t limit)
{
    if (first == profile->rows.count)
        return (struct group){0};
    struct group group = {.rows = (const struct prof_causal_row *)profile->rows.items + first};
    while (first + group.count < profile->rows.count &&
           group.rows[group.count].progress_point == group.rows->progress_point)
        group.count++;
    group.shown = limit ? (uint32_t)prof_lesser(limit, group.count) : group.count;
    return group;
}

enum {
    FIXED_COLUMNS = 4,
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
    const char *name;
    const char *verdict;
    uint64_t trials;
    struct prof_phrase estimates[1 + MAX_GAIN_COLUMNS]; /* the impact, and then the gains */
};

#define ROW(member) PROF_MEMBER(struct text_row, member)

static struct prof_cell estimate_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct text_row *row = prof_row_at(table, index);
    return prof_text_cell(row->estimates[field].text[0] ? row->estimates[field].text : NULL);
}

/* Fills in a column for the speed-up. False if no row has it. */
static bool say_gains(const struct prof_causal_row *rows, struct text_row *texts, uint32_t count,
                      uint32_t percent, int field)
{
    bool is_used = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct prof_causal_level *level = prof_causal_level(&rows[i], percent);
        if (level)
            texts[i].estimates[field] = say_estimate(level->gain);
        is_used |= level != NULL;
    }
    return is_used;
}

static int put_table(const struct prof_causal_row *rows, uint32_t count)
{
    struct text_row *texts = calloc(count, sizeof *texts);
    if (!texts)
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++)
        texts[i] = (struct text_row){rows[i].name,
                                     verdicts[rows[i].verdict].text,
                                     rows[i].pairs.count,
                                     {say_estimate(rows[i].impact)}};

    struct prof_column columns[FIXED_COLUMNS + MAX_GAIN_COLUMNS] = {
        {NULL, say_type(rows->target_type), PROF_COLUMN_TEXT, ROW(name), 0},
        {NULL, "verdict", PROF_COLUMN_TEXT, ROW(verdict), 0},
        {NULL, "impact %", PROF_COLUMN_TEXT, 0, 0},
        {NULL, "trials", PROF_COLUMN_COUNT, ROW(trials), 1},
    };
    struct prof_phrase headings[MAX_GAIN_COLUMNS];
    int gains = 0;
    for (uint32_t percent = 1; percent < PROF_CAUSAL_SPEEDUPS && gains < MAX_GAIN_COLUMNS;
         percent++) {
        if (!say_gains(rows, texts, count, percent, 1 + gains))
            continue;
        snprintf(headings[gains].text, sizeof headings[gains].text, "gain at %u%%", percent);
        columns[FIXED_COLUMNS + gains] = (struct prof_column){
            NULL, headings[gains].text, PROF_COLUMN_TEXT, 1 + gains, 2 + gains};
        gains++;
    }

    struct prof_table table = {.columns = columns,
                               .column_count = (size_t)FIXED_COLUMNS + (size_t)gains,
                               .cell = estimate_cell,
                               .rows = texts,
                               .row_size = sizeof *texts,
                               .row_count = count};
    int err = prof_table_arrange(&table, NULL, 0);
    if (!err)
        prof_table_put_text(&table);
    prof_table_free(&table);
    free(texts);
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

static void put_json_rows(struct prof_json *json, const struct prof_causal_row *rows,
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

static uint32_t count_verdicts(const struct prof_causal_profile *profile, enum prof_verdict verdict)
{
    const struct prof_causal_row *rows = profile->rows.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->rows.count; i++)
        count += rows[i].verdict == verdict;
    return count;
}

static void note_problems(enum prof_note_place place, const struct prof_causal_profile *profile)
{
    const struct prof_causal_problem *problems = profile->problems.list.items;
    for (uint32_t i = 0; i < profile->problems.list.count; i++)
        prof_note(place, "in %s, %s%s%s.", prof_say_amount(problems[i].parts, "process").text,
                  problems[i].reason, problems[i].remedy ? "; " : "",
                  problems[i].remedy ? problems[i].remedy : "");
}

static void note_amount_of_data(enum prof_note_place place,
                                const struct prof_causal_profile *profile)
{
    static const char advice[] = "Run for longer, or try fewer targets with --causal-only.";
    uint32_t too_few = count_verdicts(profile, PROF_VERDICT_TOO_LITTLE_DATA);
    uint32_t uncertain = count_verdicts(profile, PROF_VERDICT_UNCERTAIN);
    if (profile->is_summarized)
        prof_note(place, "summary mode does not keep experiments; record without it.");
    else if (!profile->experiments && !profile->was_asked_for)
        prof_note(place, "the run has no experiments; record with prof run --causal regions, "
                         "functions or lines, or with the setting causal.");
    else if (!profile->experiments)
        prof_note(place, "too little data: no experiment was finished. One needs a progress point "
                         "(prof_progress(), --causal-progress or --causal-progress-function) that "
                         "is reached again and again.");
    else if (too_few)
        prof_note(place, "too little data for %s of %s: each needs %d trials. %s",
                  prof_say_count(too_few).text, prof_say_amount(profile->rows.count, "row").text,
                  PROF_FEWEST_TRIALS, advice);
    else if (uncertain)
        prof_note(place, "the noise leaves %s uncertain. %s",
                  prof_say_amount(uncertain, "row").text, advice);
}

static int put_text(const struct prof_causal_profile *profile, uint64_t limit)
{
    struct group group;
    for (uint32_t first = 0; (group = group_at(profile, first, limit)).count;
         first += group.count) {
        prof_put("Progress point ");
        prof_put_text(group.rows->progress_point, prof_output_width() / 2);
        prof_put("\n");
        int err = put_table(group.rows, group.shown);
        if (err)
            return err;
        if (group.shown < group.count)
            prof_print("... and %s more (--top all)\n",
                       prof_say_count(group.count - group.shown).text);
        prof_put("\n");
    }
    if (profile->rows.count)
        prof_put_paragraph("Gain at N%: how many percent of its time the program would save if the "
                           "target took N% less. Impact: gain over speed-up, so 100 is all on the "
                           "critical path. +- is the 95% confidence interval.",
                           0);
    return 0;
}

static void put_json(const struct prof_causal_profile *profile, prof_reader *reader, uint64_t limit)
{
    struct prof_json json = prof_output_json();
    prof_json_begin_object(&json, NULL);
    prof_json_text(&json, "run", prof_scan_selected_run(reader, NULL).name);
    prof_json_count(&json, "experiments", profile->experiments);
    prof_json_bool(&json, "enough_data",
                   count_verdicts(profile, PROF_VERDICT_TOO_LITTLE_DATA) < profile->rows.count);
    prof_json_begin_array(&json, "targets");
    struct group group;
    for (uint32_t first = 0; (group = group_at(profile, first, limit)).count; first += group.count)
        put_json_rows(&json, group.rows, group.shown);
    prof_json_end_array(&json);
    prof_json_end_object(&json);
}

static int put_run(prof_reader *reader, bool as_json, uint64_t limit, bool picked)
{
    struct prof_causal_profile profile = {0};
    int err = prof_causal_read(&profile, reader);
    if (!err && as_json)
        put_json(&profile, reader, limit);
    else if (!err)
        err = put_text(&profile, limit);
    if (!err) {
        enum prof_note_place place = as_json ? PROF_NOTES_ON_STDERR : PROF_NOTES_IN_OUTPUT;
        note_amount_of_data(place, &profile);
        note_problems(place, &profile);
        prof_note_health(place, &profile.health);
        prof_note_other_runs(place, reader, picked);
    }
    prof_causal_free(&profile);
    return err;
}

static int run_causal(const struct prof_arguments *arguments)
{
    prof_reader *reader = NULL;
    bool json = false;
    int status = prof_option_wants_json(arguments, &json);
    uint64_t limit = json ? 0 : TEXT_LIMIT;
    if (!status)
        status = prof_value_limit(arguments, &top_option, &limit);
    if (!status)
        status = prof_option_open_store(arguments, &reader);
    if (!status) {
        bool picked = prof_argument(arguments, &prof_run_option) != NULL;
        status = prof_exit_status_of(put_run(reader, json, limit, picked));
    }
    prof_reader_close(reader);
    return status;
}

const struct prof_command prof_causal_command = {
    .name = "causal",
    .summary = "Rank what is worth optimising, from speed-up experiments",
    .description = "Shows how much faster the program would reach each of its progress points if a "
                   "region, function or line took less time, and how certain that is. It needs a "
                   "run that was recorded with prof run --causal, or with the setting causal.",
    .examples = {"prof causal run.prof", "prof causal --format json run.prof"},
    .operands = {"STORE"},
    .options = {&prof_text_or_json_option, &top_option, &prof_run_option},
    .run = run_causal,
};

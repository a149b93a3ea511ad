#include "cli/commands/causal.h"

#include "analysis/run/scan.h"
#include "base/arithmetic.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "report/notes.h"
#include "report/text/escape.h"
#include "report/text/units.h"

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

static uint32_t count_verdicts(const struct prof_causal_profile *profile, enum prof_verdict verdict)
{
    const struct prof_causal_row *rows = profile->rows.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->rows.count; i++)
        count += rows[i].verdict == verdict;
    return count;
}

static bool has_enough_data(const struct prof_causal_profile *profile)
{
    return count_verdicts(profile, PROF_VERDICT_TOO_LITTLE_DATA) < profile->rows.count;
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
        int err = prof_causal_put_text(group.rows, group.shown);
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
    prof_json_bool(&json, "enough_data", has_enough_data(profile));
    prof_json_begin_array(&json, "targets");
    struct group group;
    for (uint32_t first = 0; (group = group_at(profile, first, limit)).count; first += group.count)
        prof_causal_put_json(&json, group.rows, group.shown);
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

/* A comparison as text, CSV and JSON. */
#include "cli/commands/diff.h"
#include "report/notes.h"
#include "report/text/escape.h"

#include <stdio.h>

struct prof_phrase prof_say_growth(const struct prof_compared_row *row)
{
    uint64_t old_ns = row->in[PROF_OLD].total_ns;
    uint64_t new_ns = row->in[PROF_NEW].total_ns;
    char share[24] = "";
    if (old_ns)
        snprintf(share, sizeof share, " (%.18s)",
                 prof_say_ratio((double)new_ns / (double)old_ns).text);
    struct prof_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "from %.14s to %.14s%s",
             prof_say_duration(old_ns).text, prof_say_duration(new_ns).text, share);
    return phrase;
}

static void put_notes(const struct prof_diff *diff, enum prof_note_place place)
{
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES; side++) {
        const struct prof_findings *warnings = &diff->runs[side].warnings;
        for (uint32_t i = 0; i < warnings->list.count; i++)
            prof_note(place, "%s run: %s", prof_side_name(side),
                      prof_say_finding(prof_finding_at(warnings, i), "").text);
    }
    const struct prof_diff_run *runs = diff->runs;
    if (runs[PROF_OLD].start_unix_ns == runs[PROF_NEW].start_unix_ns &&
        strcmp(runs[PROF_OLD].name, runs[PROF_NEW].name) == 0)
        prof_note(place, "the old and the new run are one and the same.");
    if (runs[PROF_OLD].health.parts != runs[PROF_NEW].health.parts)
        prof_note(place, "times are summed over %s in the old run, but over %s in the new.",
                  prof_say_amount(runs[PROF_OLD].health.parts, "part").text,
                  prof_say_count(runs[PROF_NEW].health.parts).text);
}

static void put_heading(const struct prof_diff *diff, enum prof_side side)
{
    const struct prof_diff_run *run = &diff->runs[side];
    bool is_one_store = strcmp(diff->runs[PROF_OLD].store, diff->runs[PROF_NEW].store) == 0;
    char heading[4096];
    snprintf(heading, sizeof heading, "%s%s%s: %s from %s, recorded %s", run->store,
             is_one_store ? ", run " : "", is_one_store ? run->name : "",
             prof_say_amount(run->events, "event").text,
             prof_say_amount(run->health.parts, "part").text,
             prof_say_date(run->start_unix_ns).text);
    prof_print("%s: ", prof_side_name(side));
    prof_put_paragraph(heading, strlen("old: "));
}

static void put_pass(const struct prof_tolerance *tolerance)
{
    char floor[96] = "";
    if (tolerance->floor_ns)
        snprintf(floor, sizeof floor, " of at least %s",
                 prof_say_duration(tolerance->floor_ns).text);
    else if (tolerance->floor_percent > 0)
        snprintf(floor, sizeof floor, " with at least %g%% of the time", tolerance->floor_percent);
    char text[256];
    snprintf(text, sizeof text, "The gate passed: no region or kernel%s grew by more than %g%%.",
             floor, tolerance->growth_percent);
    prof_put("\n");
    prof_put_paragraph(text, 0);
}

void prof_diff_as_text(const struct prof_diff *diff)
{
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES; side++)
        put_heading(diff, side);
    put_notes(diff, PROF_NOTES_IN_OUTPUT);

    for (enum prof_compared_kind kind = 0; kind < PROF_COMPARED_KINDS; kind++) {
        if (!diff->tables[kind].row_count)
            continue;
        char summary[128];
        snprintf(summary, sizeof summary, "The time in %ss went %s.", prof_compared_noun(kind),
                 prof_say_growth(&diff->comparison.of[kind].all).text);
        prof_put("\n");
        prof_put_paragraph(summary, 0);
        prof_put("\n");
        prof_table_put_text(&diff->tables[kind]);
        prof_table_put_omissions(&diff->tables[kind]);
    }
    if (diff->gate.verdict == PROF_VERDICT_PASSED)
        put_pass(&diff->gate.tolerance);
}

void prof_diff_as_csv(const struct prof_diff *diff)
{
    put_notes(diff, PROF_NOTES_ON_STDERR);
    prof_tables_put_csv(diff->tables, PROF_COMPARED_KINDS);
}

static void put_run_json(const struct prof_diff *diff, enum prof_side side, struct prof_json *json)
{
    const struct prof_diff_run *run = &diff->runs[side];
    const struct prof_compared_rows *rows = diff->comparison.of;
    prof_json_begin_object(json, prof_side_name(side));
    prof_json_text(json, "store", run->store);
    prof_json_text(json, "run", run->name);
    prof_json_bool(json, "complete", prof_health_is_complete(&run->health) && !run->missing_ranks);
    prof_json_count(json, "records", run->events);
    prof_json_count(json, "dropped", run->health.dropped);
    prof_json_count(json, "region_ns", rows[PROF_COMPARED_REGIONS].all.in[side].total_ns);
    prof_json_count(json, "kernel_ns", rows[PROF_COMPARED_KERNELS].all.in[side].total_ns);
    prof_json_end_object(json);
}

static void put_gate_json(const struct prof_diff *diff, struct prof_json *json)
{
    static const char *const verdicts[] = {
        [PROF_VERDICT_PASSED] = "passed",
        [PROF_VERDICT_REGRESSED] = "regressed",
        [PROF_VERDICT_INCONCLUSIVE] = "inconclusive",
    };
    const struct prof_gate *gate = &diff->gate;
    const struct prof_compared_rows *rows = diff->comparison.of;
    if (gate->verdict == PROF_VERDICT_NONE) {
        prof_json_null(json, "gate");
        return;
    }
    prof_json_begin_object(json, "gate");
    prof_json_text(json, "verdict", verdicts[gate->verdict]);
    prof_json_text(json, "reason", gate->obstacle[0] ? gate->obstacle : NULL);
    prof_json_count(json, "regressions", gate->regressions);
    prof_json_real(json, "max_ratio", (100 + gate->tolerance.growth_percent) / 100);
    prof_json_count(json, "region_floor_ns",
                    prof_tolerance_floor_ns(&gate->tolerance, &rows[PROF_COMPARED_REGIONS]));
    prof_json_count(json, "kernel_floor_ns",
                    prof_tolerance_floor_ns(&gate->tolerance, &rows[PROF_COMPARED_KERNELS]));
    prof_json_end_object(json);
}

void prof_diff_as_json(const struct prof_diff *diff)
{
    put_notes(diff, PROF_NOTES_ON_STDERR);
    struct prof_json json = prof_output_json();
    prof_json_begin_object(&json, NULL);
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES; side++)
        put_run_json(diff, side, &json);
    put_gate_json(diff, &json);
    for (size_t kind = 0; kind < PROF_COMPARED_KINDS; kind++)
        prof_table_put_json(&diff->tables[kind], &json);
    prof_json_end_object(&json);
}

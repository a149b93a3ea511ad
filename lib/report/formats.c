/* The report as text, CSV and JSON. */
#include "analysis/run/scan.h"
#include "report/remarks.h"
#include "report/sections/clock_table.h"
#include "report/text/escape.h"
#include "report/text/units.h"

#include <stdio.h>

static void put_text(const struct prof_report *report, const struct prof_findings *findings)
{
    const struct prof_profile *profile = report->profile;
    prof_run_info run = prof_scan_selected_run(report->reader, NULL);
    char heading[4096];
    snprintf(heading, sizeof heading, "%s: %s%s from %s, recorded %s", report->store,
             prof_say_amount(profile->events, "event").text,
             prof_filter_is_empty(profile->filter) ? "" : " selected",
             prof_say_amount(profile->health.parts, "part").text,
             prof_say_date(run.start_unix_ns).text);
    prof_put_paragraph(heading, 0);
    prof_findings_put_text(findings);

    for (size_t i = 0; i < report->table_count; i++) {
        const struct prof_table *table = &report->tables[i];
        if (!table->row_count || table->is_for_scripts)
            continue;
        prof_put("\n");
        prof_table_put_text(table);
        prof_table_put_omissions(table);
    }
}

static void put_csv(const struct prof_report *report, const struct prof_findings *findings)
{
    prof_note_warnings(PROF_NOTES_ON_STDERR, findings);
    prof_tables_put_csv(report->tables, report->table_count);
}

static void put_json(const struct prof_report *report, const struct prof_findings *findings)
{
    const struct prof_health *health = &report->profile->health;
    prof_note_warnings(PROF_NOTES_ON_STDERR, findings);

    struct prof_json json = {0};
    prof_json_begin_object(&json, NULL);
    prof_json_text(&json, "run", prof_scan_selected_run(report->reader, NULL).name);
    prof_json_bool(&json, "complete",
                   prof_health_is_complete(health) && !report->profile->ranks.missing_count);
    prof_json_count(&json, "records", report->profile->events);
    prof_json_count(&json, "dropped", health->dropped);
    prof_report_put_job(&report->profile->ranks, &json);
    if (prof_timeline_summary(&report->profile->timeline).count > 1)
        prof_clocks_put_json(&report->profile->timeline, &json);
    prof_findings_put_json(findings, &json);
    for (size_t i = 0; i < report->table_count; i++) {
        if (report->tables[i].row_count || (report->fixed_tables >> i & 1))
            prof_table_put_json(&report->tables[i], &json);
    }
    prof_json_end_object(&json);
}

static int put_with_findings(const struct prof_report *report,
                             void (*put)(const struct prof_report *, const struct prof_findings *))
{
    struct prof_findings findings = {0};
    int err = prof_report_remarks(report, &findings);
    if (!err)
        put(report, &findings);
    prof_findings_free(&findings);
    return err;
}

int prof_report_as_text(const struct prof_report *report)
{
    return put_with_findings(report, put_text);
}

int prof_report_as_csv(const struct prof_report *report)
{
    return put_with_findings(report, put_csv);
}

int prof_report_as_json(const struct prof_report *report)
{
    return put_with_findings(report, put_json);
}

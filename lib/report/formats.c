/* The report as text, CSV and JSON. */
#include "analysis/findings/phrases.h"
#include "analysis/run/scan.h"
#include "report/report.h"
#include "report/sections/clock_table.h"
#include "report/text/escape.h"

#include <stdio.h>

static void put_findings(const struct prof_findings *findings)
{
    static const char bullet[] = "  - ";
    if (findings->list.count)
        prof_put("\nFindings\n");
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const struct prof_finding *finding = prof_finding_at(findings, i);
        const char *lead = finding->severity == PROF_SEVERITY_WARNING ? "Warning: " : NULL;
        prof_put(bullet);
        prof_put_paragraph(prof_say_finding(finding, lead).text, strlen(bullet));
    }
}

int prof_report_as_text(const struct prof_report *report)
{
    const struct prof_profile *profile = report->profile;
    prof_run_info run = prof_scan_selected_run(report->profile->run->reader, NULL);
    char heading[4096];
    snprintf(heading, sizeof heading, "%s: %s%s from %s, recorded %s", report->store,
             prof_say_amount(profile->events, "event").text,
             prof_filter_is_empty(profile->filter) ? "" : " selected",
             prof_say_amount(profile->health.parts, "part").text,
             prof_say_date(run.start_unix_ns).text);
    prof_put_paragraph(heading, 0);
    put_findings(&report->findings);

    for (size_t i = 0; i < report->table_count; i++) {
        const struct prof_table *table = &report->tables[i];
        if (!table->row_count || table->is_for_scripts)
            continue;
        prof_put("\n");
        prof_table_put_text(table);
        prof_table_put_omissions(table);
    }
    return 0;
}

int prof_report_as_csv(const struct prof_report *report)
{
    prof_note_warnings(PROF_NOTES_ON_STDERR, &report->findings);
    prof_tables_put_csv(report->tables, report->table_count);
    return 0;
}

int prof_report_as_json(const struct prof_report *report)
{
    const struct prof_health *health = &report->profile->health;
    struct prof_table findings;
    if (prof_findings_table(&report->findings, &findings))
        return -ENOMEM;
    prof_note_warnings(PROF_NOTES_ON_STDERR, &report->findings);

    struct prof_json json = prof_output_json();
    prof_json_begin_object(&json, NULL);
    prof_json_text(&json, "run", prof_scan_selected_run(report->profile->run->reader, NULL).name);
    prof_json_bool(&json, "complete",
                   prof_health_is_complete(health) && !report->profile->ranks.missing_count);
    prof_json_count(&json, "records", report->profile->events);
    prof_json_count(&json, "dropped", health->dropped);
    prof_report_put_job(&report->profile->ranks, &json);
    if (prof_timeline_summary(&report->profile->run->timeline).count > 1)
        prof_clocks_put_json(&report->profile->run->timeline, &json);
    prof_table_put_json(&findings, &json);
    prof_table_free(&findings);
    for (size_t i = 0; i < report->table_count; i++) {
        if (report->tables[i].row_count || report->tables[i].is_always_listed)
            prof_table_put_json(&report->tables[i], &json);
    }
    prof_json_end_object(&json);
    return 0;
}

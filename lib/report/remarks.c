#include "report/remarks.h"

#include "analysis/findings/rules.h"
#include "report/text/escape.h"

int prof_report_remarks(const struct prof_report *report, struct prof_findings *findings)
{
    if (!report->run_was_picked)
        prof_find_other_runs(findings, report->reader);
    return prof_findings_of(report->profile, findings);
}

void prof_findings_put_text(const struct prof_findings *findings)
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

void prof_findings_put_json(const struct prof_findings *findings, struct prof_json *json)
{
    prof_json_begin_array(json, "findings");
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const struct prof_finding *finding = prof_finding_at(findings, i);
        prof_json_begin_row(json);
        prof_json_text(json, "kind", finding->kind);
        prof_json_text(json, "severity", prof_severity_name(finding->severity));
        prof_json_text(json, "message", finding->message);
        prof_json_text(json, "remedy", finding->remedy);
        prof_json_text(json, "name", finding->name);
        prof_json_count_if(json, "rank", finding->has_rank, finding->rank);
        prof_json_count_if(json, "count", finding->count != 0, finding->count);
        prof_json_count_if(json, "time_ns", finding->time_ns != 0, finding->time_ns);
        if (finding->share > 0)
            prof_json_real(json, "share", finding->share);
        else
            prof_json_null(json, "share");
        prof_json_end_row(json);
    }
    prof_json_end_array(json);
}

/* A report's findings, and how text and JSON show them. */
#ifndef PROF_REPORT_REMARKS_H
#define PROF_REPORT_REMARKS_H

#include "analysis/findings/findings.h"
#include "report/report.h"

/** Those of the profile, and those of its store. 0 or -ENOMEM; free the findings either way. */
int prof_report_remarks(const struct prof_report *report, struct prof_findings *findings);

/** A heading and a list, after an empty line; nothing if there are none. */
void prof_findings_put_text(const struct prof_findings *findings);

/** The array "findings". */
void prof_findings_put_json(const struct prof_findings *findings, struct prof_json *json);

#endif

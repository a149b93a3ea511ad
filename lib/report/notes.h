/* What a user must know before trusting the numbers. */
#ifndef PROF_REPORT_NOTES_H
#define PROF_REPORT_NOTES_H

#include "analysis/findings/findings.h"
#include "report/text/output.h"

/** Beside text they are part of the output; beside other formats they go to standard error. */
enum prof_note_place {
    PROF_NOTES_IN_OUTPUT,
    PROF_NOTES_ON_STDERR
};

void prof_note(enum prof_note_place place, const char *format, ...) PROF_PRINTF(2);

struct prof_remark {
    char text[4096];
};

/** Its message and remedy. Unless `lead` is NULL, they carry on a sentence that it begins. */
struct prof_remark prof_say_finding(const struct prof_finding *finding, const char *lead);

/** A note for each of the findings that is a warning. */
void prof_note_warnings(enum prof_note_place place, const struct prof_findings *findings);

/** That the run is incomplete or damaged, and what was lost. */
void prof_note_health(enum prof_note_place place, const struct prof_health *health);

/** That there are other runs, unless the user has picked one. */
void prof_note_other_runs(enum prof_note_place place, prof_reader *reader, bool picked);

#endif

/* What a user must know before trusting the numbers. */
#ifndef PROF_CLI_NOTES_H
#define PROF_CLI_NOTES_H

#include "analysis/health.h"
#include "cli/output.h"

/** Beside text they are part of the output; beside other formats they go to standard error. */
enum prof_note_place {
    PROF_NOTES_IN_OUTPUT,
    PROF_NOTES_ON_STDERR
};

void prof_note(enum prof_note_place place, const char *format, ...) PROF_PRINTF(2);

/** That the run is incomplete or damaged, and what was lost. */
void prof_note_health(enum prof_note_place place, const struct prof_health *health);

/** That there are other runs, unless the user has picked one. */
void prof_note_other_runs(enum prof_note_place place, prof_reader *reader, bool picked);

#endif

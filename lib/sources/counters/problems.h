/* Why some counters cannot be read, gathered into the one status that a source has. */
#ifndef PROF_SOURCES_COUNTERS_PROBLEMS_H
#define PROF_SOURCES_COUNTERS_PROBLEMS_H

#include "session/source.h"

#include <prof/counters.h>

/* Makes the status degraded. Each cause is told once, as far as there is room, and the first remedy
 * is kept. A remedy makes it a warning. `subject` may be NULL. */
void prof_counter_problem(struct prof_source_status *status, const char *subject, const char *cause,
                          const char *remedy);

/* The subject is the counter and its agent. */
void prof_counter_problem_of(struct prof_source_status *status, const prof_counter_spec *counter,
                             const char *cause, const char *remedy);

/* For a counter that was listed with a reason. It was asked for, so this always warns. */
void prof_counter_is_unavailable(struct prof_source_status *status,
                                 const prof_counter_spec *counter);

#define PROF_ENDED_TOO_SOON "the process ended before the first reading"
#define PROF_SEE_COUNTERS "prof counters shows what can be read here"

#endif

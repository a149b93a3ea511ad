#include "sources/counters/problems.h"

#include "sources/counters/catalog/catalog.h"

#include <stdio.h>
#include <string.h>

static void append(struct prof_source_status *status, const char *text)
{
    size_t length = strlen(status->reason);
    snprintf(status->reason + length, sizeof status->reason - length, "%s", text);
}

void prof_counter_problem(struct prof_source_status *status, const char *subject, const char *cause,
                          const char *remedy)
{
    static const char more[] = " (also for others)";
    if (status->state == PROF_SOURCE_AVAILABLE)
        status->state = PROF_SOURCE_DEGRADED;
    if (remedy && !status->remedy[0])
        snprintf(status->remedy, sizeof status->remedy, "%s", remedy);

    if (strstr(status->reason, cause)) {
        if (!strstr(status->reason, more))
            append(status, more);
        return;
    }
    if (status->reason[0])
        append(status, "; ");
    if (subject) {
        append(status, subject);
        append(status, ": ");
    }
    append(status, cause);
}

void prof_counter_problem_of(struct prof_source_status *status, const prof_counter_spec *counter,
                             const char *cause, const char *remedy)
{
    char subject[sizeof status->reason];
    snprintf(subject, sizeof subject, "%s%s%s", counter->name, counter->agent ? " of " : "",
             counter->agent ? prof_counter_agent_label(counter->agent) : "");
    prof_counter_problem(status, subject, cause, remedy);
}

void prof_counter_is_unavailable(struct prof_source_status *status,
                                 const prof_counter_spec *counter)
{
    prof_counter_problem_of(status, counter, counter->reason,
                            counter->remedy ? counter->remedy : PROF_SEE_COUNTERS);
}

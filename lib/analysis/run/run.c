#include "analysis/run/run.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static int share_origin(struct prof_run *run, const struct prof_team *team)
{
    int err = team->member ? 0 : prof_timeline_origin(&run->timeline, run->reader, &run->origin_ns);
    return err ? err : prof_team_broadcast_number(team, &run->origin_ns);
}

int prof_run_place(struct prof_run *run, enum prof_placement placement)
{
    const struct prof_team *team = prof_run_team(run);
    int err = 0;
    for (; run->placement < placement && !err; run->placement++) {
        if (run->placement == PROF_UNPLACED)
            err = prof_timeline_survey(&run->timeline, run->reader, team);
        else if (run->placement == PROF_CLOCKS_SURVEYED)
            err = prof_timeline_refine(&run->timeline, run->reader, team);
        else
            err = share_origin(run, team);
    }
    if (err) {
        prof_timeline_free(&run->timeline);
        run->placement = PROF_UNPLACED;
    }
    return err;
}

int prof_run_note(struct prof_run *run, const char *format, ...)
{
    char text[PROF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    uint32_t number = 0;
    return prof_strings_number(&run->notes, text, &number);
}

void prof_run_free(struct prof_run *run)
{
    prof_symbols_destroy(run->symbols);
    prof_timeline_free(&run->timeline);
    prof_strings_free(&run->strings);
    prof_strings_free(&run->notes);
    *run = (struct prof_run){.reader = run->reader, .filter = run->filter};
}

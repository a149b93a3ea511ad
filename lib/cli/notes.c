#include "cli/notes.h"

#include "analysis/scan.h"
#include "cli/escape.h"
#include "cli/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void prof_note(enum prof_note_place place, const char *format, ...)
{
    static const char lead[] = "Note: ";
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (place == PROF_NOTES_ON_STDERR) {
        prof_tell("note: %s", text);
    } else {
        prof_put(lead);
        prof_put_paragraph(text, strlen(lead));
    }
}

static void note_state(enum prof_note_place place, const struct prof_health *health, uint32_t state,
                       const char *what, const char *detail)
{
    uint32_t count = health->parts_in_state[state];
    if (!count)
        return;
    prof_note(place, "the run is incomplete: %s%s%s%s.", what,
              prof_say_in_parts(count, health->parts).text, *detail ? ": " : "", detail);
}

static void note_drops(enum prof_note_place place, const struct prof_health *health)
{
    for (uint32_t cause = 0; PROF_LOSS_IS_DROP(cause); cause++) {
        const char *reason = prof_say_loss(cause).reason;
        if (health->losses[cause])
            prof_note(place, "%s%s dropped, because %s.",
                      cause == PROF_LOSS_DAMAGED ? "at least " : "",
                      prof_say_amount(health->losses[cause], "event").text,
                      reason ? reason : "of a cause unknown to this version");
    }
}

static void note_other_losses(enum prof_note_place place, const struct prof_health *health)
{
    static const struct {
        uint32_t cause;
        const char *noun;
        const char *rest;
    } notes[] = {
        {PROF_LOSS_EXTRA_END, "unmatched end", "without a begin, ignored"},
        {PROF_LOSS_MISSING_END, "unmatched begin",
         "without an end, shown as open and timed until last seen"},
        {PROF_LOSS_TRUNCATED, "text", "cut or left out, past a limit"},
        {PROF_LOSS_EVICTED, "older event", "evicted to stay within the disk budget"},
    };
    for (size_t i = 0; i < PROF_LENGTH_OF(notes); i++) {
        uint64_t count = health->losses[notes[i].cause];
        if (count)
            prof_note(place, "%s %s.", prof_say_amount(count, notes[i].noun).text, notes[i].rest);
    }
}

void prof_note_health(enum prof_note_place place, const struct prof_health *health)
{
    note_state(place, health, PROF_PART_RUNNING, "it is still being recorded", "");
    note_state(place, health, PROF_PART_INTERRUPTED,
               "the process ended without stopping its session", "");
    note_state(place, health, PROF_PART_FAILED, "writing failed", health->first_failure);
    if (health->damages)
        prof_note(place, "the run is incomplete: the store is damaged in %s (see prof check): %s",
                  prof_say_amount(health->damages, "place").text, health->first_damage);
    note_drops(place, health);
    note_other_losses(place, health);
}

void prof_note_other_runs(enum prof_note_place place, prof_reader *reader, bool picked)
{
    uint32_t run_count = 0;
    prof_scan_selected_run(reader, &run_count);
    if (run_count > 1 && !picked)
        prof_note(place,
                  "this is the newest of %s in the store; prof info lists the other runs, and "
                  "--run picks one.",
                  prof_say_amount(run_count, "run").text);
}

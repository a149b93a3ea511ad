#include "report/notes.h"

#include "analysis/findings/rules.h"
#include "report/text/escape.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void prof_note(enum prof_note_place place, const char *format, ...)
{
    static const char lead[] = "Note: ";
    char text[sizeof(struct prof_remark)];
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

struct prof_remark prof_say_finding(const struct prof_finding *finding, const char *lead)
{
    struct prof_remark remark;
    char first = finding->message[0];
    snprintf(remark.text, sizeof remark.text, "%s%c%s%s%s", lead ? lead : "",
             lead ? tolower((unsigned char)first) : first, finding->message + 1,
             finding->remedy ? " " : "", finding->remedy ? finding->remedy : "");
    return remark;
}

void prof_note_warnings(enum prof_note_place place, const struct prof_findings *findings)
{
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const struct prof_finding *finding = prof_finding_at(findings, i);
        if (finding->severity == PROF_SEVERITY_WARNING)
            prof_note(place, "%s", prof_say_finding(finding, "").text);
    }
    if (findings->error)
        prof_note(place, "some notes are missing, because memory ran out.");
}

void prof_note_health(enum prof_note_place place, const struct prof_health *health)
{
    struct prof_findings findings = {0};
    prof_find_losses(&findings, health);
    prof_note_warnings(place, &findings);
    prof_findings_free(&findings);
}

void prof_note_other_runs(enum prof_note_place place, prof_reader *reader, bool picked)
{
    struct prof_findings findings = {0};
    if (!picked)
        prof_find_other_runs(&findings, reader);
    prof_note_warnings(place, &findings);
    prof_findings_free(&findings);
}

#include "cli/commands/info_stored.h"

#include "analysis/findings/phrases.h"
#include "report/text/escape.h"
#include "report/text/output.h"

enum {
    SHOWN_IN_TEXT = 20
};

static const struct {
    const char *key;
    const char *heading;
} names[PROF_STORED_KINDS] = {
    [PROF_STORED_COMMANDS] = {"commands", "commands"},
    [PROF_STORED_HOSTS] = {"hosts", "hosts"},
    [PROF_STORED_MODULES] = {"modules", "modules"},
    [PROF_STORED_SOURCE_FILES] = {"source_files", "source files"},
    [PROF_STORED_ARGUMENTS] = {"arguments", "text arguments"},
    [PROF_STORED_METADATA] = {"metadata", "metadata"},
    [PROF_STORED_FILES] = {"files", "copied programs and saved names"},
};

/* Texts are not cut to the terminal: the middle may be what the user must not pass on. */
void prof_stored_texts_put_text(const struct prof_stored_texts *texts)
{
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        const uint32_t count = prof_strings_count(&texts->distinct[kind]);
        if (count)
            prof_print("\n%s\n", names[kind].heading);
        for (uint32_t number = 1; number <= count && number <= SHOWN_IN_TEXT; number++) {
            prof_put("  ");
            prof_put_text(prof_strings_text(&texts->distinct[kind], number), SIZE_MAX);
            prof_put("\n");
        }
        if (count > SHOWN_IN_TEXT)
            prof_print("  and %s%s more; --format json lists up to %s\n",
                       texts->has_more[kind] ? "over " : "",
                       prof_say_count(count - SHOWN_IN_TEXT).text,
                       prof_say_count(PROF_MOST_STORED_TEXTS).text);
    }
}

void prof_stored_texts_put_json(const struct prof_stored_texts *texts, struct prof_json *json)
{
    prof_json_begin_object(json, "stored");
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        prof_json_begin_array(json, names[kind].key);
        for (uint32_t number = 1; number <= prof_strings_count(&texts->distinct[kind]); number++)
            prof_json_text(json, NULL, prof_strings_text(&texts->distinct[kind], number));
        prof_json_end_array(json);
    }
    prof_json_begin_array(json, "incomplete");
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        if (texts->has_more[kind])
            prof_json_text(json, NULL, names[kind].key);
    }
    prof_json_end_array(json);
    prof_json_end_object(json);
}

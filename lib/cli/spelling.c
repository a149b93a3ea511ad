#include "cli/spelling.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* What other tools call it. By their letters, these are nearest to something else. */
static bool is_synonym(const char *typed, const char *word)
{
    static const struct {
        const char *theirs;
        const char *ours;
    } synonyms[] = {
        {"record", "run"},  {"compare", "diff"}, {"convert", "export"},
        {"json", "format"}, {"csv", "format"},   {"html", "format"},
        {"json", "chrome"}, {"sqlite", "rocpd"}, {"flamegraph", "folded"},
        {"time", "total"},  {"count", "calls"},  {"threshold", "fail-above"},
    };
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        if (strcmp(word, synonyms[i].ours) == 0 && prof_same_word(typed, synonyms[i].theirs))
            return true;
    }
    return false;
}

void prof_spelling_offer(struct prof_spelling *spelling, const char *word)
{
    size_t typed_length = strlen(spelling->typed);
    size_t word_length = strlen(word);
    if (!typed_length)
        return;
    size_t distance =
        is_synonym(spelling->typed, word) ? 0 : prof_word_distance(spelling->typed, word);
    /* A word that was cut short is as near as one slip. */
    if (distance && strncasecmp(spelling->typed, word, typed_length) == 0)
        distance = 1;
    if (distance > (prof_greater(typed_length, word_length) + 1) / 2)
        return;
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = word;
        spelling->distance = distance;
    }
}

struct prof_phrase prof_spelling_hint(const struct prof_spelling *spelling, const char *prefix)
{
    struct prof_phrase hint = {""};
    if (spelling->nearest)
        snprintf(hint.text, sizeof hint.text, " (did you mean %s%s?)", prefix, spelling->nearest);
    return hint;
}

#include "cli/spelling.h"

#include "analysis/arithmetic.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

void prof_spelling_offer(struct prof_spelling *spelling, const char *word)
{
    size_t typed_length = strlen(spelling->typed);
    size_t word_length = strlen(word);
    if (!typed_length)
        return;
    size_t distance = prof_word_distance(spelling->typed, word);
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

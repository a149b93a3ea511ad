#include "cli/spelling.h"

#include "analysis/arithmetic.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_WORD = 32
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD + 1][MAX_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t least = prof_lesser(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = prof_lesser(least, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                least = prof_lesser(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a_length][b_length];
}

void prof_spelling_offer(struct prof_spelling *spelling, const char *word)
{
    size_t typed_length = strlen(spelling->typed);
    size_t word_length = strlen(word);
    if (!typed_length || typed_length > MAX_WORD || word_length > MAX_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, word, word_length);
    /* A word that was cut short, or that goes on, is as near as one slip. */
    if (distance && strncasecmp(spelling->typed, word, prof_lesser(typed_length, word_length)) == 0)
        distance = 1;
    if (2 * distance > prof_greater(typed_length, word_length))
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

/* Finds the word that the user probably meant. Letter case does not count. */
#ifndef PROF_CLI_SPELLING_H
#define PROF_CLI_SPELLING_H

#include "analysis/findings/phrases.h"

#include <stddef.h>

/** Set `typed`, and the rest to zero. */
struct prof_spelling {
    const char *typed;
    const char *nearest; /**< NULL while none is near */
    size_t distance;
};

void prof_spelling_offer(struct prof_spelling *spelling, const char *word);

/** " (did you mean PREFIXWORD?)", or nothing. */
struct prof_phrase prof_spelling_hint(const struct prof_spelling *spelling, const char *prefix);

#endif

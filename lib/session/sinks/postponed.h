/* The descriptions and losses that a sink has no room for, in a space that does not grow with the
 * time for which its callback or disk is stuck. Zeroed, it is empty. */
#ifndef PROF_SESSION_SINKS_POSTPONED_H
#define PROF_SESSION_SINKS_POSTPONED_H

#include "base/map.h"
#include "model/losses.h"

struct prof_postponed {
    struct prof_postponed_description *first;
    struct prof_postponed_description *last;
    struct prof_map by_key;
    size_t count;
    struct prof_losses losses;
};

/* Keeps a copy in place of any earlier description of the same thing. False if it is lost: memory
 * ran out, or it is of a thread that has ended and thousands wait already. */
bool prof_postponed_add(struct prof_postponed *postponed, const prof_record *description);

/* The description that has waited longest, or NULL. It is valid until the next change. */
const prof_record *prof_postponed_first(const struct prof_postponed *postponed);
void prof_postponed_remove_first(struct prof_postponed *postponed);

void prof_postponed_free(struct prof_postponed *postponed);

#endif

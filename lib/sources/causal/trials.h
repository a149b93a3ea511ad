/* The thread that runs the experiments.
 *
 * A trial takes one target through a baseline and each speed-up, in a random order. The baseline is
 * so taken in the same phase of the program, and the same state of the machine, as the others.
 */
#ifndef PROF_SOURCES_CAUSAL_TRIALS_H
#define PROF_SOURCES_CAUSAL_TRIALS_H

#include "sources/causal/candidates.h"
#include "sources/causal/options.h"

struct prof_trials;

/* Fails with a message. */
int prof_trials_start(const struct prof_causal_options *options, struct prof_candidates *candidates,
                      struct prof_trials **trials);

/* Drops the experiment that is under way. Returns whether any target was tried. NULL is fine. */
bool prof_trials_stop(struct prof_trials *trials);

#endif

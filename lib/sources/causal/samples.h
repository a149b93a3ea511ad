/* CPU samples: functions and lines as targets, and a function as a progress point. */
#ifndef PROF_SOURCES_CAUSAL_SAMPLES_H
#define PROF_SOURCES_CAUSAL_SAMPLES_H

#include "session/source.h"
#include "sources/causal/candidates.h"
#include "sources/causal/options.h"

/* Sets `status` to unavailable if they cannot be had. Starts nothing. */
void prof_causal_probe_samples(struct prof_source_status *status);

/* `candidates` is NULL if the targets are regions. False, and why in `status`, if it cannot. */
bool prof_causal_watch_samples(const struct prof_causal_options *options,
                               struct prof_candidates *candidates,
                               struct prof_source_status *status);

/* Does nothing unless that gave true. */
void prof_causal_unwatch_samples(uint64_t timeout_ns);
void prof_causal_forget_samples(void);

#endif

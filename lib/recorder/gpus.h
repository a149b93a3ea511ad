/* A process that starts a GPU runtime says itself what it could trace. If none does, the recorder
 * says why there are no GPU records. */
#ifndef PROF_RECORDER_GPUS_H
#define PROF_RECORDER_GPUS_H

#include "recorder/tracer.h"

/* Under the tracer's lock: whether the tracee's settings ask for GPU records. */
bool prof_gpus_matter(const struct prof_tracee *tracee);

/* `paths` is any text with the paths of files that a tracee has mapped. */
void prof_gpus_note(const char *paths);

/* For the last upkeep of a tracee, without the lock. */
void prof_gpus_explain_absence(struct prof_tracee *tracee);

#endif

/* Whether the runtimes that a tracee has loaded can be recorded as it was asked for. */
#ifndef PROF_RECORDER_RUNTIMES_H
#define PROF_RECORDER_RUNTIMES_H

#include "recorder/tracer.h"

/* Under the tracer's lock. */

/* Whether the tracee's settings ask for any. */
bool prof_runtimes_matter(const struct prof_tracee *tracee);

/* `paths` is any text with the paths of files that the tracee has mapped. */
void prof_runtimes_note(struct prof_tracee *tracee, const char *paths);

/* Whether it has loaded one that there may be something to say about. */
bool prof_runtimes_have_news(const struct prof_tracee *tracee);

/* For the tracee's upkeep, without the lock: says so in its part. True if something is wrong. */
bool prof_runtimes_review(struct prof_tracee *tracee, bool is_last);

#endif

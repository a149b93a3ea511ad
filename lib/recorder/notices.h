/* The kernel's notices of what a thread does: forks, execs, new names, mapped code, and its end.
 * They come from a perf event that counts nothing, which the thread cannot tell is there. Where
 * that is refused, /proc is polled instead. Call under the tracer's lock. */
#ifndef PROF_RECORDER_NOTICES_H
#define PROF_RECORDER_NOTICES_H

#include "recorder/tracer.h"

/* Whether the kernel gives notices of that process: 0 or a negative errno value. */
int prof_notices_probe(uint32_t pid);

/* The thread goes without if that fails. */
void prof_notices_open(struct prof_tracee_thread *thread);

/* These may add and end threads and follow new tracees, but end no tracee and free nothing. Leave
 * that to prof_tracee_update(). */
void prof_notices_read(struct prof_tracee_thread *thread);
void prof_notices_read_all(struct prof_tracee *tracee);

/* Takes what is mapped already from /proc, if that matters for the tracee. */
void prof_notices_read_maps(struct prof_tracee *tracee);

#endif

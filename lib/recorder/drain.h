/* One worker's pass over one thread of a tracee: its ring, and its samples and thread creations,
 * each of which gets the region that the thread was in at its time. */
#ifndef PROF_RECORDER_DRAIN_H
#define PROF_RECORDER_DRAIN_H

#include "recorder/tracer.h"

/* The work of a thread. The pass that follows the thread's end frees it. */
bool prof_drain_thread(struct prof_work *work);

/* Under the tracer's lock: whether a pass would have anything to pass on. */
bool prof_drain_has_news(const struct prof_tracee_thread *thread);

#endif

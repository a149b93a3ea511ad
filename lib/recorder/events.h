/* A thread's perf events, as the main thread waits on them. Call under the tracer's lock. */
#ifndef PROF_RECORDER_EVENTS_H
#define PROF_RECORDER_EVENTS_H

#include "recorder/tracer.h"

/* What epoll gives back is a thread's key, doubled, plus one for its samples. No key is 0. */
static inline uint64_t prof_perf_event_token(const struct prof_tracee_thread *thread,
                                             bool is_samples)
{
    return 2 * thread->key + is_samples;
}

/* Takes over the descriptor of an event whose buffer has been mapped. */
void prof_perf_event_watch(struct prof_tracee_event *event, int descriptor, uint64_t token);

/* Closes the descriptor. What the buffer holds can still be read. */
void prof_perf_event_unwatch(struct prof_tracee_event *event);

void prof_perf_event_close(struct prof_tracee_event *event);

#endif

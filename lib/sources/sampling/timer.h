/* Sampling by a timer on each thread's CPU clock, for where perf_event is refused. Its real-time
 * signal leaves SIGPROF to the host. */
#ifndef PROF_SOURCES_SAMPLING_TIMER_H
#define PROF_SOURCES_SAMPLING_TIMER_H

#include "sources/sampling/buffer.h"

struct prof_timer;

/* Takes a signal that has no handler, unless it has one already. False if there is none. The
 * handler stays for ever, since a signal that is still on its way would end the process. */
bool prof_timer_claim_signal(void);

/* 0 or a negative errno value; -ESRCH if the thread has gone. */
int prof_timer_open(const struct prof_sample_plan *plan, uint32_t tid, struct prof_timer **timer,
                    struct prof_sample_buffer *buffer);
void prof_timer_close(struct prof_timer *timer);

/* The samples that found no room since the last call. */
uint64_t prof_timer_take_losses(struct prof_timer *timer);

#endif

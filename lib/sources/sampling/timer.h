/* Sampling by a timer on each thread's CPU clock, for where perf_event is refused.
 *
 * The signal is the one by which glibc passes setuid() on to every thread. glibc keeps it from the
 * program: sigaction() refuses it, sigfillset() leaves it out, and sigprocmask() does not block it.
 * So the host cannot reset, catch, block or wait for it, short of raw system calls. At exec, the
 * kernel discards the timers along with their pending signals.
 */
#ifndef PROF_SOURCES_SAMPLING_TIMER_H
#define PROF_SOURCES_SAMPLING_TIMER_H

#include "sources/sampling/buffer.h"

struct prof_timer;

/* Puts our handler, for good, in front of glibc's, unless it is there. False if the C library has
 * no handler for that signal. */
bool prof_timer_claim_signal(void);

/* 0 or a negative errno value; -ESRCH if the thread has gone. */
int prof_timer_open(const struct prof_sample_plan *plan, uint32_t tid, struct prof_timer **timer,
                    struct prof_perf_buffer *buffer);
void prof_timer_close(struct prof_timer *timer);

/* The samples that found no room since the last call. */
uint64_t prof_timer_take_losses(struct prof_timer *timer);

/* Whether the thread has been running for a good while without taking a signal. */
bool prof_timer_is_unheard(struct prof_timer *timer);

#endif

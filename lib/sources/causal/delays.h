/* Inserts the delays: keeps an account for each of the host's threads, and pauses those that owe.
 */
#ifndef PROF_SOURCES_CAUSAL_DELAYS_H
#define PROF_SOURCES_CAUSAL_DELAYS_H

#include <stdbool.h>
#include <stdint.h>

/* A time, and how much of the time until then was delay. */
struct prof_causal_moment {
    uint64_t time_ns;
    uint64_t delay_ns;
};

/* For the source. Start fails, with a message, without memory. Stop ends all pauses. */
int prof_delays_start(void);
void prof_delays_stop(void);
void prof_delays_forget(void);

/* Whether the calling thread's calls of pthread functions pass the interposers. */
bool prof_delays_see_pthread_calls(void);

/* Whether a thread was left without an account since the start, because there were too many. */
bool prof_delays_missed_a_thread(void);

/* `target` is the name of a region, function or line, compared by address, or NULL. */
void prof_delays_begin_experiment(const char *target, uint32_t speedup_percent);

/* While the targets are sampled, else NULL. `collect` runs on the host's threads, and waits briefly
 * until the samples so far have been added. */
void prof_delays_collect_samples_with(void (*collect)(void));

/* For the sampler's thread: thread `tid` spent `period_ns` up to `time_ns` in `name`, which may be
 * NULL. Gives that moment as the thread saw it, or false if it has no account. */
bool prof_delays_add_sample(uint32_t tid, const char *name, uint64_t time_ns, uint64_t period_ns,
                            struct prof_causal_moment *moment);

/* The rest is for the host's threads, at any time. They keep errno. */

/* Pauses until the thread owes nothing. False, with no moment, if it takes no part. */
bool prof_delays_settle(struct prof_causal_moment *moment);

/* As in prof_causal_api. */
void prof_delays_waking(void);
void prof_delays_waiting(void);
void prof_delays_waited(bool was_woken);
void prof_delays_scope_begin(void);
void prof_delays_scope_end(void);

void prof_delays_enter_region(const char *name);

/* Gives the region's name, or NULL if its begin was not seen. See prof_end_outer(). */
const char *prof_delays_leave_region(uint32_t inner);

/* As in prof_thread_hooks: a new thread starts with what its parent had paid. */
uint64_t prof_delays_creating_thread(void);
void prof_delays_thread_started(uint64_t parent_paid_ns);

#endif

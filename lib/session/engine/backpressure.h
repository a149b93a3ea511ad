/* How a lossless sink that is behind slows the recording threads down, and nobody else.
 *
 * Workers never wait for a sink. A full one takes what it is given, and the threads do not get
 * their rings' slots back until it has room again or has timed out. So all that a thread has
 * recorded reaches the other sinks, and the full one exceeds its capacity by no more than what the
 * rings held.
 */
#ifndef PROF_SESSION_ENGINE_BACKPRESSURE_H
#define PROF_SESSION_ENGINE_BACKPRESSURE_H

#include <stdbool.h>
#include <stdint.h>

struct prof_feed;

/* Under the engine's lock. */

/* After a pass: holds the feed if a sink is full, and else gives its thread the drained slots. */
void prof_backpressure_apply(struct prof_feed *feed);

/* Releases the held feeds if no sink is full any more, and may let go of the lock to do so. Workers
 * call it between passes. Returns how long they may sleep before they call it again. */
uint64_t prof_backpressure_review(void);

/* Has a worker do that now, as when a session has stopped. */
void prof_backpressure_review_soon(void);

/* In the child of a fork. */
void prof_backpressure_forget(void);

/* Without any lock: a sink that was full has room again. */
void prof_backpressure_ease(void);

/* A timeout for a sink that is looked at from time to time, where nobody sleeps on it. */
struct prof_stall_timer {
    uint64_t progress;
    uint64_t looked_ns;
    uint64_t spent_ns;
};

/* True once `progress` has stood still for the timeout. A long gap between two looks counts as a
 * short one, so time under a debugger or in a suspended job is left out. */
bool prof_stall_timer_expired(struct prof_stall_timer *timer, uint64_t progress,
                              uint64_t timeout_ns);

#endif

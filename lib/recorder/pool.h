/* The recorder's workers. There is one at first, and more only while work cannot wait. Call under
 * the tracer's lock. */
#ifndef PROF_RECORDER_POOL_H
#define PROF_RECORDER_POOL_H

#include <stdbool.h>

/* Set `run`, and the rest to zero. It runs on one worker at a time. */
struct prof_work {
    /* Called with the tracer's lock, which it may let go of meanwhile. False if it freed itself. */
    bool (*run)(struct prof_work *work);
    struct prof_work *next;
    struct prof_work *previous;
    bool presses;
    bool is_queued;
    bool is_running;
};

/* Fails with a message. */
int prof_pool_start(void);

/* Has it run once more from now on. Work that `presses`, as on a ring that fills, gets another
 * worker if all are busy. */
void prof_pool_request(struct prof_work *work, bool presses);

/* Around a wait for the disk, during which another worker may take the caller's place. */
void prof_pool_begin_wait(void);
void prof_pool_end_wait(void);

#endif

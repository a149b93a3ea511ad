/* A queue through which any thread has a function run on the one thread that serves the queue.
 * Posting takes no lock and allocates nothing, so a signal handler may do it. */
#ifndef PROF_BASE_REQUESTS_H
#define PROF_BASE_REQUESTS_H

#include "base/sync.h"

/* Set the first two, and the rest to zero. It must stay in place until it is done. */
struct prof_request {
    void (*run)(void *argument);
    void *argument;
    struct prof_request *next;
    _Atomic uint32_t is_done;
};

/* Closed when zeroed. */
struct prof_request_queue {
    _Atomic(struct prof_request *) newest;
    struct prof_event posted;
};

void prof_requests_open(struct prof_request_queue *queue);

/* False if the queue is closed. */
bool prof_requests_post(struct prof_request_queue *queue, struct prof_request *request);

bool prof_request_is_done(struct prof_request *request);

/* Whether it is done. It may return early, unless the timeout is PROF_FOREVER. */
bool prof_request_await(struct prof_request *request, uint64_t timeout_ns);

/* Both of those. False, without having run it, if the queue is closed. */
bool prof_requests_call(struct prof_request_queue *queue, void (*run)(void *), void *argument);

/* For the serving thread. The last two run what has been posted, oldest first. */
bool prof_requests_are_waiting(struct prof_request_queue *queue);
void prof_requests_serve(struct prof_request_queue *queue);
void prof_requests_close(struct prof_request_queue *queue);

#endif

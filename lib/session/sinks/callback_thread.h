/* The threads that run buffers' callbacks. Each has one queue of batches, and one lock that also
 * covers its buffers. */
#ifndef PROF_SESSION_SINKS_CALLBACK_THREAD_H
#define PROF_SESSION_SINKS_CALLBACK_THREAD_H

#include "base/sync.h"

#include <prof/session.h>

struct prof_block {
    struct prof_block *next;
    struct prof_buffer_state *buffer;
    size_t capacity;
    size_t bytes;
    size_t count;
    size_t events;
    uint64_t records[];
};

struct prof_callback_runner {
    /* Under the engine's lock. */
    struct prof_callback_runner *next;
    uint64_t handle; /* 0 for a default thread, which ends with its last buffer */
    const void *owner;
    unsigned buffer_count;
    pthread_t thread;

    pthread_mutex_t mutex;
    struct prof_event work;
    struct prof_event progressed;
    struct prof_block *first;
    struct prof_block **end;
    struct prof_buffer_state *running;
    uint64_t batches_done;
    bool is_ending;
    bool frees_itself;
    bool never_returns; /* its callback has called exit() */
};

/* Call these without any lock. */

/* The thread for a new buffer: the one of `handle`, or the default. Fails with a message. */
int prof_callback_runner_assign(prof_callback_thread *handle, struct prof_callback_runner **result);
void prof_callback_runner_unassign(struct prof_callback_runner *runner);

/* A callback on it is stuck for good, so new buffers should not get it by default. */
void prof_callback_runner_retire(struct prof_callback_runner *runner);

bool prof_is_in_callback(void);

/* For exit(): if called from a callback, nobody should wait for that one to return. */
void prof_callback_give_up_on_caller(void);

void prof_callback_threads_destroy_owned(const void *owner);

/* In the child of a fork, under the engine's lock. */
void prof_callback_threads_forget(void);

int prof_local_callback_thread_create(prof_callback_thread **thread);
int prof_local_callback_thread_destroy(prof_callback_thread *thread);

#endif

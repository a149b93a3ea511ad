/* For a source that carries something from a thread to the threads that it creates. */
#ifndef PROF_SOURCES_THREADS_HOOKS_H
#define PROF_SOURCES_THREADS_HOOKS_H

#include <stdint.h>

/* They run on the host's threads, for each pthread_create() that is wrapped or preloaded, with no
 * lock held. Any may be NULL. */
struct prof_thread_hooks {
    uint64_t (*creating)(void);      /* in the parent, before the call */
    void (*started)(uint64_t value); /* in the child, before its routine, with what that gave */
};

/* One set at a time, which must stay valid for ever; NULL removes it, as does a fork. A thread
 * keeps the set that it was created under. */
void prof_threads_set_hooks(const struct prof_thread_hooks *hooks);

#endif

/* A few threads that write many parts in turn. The recorder of `prof run` has a part for each
 * process, and a thread for each would use up the limit on processes that it shares with them. */
#ifndef PROF_SESSION_SINKS_STORE_POOL_H
#define PROF_SESSION_SINKS_STORE_POOL_H

#include <stdint.h>

struct prof_store_job {
    void (*run)(void *argument);
    void *argument;
    struct prof_store_job *next;
};

/* The threads end with the process. Fails with a message. */
int prof_store_pool_start(unsigned threads);

/* Has a job run once, after those before it. It must not be waiting already. */
void prof_store_pool_post(struct prof_store_job *job);

/* Grows with each job that has been done. */
uint64_t prof_store_pool_progress(void);

#endif

/* The threads that drain rings. There is one at first, and more only while rings fill faster than
 * they are served. Unless noted, call under the engine's lock. */
#ifndef PROF_SESSION_ENGINE_WORKERS_H
#define PROF_SESSION_ENGINE_WORKERS_H

#include "session/engine/engine.h"

/* Queues the feed for a pass. */
void prof_workers_request(struct prof_feed *feed);

/* Wakes an idle worker, if there is one. */
void prof_workers_wake(void);

/* Takes a feed that is about to be freed off the queue. */
void prof_workers_withdraw(struct prof_feed *feed);

/* Lets the workers run wherever the calling thread may. OpenMP binds the thread that creates a
 * session to one core, and the workers would otherwise all share that one. */
void prof_workers_share_affinity(void);

/* Without the lock. */
int prof_workers_start(void);
void prof_workers_stop(void);

/* In the child of a fork. */
void prof_workers_forget(void);

/* For struct prof_consumer. */
bool prof_workers_notice(struct prof_thread *thread, bool may_wait);

#endif

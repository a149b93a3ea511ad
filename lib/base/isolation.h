/* A descriptor table of prof's own, which the host can neither collide with, close nor see.
 *
 * A thread that has this table is *isolated*. The thread prof-files creates the table, starts the
 * other isolated threads, and does the file work of threads that are not. Isolated threads run no
 * code of the host's, so prof-log, which has the host's table, gives their warnings.
 *
 * Where the kernel refuses a second table, all of this works the same on the host's.
 */
#ifndef PROF_BASE_ISOLATION_H
#define PROF_BASE_ISOLATION_H

#include "base/requests.h"

/* The two threads run between these calls, which nest. The first fails with a message. */
int prof_isolation_retain(void);
void prof_isolation_release(void);
bool prof_isolation_is_retained(void);

/* For a process that is prof's own, and so has no host: from now on, no second table is made. */
void prof_isolation_disable(void);

/* In the child of a fork, which has only the host's table. */
void prof_isolation_forget(void);

/* Runs the function on an isolated thread, and waits for it. Unless isolation is retained, that is
 * the caller. It must not take the engine's lock, whose holders come here too. */
void prof_run_isolated(void (*run)(void *), void *argument);

/* The same for a function that fails with a message. */
int prof_try_isolated(int (*run)(void *), void *argument);

/* As prof_spawn(). */
int prof_spawn_isolated(pthread_t *thread, const char *name, void (*run)(void *), void *argument);

/* Runs the function on a thread that has the host's table, and waits for it. It is not run for an
 * isolated thread that was left behind when isolation ended. */
void prof_run_unisolated(void (*run)(void *), void *argument);

/* For long file work, with or without a session: runs the function on a new thread with a table of
 * its own, which ends with it, and waits. If no thread can be started, the caller runs it. */
void prof_run_apart(void (*run)(void *), void *argument);

/* The queues of the two threads, for requests that are not waited for without end. */
struct prof_request_queue *prof_isolated_queue(void);
struct prof_request_queue *prof_unisolated_queue(void);

#endif

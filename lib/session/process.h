/* The recorder through fork, exit and dlclose. */
#ifndef PROF_SESSION_PROCESS_H
#define PROF_SESSION_PROCESS_H

#include "capture/consumer.h"

#include <prof/session.h>

#include <stdbool.h>

/* How recording threads reach this layer. */
extern const struct prof_consumer prof_session_consumer;

/* Call before the recorder gets any state, and without a lock: it may take the loader's. */
void prof_process_prepare(void);

/* False before that, and in a child that was made without the fork handlers. */
bool prof_process_owns_recorder(void);

/* Has sessions stopped and tools ended at exit. */
void prof_process_watch_exit(void);

/* Exit handlers run newest first. Call this after user code that may have made static objects, so
 * that those are still alive for the last callbacks. */
void prof_process_renew_exit_watch(void);

/* Starts or stops a session in the way that exit stops them, and so from any context, such as a
 * signal handler. False if it was not done, as in the child of a vfork. It keeps errno. */
bool prof_process_change_session(int (*change)(prof_session *), prof_session *session);

/* In the child of a fork. */
void prof_process_forget_exit(void);

#endif

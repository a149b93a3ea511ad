/* Keeps the workers, the timer thread and isolation alive for as long as anything needs them.
 * Call without the engine's lock. */
#ifndef PROF_SESSION_ENGINE_BACKGROUND_H
#define PROF_SESSION_ENGINE_BACKGROUND_H

#include "base/requests.h"

/* Fails with a message. */
int prof_background_retain(void);
void prof_background_release(void);

/* After a session has started. */
void prof_background_reschedule(void);

/* Has the timer thread run it. False if there is none. A signal handler may call this. */
bool prof_background_post(struct prof_request *request);

/* For fork. */
void prof_background_lock(void);
void prof_background_unlock(bool in_child);

#endif

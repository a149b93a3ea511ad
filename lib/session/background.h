/* Keeps the workers, the timer thread and isolation alive for as long as anything needs them.
 * Call without the engine's lock. */
#ifndef PROF_SESSION_BACKGROUND_H
#define PROF_SESSION_BACKGROUND_H

#include <stdbool.h>

/* Fails with a message. */
int prof_background_retain(void);
void prof_background_release(void);

/* After a session has started. */
void prof_background_reschedule(void);

/* For fork. */
void prof_background_lock(void);
void prof_background_unlock(bool in_child);

#endif

/* Starting, flushing and stopping a session: opening, ordering and closing its subscriptions.
 * Call under the engine's lock. Only prof_lifecycle_drain() waits. */
#ifndef PROF_SESSION_ENGINE_LIFECYCLE_H
#define PROF_SESSION_ENGINE_LIFECYCLE_H

#include "session/engine/engine.h"

/* `ring_generation` is that of a crash-safe session, else 0. Fails with a message. */
int prof_lifecycle_start(struct prof_session_state *session, uint32_t ring_generation);

/* A started session takes nothing more from now on. Workers finish the stop. */
void prof_lifecycle_begin_stop(struct prof_session_state *session);

/* The first half of that: the host's threads are cut off, and the sources' threads not yet. */
void prof_lifecycle_cut_off(struct prof_session_state *session);

/* Waits until all that has been recorded has been passed to the sinks. Fails with a message if the
 * workers stand still, which they do only inside a logger that does not return. */
int prof_lifecycle_drain(struct prof_session_state *session);

/* The periodic work of a started session. */
void prof_lifecycle_tick(struct prof_session_state *session);

void prof_lifecycle_publish(struct prof_session_state *session);
void prof_lifecycle_subscription_closed(struct prof_session_state *session);

/* For struct prof_consumer. It takes the lock itself. */
void prof_lifecycle_interrupt_all(void);

#endif

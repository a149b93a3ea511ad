/* One worker's pass over one feed. */
#ifndef PROF_SESSION_ENGINE_DRAIN_H
#define PROF_SESSION_ENGINE_DRAIN_H

#include "session/engine/engine.h"

/* Called with the engine's lock, which it lets go of meanwhile. Takes the ring's present contents
 * to the subscriptions, and carries out their orders. prof_backpressure_apply() must follow. */
void prof_drain(struct prof_feed *feed);

#endif

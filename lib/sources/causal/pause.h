/* Holding the calling thread for a precise time. It is no cancellation point. */
#ifndef PROF_SOURCES_CAUSAL_PAUSE_H
#define PROF_SOURCES_CAUSAL_PAUSE_H

#include "base/sync.h"

/* May end early, and does once `interruption` is woken after `ticket` was taken. Changes errno. */
void prof_causal_pause(uint64_t ns, struct prof_event *interruption, uint32_t ticket);

#endif

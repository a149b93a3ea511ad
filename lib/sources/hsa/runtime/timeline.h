/* From the runtime's system clock, in which it gives the devices' times, to prof's timeline. */
#ifndef PROF_SOURCES_HSA_RUNTIME_TIMELINE_H
#define PROF_SOURCES_HSA_RUNTIME_TIMELINE_H

#include <stdint.h>

/* When the runtime starts, and now and then while tracing: its clock runs on during a suspend. */
void prof_hsa_timeline_sync(void);

uint64_t prof_hsa_timeline_ns(uint64_t system_tick);

#endif

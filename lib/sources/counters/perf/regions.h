/* Adds to each region, as arguments, how much its thread's perf counters grew inside it. */
#ifndef PROF_SOURCES_COUNTERS_PERF_REGIONS_H
#define PROF_SOURCES_COUNTERS_PERF_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

/* `events` has a bit for each index in prof_perf_events. Regions get those that any session has
 * added; one that is open while that set changes gets none. */
bool prof_region_counters_add(uint32_t events);
void prof_region_counters_remove(uint32_t events);

void prof_region_counters_forget(void);

#endif

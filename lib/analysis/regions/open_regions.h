/* Which regions the threads of one part are inside, or were when they were last seen. */
#ifndef PROF_ANALYSIS_REGIONS_OPEN_REGIONS_H
#define PROF_ANALYSIS_REGIONS_OPEN_REGIONS_H

#include "analysis/run/scan.h"

/** Fills an empty list with prof_region, by thread and the outermost first. They have no arguments,
 *  their names are the catalog's, and each ends when it was last known to be open. Adds what it
 *  learns of damage to `health`. 0 or -ENOMEM; free the list either way. */
int prof_open_regions_read(struct prof_scan *scan, struct prof_list *regions,
                           struct prof_health *health);

/** How many regions, from this one on, belong to its thread. */
uint32_t prof_open_regions_height(const struct prof_list *regions, uint32_t first);

#endif

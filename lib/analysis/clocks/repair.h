/* Moves clocks later, as little and as gently as will do, until nothing arrives before it was
 * sent. */
#ifndef PROF_ANALYSIS_CLOCKS_REPAIR_H
#define PROF_ANALYSIS_CLOCKS_REPAIR_H

#include "analysis/clocks/exchanges.h"

/** Measured clocks stay. What cannot be put right, as it contradicts other messages, is left. A
 *  clock's error grows by what its correction varies. 0 or -ENOMEM. */
int prof_clocks_repair(struct prof_timeline *timeline, struct prof_exchanges *exchanges);

#endif

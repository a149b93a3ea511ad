/* Estimates each clock's offset and drift from its messages with the clocks placed before it. */
#ifndef PROF_ANALYSIS_CLOCKS_FIT_H
#define PROF_ANALYSIS_CLOCKS_FIT_H

#include "analysis/clocks/exchanges.h"

/** `order` has every clock once. Those that are given, or have no message with an earlier one, stay
 *  as they are. A few messages may be left arriving a little early. 0 or -ENOMEM. */
int prof_clocks_fit(struct prof_timeline *timeline, const uint32_t *order,
                    struct prof_exchanges *exchanges);

#endif

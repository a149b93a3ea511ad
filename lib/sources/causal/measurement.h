/* One experiment's measurement, from repeated looks at the progress points. It reads no clock.
 *
 * Each point is measured from one visit to another, so that only whole units of work count.
 */
#ifndef PROF_SOURCES_CAUSAL_MEASUREMENT_H
#define PROF_SOURCES_CAUSAL_MEASUREMENT_H

#include "sources/causal/progress.h"

#include <prof/causal.h>

struct prof_measurement {
    uint64_t duration_ns;
    uint64_t warm_ns;     /* visits before this still show the previous experiment */
    uint64_t deadline_ns; /* for a program that has stopped making progress */
    struct prof_progress_point first[PROF_CAUSAL_MAX_POINTS];
    struct prof_progress_points last;
};

void prof_measurement_begin(struct prof_measurement *measurement, uint64_t now_ns,
                            uint64_t duration_ns);

/* Call it after each update of `last`. True once it has seen enough, or has waited too long. */
bool prof_measurement_look(struct prof_measurement *measurement, uint64_t now_ns);

/* Fills in the times, the visits and the point. False if that point has no result. */
bool prof_measurement_result(const struct prof_measurement *measurement, size_t point,
                             prof_causal_experiment *experiment);

#endif

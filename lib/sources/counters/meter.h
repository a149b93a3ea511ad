/* From a provider's raw readings to the values that are recorded. */
#ifndef PROF_SOURCES_COUNTERS_METER_H
#define PROF_SOURCES_COUNTERS_METER_H

#include <prof/counters.h>

#include <stdbool.h>

/* Starts as all zero. */
struct prof_meter {
    prof_counter_reading previous;
    double growth; /* unscaled */
};

/* False for a reading that is absent, a sentinel or not finite. */
bool prof_meter_take(struct prof_meter *meter, const prof_counter_spec *spec,
                     prof_counter_reading reading, double *value);

/* Whatever happens until the next reading does not count. */
static inline void prof_meter_pause(struct prof_meter *meter)
{
    meter->previous.type = 0;
}

#endif

#include "sources/counters/meter.h"

#include <math.h>

static uint64_t mask_of(const prof_counter_spec *spec)
{
    return spec->bits ? UINT64_MAX >> (64 - spec->bits) : UINT64_MAX;
}

static double number_of(const prof_counter_reading *reading)
{
    switch (reading->type) {
    case PROF_ARG_UINT:
        return (double)reading->value.u;
    case PROF_ARG_INT:
        return (double)reading->value.i;
    case PROF_ARG_DOUBLE:
        return reading->value.d;
    default:
        return NAN;
    }
}

static double growth_between(const prof_counter_spec *spec, const prof_counter_reading *before,
                             const prof_counter_reading *after)
{
    /* In integers, since a double cannot tell large neighbours apart. */
    bool are_unsigned = before->type == PROF_ARG_UINT && after->type == PROF_ARG_UINT;
    if (are_unsigned && (spec->bits || after->value.u >= before->value.u))
        return (double)((after->value.u - before->value.u) & mask_of(spec));
    double now = number_of(after);
    if (now >= number_of(before))
        return now - number_of(before);
    /* It was reset, and has counted this much since. */
    return now > 0 ? now : 0;
}

bool prof_meter_take(struct prof_meter *meter, const prof_counter_spec *spec,
                     prof_counter_reading reading, double *value)
{
    if (reading.type == PROF_ARG_UINT) {
        reading.value.u &= mask_of(spec);
        if (spec->flags & PROF_COUNTER_ALL_ONES_UNSUPPORTED && reading.value.u == mask_of(spec))
            return false;
    }
    double number = number_of(&reading);
    if (!isfinite(number))
        return false;
    if (spec->flags & PROF_COUNTER_CUMULATIVE) {
        if (meter->previous.type)
            meter->growth += growth_between(spec, &meter->previous, &reading);
        meter->previous = reading;
        number = meter->growth;
    }
    *value = number * spec->scale;
    return true;
}

#include "sources/causal/measurement.h"

#include "base/arithmetic.h"

#define FEWEST_VISITS 5
#define WARM_UP_DIVISOR 10
#define LONGEST_IN_DURATIONS 100

void prof_measurement_begin(struct prof_measurement *measurement, uint64_t now_ns,
                            uint64_t duration_ns)
{
    *measurement = (struct prof_measurement){
        .duration_ns = duration_ns,
        .warm_ns = now_ns + duration_ns / WARM_UP_DIVISOR,
        .deadline_ns = now_ns + duration_ns * LONGEST_IN_DURATIONS,
    };
}

bool prof_measurement_look(struct prof_measurement *measurement, uint64_t now_ns)
{
    bool has_enough = false;
    for (size_t i = 0; i < measurement->last.count; i++) {
        struct prof_progress_point *first = &measurement->first[i];
        const struct prof_progress_point *last = &measurement->last.points[i];
        if (!first->visits && last->latest.time_ns >= measurement->warm_ns)
            *first = *last;
        if (first->visits && last->visits - first->visits >= FEWEST_VISITS &&
            last->latest.time_ns - first->latest.time_ns >= measurement->duration_ns)
            has_enough = true;
    }
    return has_enough || now_ns >= measurement->deadline_ns;
}

bool prof_measurement_result(const struct prof_measurement *measurement, size_t point,
                             prof_causal_experiment *experiment)
{
    const struct prof_progress_point *first = &measurement->first[point];
    const struct prof_progress_point *last = &measurement->last.points[point];
    if (!first->visits || last->latest.time_ns <= first->latest.time_ns)
        return false;
    experiment->start_ns = first->latest.time_ns;
    experiment->end_ns = last->latest.time_ns;
    experiment->progress_point = last->name;
    experiment->visits = last->visits - first->visits;
    /* The two visits may be those of different threads, and one of them a little behind. */
    experiment->delay_ns = prof_floored_difference(last->latest.delay_ns, first->latest.delay_ns);
    return true;
}

/* A stretch of time: the span of an event, or a window that selects events. */
#ifndef PROF_MODEL_PERIOD_H
#define PROF_MODEL_PERIOD_H

#include "base/arithmetic.h"

#include <stdbool.h>

struct prof_period {
    uint64_t start_ns;
    uint64_t end_ns;
};

/** All of time as a window. Its start and end swapped, it is the span of no event. */
#define PROF_PERIOD_ALL ((struct prof_period){0, UINT64_MAX})
#define PROF_PERIOD_NONE ((struct prof_period){UINT64_MAX, 0})

/** Both include their ends. */
static inline bool prof_period_overlaps(struct prof_period span, struct prof_period other)
{
    return span.start_ns <= other.end_ns && span.end_ns >= other.start_ns;
}

static inline void prof_period_cover(struct prof_period *span, struct prof_period other)
{
    span->start_ns = prof_lesser(span->start_ns, other.start_ns);
    span->end_ns = prof_greater(span->end_ns, other.end_ns);
}

/** Cuts an event's span to a window, whose end lies outside it. False if it is not in the window.
 *  Afterwards the span does not end before it starts. */
static inline bool prof_period_cut(struct prof_period *span, struct prof_period window)
{
    if (span->start_ns < window.start_ns) {
        if (span->end_ns <= window.start_ns)
            return false;
        span->start_ns = window.start_ns;
    }
    span->end_ns = prof_greater(span->start_ns, prof_lesser(span->end_ns, window.end_ns));
    return span->start_ns < window.end_ns || window.end_ns == UINT64_MAX;
}

#endif

/* When to read: on a fixed grid of absolute times, so that lateness never adds up. */
#ifndef PROF_SOURCES_COUNTERS_SCHEDULE_H
#define PROF_SOURCES_COUNTERS_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* The interval and the duration may be PROF_FOREVER. */
struct prof_timing {
    uint64_t delay_ns;
    uint64_t interval_ns;
    uint64_t duration_ns;
};

struct prof_schedule {
    uint64_t first_ns;
    uint64_t interval_ns;
    uint64_t end_ns;
    uint64_t next_tick; /* counted from 0 */
    bool is_over;
};

struct prof_schedule prof_schedule_begin(struct prof_timing timing, uint64_t now_ns);

/* The next tick, or the end if that is sooner. PROF_FOREVER once it is over. */
uint64_t prof_schedule_deadline(const struct prof_schedule *schedule);

/* For a reading at `now_ns`, which is not before the first tick. It stands for the latest tick;
 * returns how many earlier ones were missed. Those are not made up for. */
uint64_t prof_schedule_advance(struct prof_schedule *schedule, uint64_t now_ns);

#endif

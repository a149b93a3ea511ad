#include "sources/counters/schedule.h"

#include "base/sync.h"

static uint64_t later_by(uint64_t time_ns, uint64_t count, uint64_t step_ns)
{
    uint64_t result;
    if (__builtin_mul_overflow(count, step_ns, &result) ||
        __builtin_add_overflow(time_ns, result, &result))
        return PROF_FOREVER;
    return result;
}

struct prof_schedule prof_schedule_begin(struct prof_timing timing, uint64_t now_ns)
{
    uint64_t first_ns = later_by(now_ns, 1, timing.delay_ns);
    return (struct prof_schedule){.first_ns = first_ns,
                                  .interval_ns = timing.interval_ns,
                                  .end_ns = later_by(first_ns, 1, timing.duration_ns)};
}

uint64_t prof_schedule_deadline(const struct prof_schedule *schedule)
{
    if (schedule->is_over)
        return PROF_FOREVER;
    uint64_t tick_ns = later_by(schedule->first_ns, schedule->next_tick, schedule->interval_ns);
    return tick_ns < schedule->end_ns ? tick_ns : schedule->end_ns;
}

uint64_t prof_schedule_advance(struct prof_schedule *schedule, uint64_t now_ns)
{
    schedule->is_over = now_ns >= schedule->end_ns;
    uint64_t until_ns = schedule->is_over ? schedule->end_ns : now_ns;
    uint64_t latest = (until_ns - schedule->first_ns) / schedule->interval_ns;
    if (latest < schedule->next_tick)
        return 0;
    uint64_t missed = latest - schedule->next_tick;
    schedule->next_tick = latest + 1;
    return missed;
}

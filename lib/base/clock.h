/* The cheap counter that events are stamped with, and its mapping to CLOCK_MONOTONIC.
 *
 * The mapping is one rising, piecewise linear function for the whole process. It is extended as
 * time passes and never revised, so the order of two stamps survives, whoever converts them.
 */
#ifndef PROF_BASE_CLOCK_H
#define PROF_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define PROF_CLOCK_SCALE_BITS 48

/* One piece of the mapping: `span` ticks from (ticks, ns), at `scale` nanoseconds a tick. */
struct prof_clock_line {
    uint64_t ticks;
    uint64_t ns;
    uint64_t scale;
    uint64_t span;
};

static inline uint64_t prof_ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline struct timespec prof_timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* In nanoseconds; 0 if there is no such clock. */
uint64_t prof_read_clock(clockid_t clock);
uint64_t prof_local_now(void);
uint64_t prof_unix_now(void);

/* Chooses the counter the first time, and anchors the mapping to the present. */
void prof_clock_sync(void);

/* Before the first prof_clock_sync(): takes the choice of the process that converts our ticks. */
void prof_clock_follow_choice(bool counter_is_used);

/* These need an earlier prof_clock_sync(). Without a trusted counter, ticks are nanoseconds. */
bool prof_clock_uses_counter(void);
uint64_t prof_clock_ticks(void);
const char *prof_clock_name(void);
struct prof_clock_line prof_clock_line_at(uint64_t ticks);

/* The best single line through the present, for converting after this process has died. */
struct prof_clock_line prof_clock_snapshot(void);

static inline uint64_t prof_clock_scale(uint64_t ticks, uint64_t scale)
{
    return (uint64_t)(__extension__((unsigned __int128)ticks * scale) >> PROF_CLOCK_SCALE_BITS);
}

static inline bool prof_clock_covers(const struct prof_clock_line *line, uint64_t ticks)
{
    return ticks - line->ticks < line->span;
}

/* Follows the line also beyond its span; before its start, gives the start. */
static inline uint64_t prof_clock_convert(const struct prof_clock_line *line, uint64_t ticks)
{
    return line->ns +
           (ticks < line->ticks ? 0 : prof_clock_scale(ticks - line->ticks, line->scale));
}

/* For fork. */
void prof_clock_lock(void);
void prof_clock_unlock(void);

#endif

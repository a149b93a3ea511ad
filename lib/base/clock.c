#include "base/clock.h"

#include "base/error.h"
#include "base/file.h"
#include "base/sync.h"
#include "base/text.h"

#include <prof/inline.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum {
    KNOT_CAPACITY = 2048
};

/* Each extension reaches this far ahead at most, which bounds the error from a change of rate. */
#define LONGEST_HORIZON (10 * PROF_MILLISECOND)
/* Over less than this, the jitter of reading two clocks would dominate the rate. */
#define SHORTEST_BASELINE (PROF_MILLISECOND / 10)
#define SNAPSHOT_REACH (600 * PROF_SECOND)

struct knot {
    uint64_t ticks;
    uint64_t ns;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t choice_once = PTHREAD_ONCE_INIT;
static bool uses_counter;
static bool is_chosen_elsewhere;
static struct knot knots[KNOT_CAPACITY];
static size_t knot_count;
static uint64_t recent_scale;

static const struct prof_clock_line identity = {0, 0, UINT64_C(1) << PROF_CLOCK_SCALE_BITS,
                                                UINT64_MAX};

uint64_t prof_read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return prof_ns_of(now);
}

uint64_t prof_local_now(void)
{
    return prof_read_clock(CLOCK_MONOTONIC);
}

uint64_t prof_unix_now(void)
{
    return prof_read_clock(CLOCK_REALTIME);
}

static bool counter_is_trusted(void)
{
#if defined(__x86_64__)
    /* The kernel watches the TSC, and takes it off this list if CPUs disagree. */
    char sources[256];
    if (prof_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                       sources, sizeof sources) > 0)
        return strstr(sources, "tsc ") != NULL;
    unsigned eax;
    unsigned ebx;
    unsigned ecx;
    unsigned edx;
    const unsigned invariant_tsc = 1U << 8;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc);
#else
    return true;
#endif
}

void prof_clock_follow_choice(bool counter_is_used)
{
    uses_counter = counter_is_used;
    is_chosen_elsewhere = true;
}

static void choose_counter(void)
{
    if (is_chosen_elsewhere)
        return;
    static const char *const choices[] = {"auto", "cycles", "monotonic", NULL};
    const char *setting = getenv("PROF_CLOCK");
    int choice = setting && *setting ? prof_parse_choice(setting, choices) : 0;
    if (choice < 0)
        prof_warn("PROF_CLOCK is \"%s\", not auto, cycles or monotonic; using auto", setting);
    uses_counter = choice == 1 || (choice != 2 && counter_is_trusted());
#ifndef PROF_INLINE_HAS_TICKS
    uses_counter = false;
#endif
}

bool prof_clock_uses_counter(void)
{
    return uses_counter;
}

uint64_t prof_clock_ticks(void)
{
#ifdef PROF_INLINE_HAS_TICKS
    if (uses_counter)
        return prof_inline_ticks();
#endif
    return prof_local_now();
}

const char *prof_clock_name(void)
{
    return uses_counter ? "CLOCK_MONOTONIC from the cycle counter"
                        : "CLOCK_MONOTONIC from clock_gettime";
}

/* The tightest of a few tries, since any one may be interrupted. */
static struct knot read_both_clocks(void)
{
    struct knot best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 5; i++) {
        uint64_t before = prof_clock_ticks();
        uint64_t ns = prof_local_now();
        uint64_t width = prof_clock_ticks() - before;
        if (width <= best_width) {
            best_width = width;
            best = (struct knot){before + width / 2, ns};
        }
    }
    return best;
}

static uint64_t ratio(uint64_t numerator, uint64_t denominator)
{
    if (!denominator)
        return identity.scale;
    return (uint64_t)(__extension__((unsigned __int128)numerator << PROF_CLOCK_SCALE_BITS) /
                      denominator);
}

static uint64_t scale_between(struct knot from, struct knot to)
{
    return ratio(to.ns - from.ns, to.ticks - from.ticks);
}

static void add_knot(struct knot knot)
{
    const struct knot *last = &knots[knot_count - 1];
    if (knot.ticks <= last->ticks || knot.ns <= last->ns)
        return;
    if (knot_count == KNOT_CAPACITY) {
        /* Drops knots from the older half, which only the starts of long ranges still need. */
        size_t kept = 0;
        for (size_t i = 0; i < KNOT_CAPACITY; i++)
            if (i % 2 == 0 || i >= KNOT_CAPACITY / 2)
                knots[kept++] = knots[i];
        knot_count = kept;
    }
    knots[knot_count++] = knot;
}

/* Extends the mapping a little past the present, and returns the present. */
static struct knot extend(void)
{
    struct knot now = read_both_clocks();
    if (!knot_count)
        knots[knot_count++] = now;
    while (now.ns - knots[0].ns < SHORTEST_BASELINE)
        now = read_both_clocks();
    if (now.ticks < knots[knot_count - 1].ticks)
        return now;

    size_t base = knot_count - 1;
    while (base > 0 && knots[base].ns + PROF_SECOND > now.ns)
        base--;
    recent_scale = scale_between(knots[base], now);
    uint64_t horizon = (now.ns - knots[base].ns) / 4;
    if (horizon > LONGEST_HORIZON)
        horizon = LONGEST_HORIZON;
    /* A knot right behind the last one would turn their jitter into a wrong rate. */
    if (now.ns > knots[knot_count - 1].ns + horizon / 4)
        add_knot(now);
    add_knot((struct knot){now.ticks + ratio(horizon, recent_scale), now.ns + horizon});
    return now;
}

void prof_clock_sync(void)
{
    pthread_once(&choice_once, choose_counter);
    if (!uses_counter)
        return;
    prof_lock(&mutex);
    extend();
    prof_unlock(&mutex);
}

struct prof_clock_line prof_clock_line_at(uint64_t ticks)
{
    if (!uses_counter)
        return identity;
    prof_lock(&mutex);
    if (ticks >= knots[knot_count - 1].ticks)
        extend();
    size_t low = 0;
    size_t high = knot_count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (knots[middle].ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    struct prof_clock_line line = {knots[low].ticks, knots[low].ns,
                                   scale_between(knots[low], knots[high]),
                                   knots[high].ticks - knots[low].ticks};
    prof_unlock(&mutex);
    return line;
}

struct prof_clock_line prof_clock_snapshot(void)
{
    if (!uses_counter)
        return identity;
    prof_lock(&mutex);
    struct knot now = extend();
    uint64_t scale = recent_scale;
    uint64_t lifetime = now.ticks > knots[0].ticks ? now.ticks - knots[0].ticks : 0;
    prof_unlock(&mutex);

    /* Lines only go forwards, so start this one before whatever may still be in a ring. */
    uint64_t reach = ratio(SNAPSHOT_REACH, scale);
    if (reach > lifetime)
        reach = lifetime;
    return (struct prof_clock_line){now.ticks - reach, now.ns - prof_clock_scale(reach, scale),
                                    scale, UINT64_MAX};
}

void prof_clock_lock(void)
{
    prof_lock(&mutex);
}

void prof_clock_unlock(void)
{
    prof_unlock(&mutex);
}

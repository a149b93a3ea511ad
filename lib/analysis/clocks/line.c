#include "analysis/clocks/line.h"

#include <math.h>
#include <stdlib.h>

/* What reading a clock and returning from a call vary by. */
#define LEAST_NOISE_NS 200.0
/* Assumed where there are too few clues to tell. */
#define UNKNOWN_NOISE_NS 1e6
/* A call that takes longer than this has waited. */
#define WAITING_NS 5000.0

enum {
    SAMPLES = 48,
    BISECTIONS = 40
};

struct clues {
    const struct prof_clue *all;
    uint32_t count;
};

/* Of the clues of one kind. */
struct trend {
    uint32_t count;
    double span_ns;
    double drift;
    double noise_ns;
};

static double sign_of(int kind)
{
    return kind == PROF_CLUE_AT_MOST ? -1 : 1;
}

/* Where a line of this drift through the clue would start. */
static double start_of(struct clues clues, const struct prof_clue *clue, double drift)
{
    return clue->offset_ns - drift * (clue->time_ns - clues.all->time_ns);
}

/* The tightest bounds on the start of a line. A clue is NULL where its side has none. */
struct corridor {
    const struct prof_clue *clues[2];
    double ns[2];
};

static struct corridor corridor_of(struct clues clues, double drift)
{
    struct corridor corridor = {.ns = {-INFINITY, INFINITY}};
    for (const struct prof_clue *clue = clues.all; clue < clues.all + clues.count; clue++) {
        const double ns = start_of(clues, clue, drift);
        if (clue->kind != PROF_CLUE_ABOUT &&
            sign_of(clue->kind) * (ns - corridor.ns[clue->kind]) > 0) {
            corridor.ns[clue->kind] = ns;
            corridor.clues[clue->kind] = clue;
        }
    }
    return corridor;
}

static double gap_of(struct corridor corridor)
{
    return corridor.ns[PROF_CLUE_AT_MOST] - corridor.ns[PROF_CLUE_AT_LEAST];
}

static int compare_reals(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Fills `starts` with start_of() for an even sample of a kind's clues, rising. Returns how many. */
static uint32_t sample_starts(struct clues clues, int kind, uint32_t kind_count, double drift,
                              double starts[SAMPLES])
{
    const uint32_t step = kind_count / SAMPLES + 1;
    uint32_t taken = 0;
    for (uint32_t i = 0, seen = 0; i < clues.count && taken < SAMPLES; i++) {
        if (clues.all[i].kind == kind && seen++ % step == 0)
            starts[taken++] = sign_of(kind) * start_of(clues, &clues.all[i], drift);
    }
    qsort(starts, taken, sizeof *starts, compare_reals);
    return taken;
}

static bool bulges(const struct prof_clue *a, const struct prof_clue *b, const struct prof_clue *c)
{
    return sign_of(b->kind) * ((b->offset_ns - a->offset_ns) * (c->time_ns - a->time_ns) -
                               (c->offset_ns - a->offset_ns) * (b->time_ns - a->time_ns)) >
           0;
}

/* The fastest messages lie along the convex hull. Its edge across the middle is the line that is
 * closest to all the clues without crossing one. */
static struct trend trend_of_bounds(struct clues clues, int kind, uint32_t *hull)
{
    const struct prof_clue *all = clues.all;
    struct trend trend = {.noise_ns = UNKNOWN_NOISE_NS};
    uint32_t size = 0;
    for (uint32_t i = 0; i < clues.count; i++) {
        if (all[i].kind != kind)
            continue;
        trend.count++;
        while (size > 1 && !bulges(&all[hull[size - 2]], &all[hull[size - 1]], &all[i]))
            size--;
        hull[size++] = i;
    }
    trend.span_ns = size ? all[hull[size - 1]].time_ns - all[hull[0]].time_ns : 0;
    if (trend.span_ns <= 0)
        return trend;
    uint32_t after = 1;
    while (all[hull[after]].time_ns < all[hull[0]].time_ns + trend.span_ns / 2)
        after++;
    const struct prof_clue *a = &all[hull[after - 1]];
    const struct prof_clue *b = &all[hull[after]];
    trend.drift = (b->offset_ns - a->offset_ns) / (b->time_ns - a->time_ns);

    /* Two clues lie on the line whatever the noise, so they do not count. */
    double starts[SAMPLES];
    const uint32_t taken = sample_starts(clues, kind, trend.count, trend.drift, starts);
    if (taken > 3)
        trend.noise_ns =
            sign_of(kind) * start_of(clues, a, trend.drift) - starts[taken - 3 - (taken - 3) / 4];
    return trend;
}

/* By medians, since a rank that loses its CPU leaves a collective far too late. */
static struct trend trend_of_guesses(struct clues clues, uint32_t *indices)
{
    struct trend trend = {.noise_ns = UNKNOWN_NOISE_NS};
    for (uint32_t i = 0; i < clues.count; i++) {
        if (clues.all[i].kind == PROF_CLUE_ABOUT)
            indices[trend.count++] = i;
    }
    double values[SAMPLES];
    uint32_t taken = 0;
    const uint32_t half = trend.count / 2;
    for (uint32_t i = 0; i < half; i += half / SAMPLES + 1) {
        const struct prof_clue *a = &clues.all[indices[i]];
        const struct prof_clue *b = &clues.all[indices[trend.count - half + i]];
        if (b->time_ns > a->time_ns)
            values[taken++] = (b->offset_ns - a->offset_ns) / (b->time_ns - a->time_ns);
    }
    if (!taken)
        return trend;
    qsort(values, taken, sizeof *values, compare_reals);
    trend.drift = values[taken / 2];
    trend.span_ns = clues.all[indices[trend.count - 1]].time_ns - clues.all[indices[0]].time_ns;
    taken = sample_starts(clues, PROF_CLUE_ABOUT, trend.count, trend.drift, values);
    trend.noise_ns = taken > 3 ? values[taken * 3 / 4] - values[taken / 4] : WAITING_NS;
    return trend;
}

/* The trend that says most about the drift. Without any, the drift is taken to be 0. */
static struct trend best_of(const struct trend trends[PROF_CLUE_KINDS])
{
    struct trend best = {.noise_ns = UNKNOWN_NOISE_NS};
    for (int kind = 0; kind < PROF_CLUE_KINDS; kind++) {
        const struct trend *trend = &trends[kind];
        if (fabs(trend->drift) <= PROF_MOST_DRIFT &&
            (trend->noise_ns + LEAST_NOISE_NS) * best.span_ns <
                (best.noise_ns + LEAST_NOISE_NS) * trend->span_ns)
            best = *trend;
    }
    return best;
}

static bool widens_with_drift(struct corridor corridor)
{
    const struct prof_clue *lower = corridor.clues[PROF_CLUE_AT_LEAST];
    const struct prof_clue *upper = corridor.clues[PROF_CLUE_AT_MOST];
    return lower && upper && lower->time_ns > upper->time_ns;
}

/* The drift nearest to the given one that satisfies all bounds, or else that comes closest. The
 * gap is a concave function of the drift. */
static double nearest_possible(struct clues clues, double drift)
{
    const struct corridor corridor = corridor_of(clues, drift);
    if (gap_of(corridor) >= 0 || !corridor.clues[0] || !corridor.clues[1])
        return drift;
    const bool rises = widens_with_drift(corridor);
    double beyond = rises ? PROF_MOST_DRIFT : -PROF_MOST_DRIFT;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (drift + beyond) / 2;
        const struct corridor there = corridor_of(clues, middle);
        if (gap_of(there) >= 0 || widens_with_drift(there) != rises)
            beyond = middle;
        else
            drift = middle;
    }
    return beyond;
}

/* The gap is the time that the closest message of each direction spent on its way, or lay unread.
 * One that its receiver waited for did not lie unread, so the other direction gets more of it. */
static void place_between(struct prof_line *line, struct corridor corridor)
{
    const double gap_ns = fmax(line->gap_ns, 0);
    const double received_ns = fmin(corridor.clues[PROF_CLUE_AT_LEAST]->waited_ns, gap_ns) + 1;
    const double sent_ns = fmin(corridor.clues[PROF_CLUE_AT_MOST]->waited_ns, gap_ns) + 1;
    const double share = sent_ns / (sent_ns + received_ns);
    line->offset_ns = corridor.ns[PROF_CLUE_AT_LEAST] + share * line->gap_ns;
    line->noise_ns += fmin(share, 1 - share) * fabs(line->gap_ns);
}

static void place_by_guesses(struct prof_line *line, struct clues clues, struct corridor corridor,
                             const struct trend *guesses)
{
    double starts[SAMPLES];
    const uint32_t taken =
        sample_starts(clues, PROF_CLUE_ABOUT, guesses->count, line->drift, starts);
    line->offset_ns = fmin(fmax(starts[taken / 2], corridor.ns[PROF_CLUE_AT_LEAST]),
                           corridor.ns[PROF_CLUE_AT_MOST]);
    line->noise_ns = fmax(line->noise_ns, 2 * guesses->noise_ns);
}

struct prof_line prof_line_fit(const struct prof_clue *clues, uint32_t count, uint32_t *scratch)
{
    const struct clues all = {clues, count};
    const struct trend trends[PROF_CLUE_KINDS] = {
        trend_of_bounds(all, PROF_CLUE_AT_LEAST, scratch),
        trend_of_bounds(all, PROF_CLUE_AT_MOST, scratch),
        trend_of_guesses(all, scratch),
    };
    const struct trend best = best_of(trends);
    struct prof_line line = {
        .start_ns = clues[0].time_ns,
        .end_ns = clues[count - 1].time_ns,
        .noise_ns = 2 * best.noise_ns + LEAST_NOISE_NS,
    };
    const bool is_noise = fabs(best.drift) * best.span_ns <= best.noise_ns;
    line.drift = nearest_possible(all, is_noise ? 0 : best.drift);
    const struct corridor corridor = corridor_of(all, line.drift);
    line.gap_ns = gap_of(corridor);

    const struct trend *guesses = &trends[PROF_CLUE_ABOUT];
    const double doubt_ns = 4 * (guesses->count > 3 ? guesses->noise_ns : WAITING_NS);
    if (guesses->count && line.gap_ns > doubt_ns) {
        place_by_guesses(&line, all, corridor, guesses);
        line.has_waited = line.has_blocked = true;
    } else if (corridor.clues[0] && corridor.clues[1]) {
        place_between(&line, corridor);
    } else {
        const int kind =
            corridor.clues[PROF_CLUE_AT_LEAST] ? PROF_CLUE_AT_LEAST : PROF_CLUE_AT_MOST;
        const struct prof_clue *closest = corridor.clues[kind];
        line.offset_ns = corridor.ns[kind];
        line.has_waited = closest && closest->waited_ns >= WAITING_NS;
        line.has_blocked = line.has_waited && closest->blocks;
    }
    return line;
}

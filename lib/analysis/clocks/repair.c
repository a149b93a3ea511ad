/* Each round goes through all exchanges, keeps those with the least slack in memory, and lifts the
 * clocks to satisfy them. The next round finds out whether that has upset any of the others. */
#include "analysis/clocks/lifts.h"
#include "analysis/clocks/refine.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_TIES = 1 << 17,
    MOST_ROUNDS = 32,
    ROUNDS_AT_ONE_SLOPE = 3
};

static const double slopes[] = {0, 1e-6, 3e-5, 1e-3, 3e-2, 0.25};

#define SLOPE_COUNT (sizeof slopes / sizeof *slopes)

struct round {
    const struct prof_timeline *timeline;
    bool has_measured;
    /* Only ties with a slack between these are kept. Those below are held to be mismatched. */
    int64_t floor_ns;
    int64_t ceiling_ns;
    int64_t least_slack_ns;
    struct prof_list ties;
};

static int by_slack(const void *left, const void *right)
{
    const struct prof_tie *a = left;
    const struct prof_tie *b = right;
    if (a->slack_ns != b->slack_ns)
        return a->slack_ns < b->slack_ns ? -1 : 1;
    return memcmp(a, b, sizeof *a);
}

static int add_tie(struct round *round, const struct prof_side *giver,
                   const struct prof_side *taker)
{
    const int64_t slack_ns = prof_slack_of(round->timeline, giver, taker);
    if (slack_ns < round->floor_ns || slack_ns >= round->ceiling_ns)
        return 0;
    const struct prof_tie tie = {
        {giver->clock, taker->clock}, {giver->begin_ns, taker->end_ns}, slack_ns};
    if (!prof_list_push(&round->ties, &tie, sizeof tie))
        return -ENOMEM;
    round->least_slack_ns = slack_ns < round->least_slack_ns ? slack_ns : round->least_slack_ns;
    if (round->ties.count == MOST_TIES) {
        struct prof_tie *ties = round->ties.items;
        qsort(ties, MOST_TIES, sizeof *ties, by_slack);
        round->ties.count /= 2;
        round->ceiling_ns = ties[round->ties.count].slack_ns;
    }
    return 0;
}

/* A measured clock counts from the reference, so beside one the reference stays too. */
static bool may_move(const struct round *round, uint32_t clock)
{
    return !round->has_measured ||
           !prof_clock_is_given(prof_timeline_clock(round->timeline, clock));
}

/* Every taker is tied to the giver that began last. */
static int add_exchange(struct prof_exchange exchange, void *user)
{
    struct round *round = user;
    const struct prof_side *const end = exchange.sides + exchange.count;
    const struct prof_side *last = NULL;
    uint64_t last_ns = 0;
    for (const struct prof_side *side = exchange.sides; side < end; side++) {
        if (!(side->flags & PROF_SIDE_GIVES))
            continue;
        const uint64_t ns = prof_align(
            &prof_timeline_clock(round->timeline, side->clock)->alignment, side->begin_ns);
        if (!last || ns > last_ns) {
            last = side;
            last_ns = ns;
        }
    }
    int err = 0;
    for (const struct prof_side *side = exchange.sides; last && side < end && !err; side++) {
        if (side->flags & PROF_SIDE_TAKES && side->clock != last->clock &&
            may_move(round, side->clock))
            err = add_tie(round, last, side);
    }
    return err;
}

int prof_clocks_repair(struct prof_timeline *timeline, struct prof_exchanges *exchanges)
{
    struct round round = {
        .timeline = timeline,
        .has_measured = prof_timeline_summary(timeline).by_method[PROF_CLOCK_MEASURED],
        .floor_ns = INT64_MIN,
    };
    size_t gentlest = 0;
    int err = 0;
    for (uint32_t number = 0, repeats = 0; number < MOST_ROUNDS && !err; number++) {
        round.ties.count = 0;
        round.ceiling_ns = INT64_MAX;
        round.least_slack_ns = 0;
        err = prof_exchanges_visit(exchanges, add_exchange, &round);
        if (err || !round.least_slack_ns)
            break;
        if (repeats++ == ROUNDS_AT_ONE_SLOPE && gentlest + 1 < SLOPE_COUNT) {
            gentlest++;
            repeats = 1;
        }
        size_t slope = gentlest;
        do
            err = prof_lifts_apply(timeline, round.ties.items, round.ties.count, slopes[slope]);
        while (err == PROF_LIFTS_IMPOSSIBLE && ++slope < SLOPE_COUNT);
        if (err == PROF_LIFTS_IMPOSSIBLE) {
            round.floor_ns = round.least_slack_ns / 8;
            err = 0;
        } else if (slope > gentlest) {
            gentlest = slope;
            repeats = 1;
        }
    }
    prof_list_free(&round.ties);
    return err;
}

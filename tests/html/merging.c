/* Whatever is merged, the overview still accounts for every event. */
#include "analysis/overview/chart.h"
#include "analysis/overview/curves.h"
#include "support/check.h"
#include "support/random.h"

#include <math.h>

enum {
    EVENTS = 3000,
    MOST_NAMES = 40
};

struct event {
    struct prof_period span;
    uint32_t name;
};

static struct prof_chart_lane *add_lane(struct prof_chart *chart)
{
    struct prof_chart_lane *lane = prof_list_append(&chart->lanes, sizeof *lane);
    REQUIRE(lane);
    return lane;
}

/* Gives the event after the block's. */
static const struct event *check_block(const struct prof_strip_block *block,
                                       const struct event *first, uint64_t grain_ns)
{
    double weights[MOST_NAMES + 1] = {0};
    uint64_t busy_ns = 0;
    for (const struct event *event = first; event < first + block->count; event++) {
        busy_ns += event->span.end_ns - event->span.start_ns;
        weights[event->name] += (double)(event->span.end_ns - event->span.start_ns + 1);
    }
    ASSERT_EQ(block->span.start_ns, first->span.start_ns);
    ASSERT_EQ(block->span.end_ns, first[block->count - 1].span.end_ns);
    ASSERT_EQ(block->busy_ns, busy_ns);
    REQUIRE(block->count == 1 || block->span.end_ns - block->span.start_ns < grain_ns);
    REQUIRE(block->names[0]);
    for (uint32_t n = 0; n < PROF_BLOCK_NAMES; n++) {
        REQUIRE(block->weights[n] <= weights[block->names[n]] * 1.0001);
        REQUIRE(!n || block->weights[n] <= block->weights[n - 1]);
    }
    return first + block->count;
}

Test(overview, blocks_cover_their_events_exactly)
{
    static struct event events[EVENTS];
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct rng rng = {seed};
        struct prof_strip strip = {0};
        const uint64_t name_count = 1 + rng_below(&rng, MOST_NAMES);
        uint64_t at_ns = 0;
        for (struct event *event = events; event < events + EVENTS; event++) {
            event->name = 1 + (uint32_t)rng_below(&rng, name_count);
            event->span.start_ns = at_ns += rng_below(&rng, 50);
            event->span.end_ns = at_ns += rng_below(&rng, rng_one_in(&rng, 200) ? 1000000 : 100);
            if (!prof_strip_add_quickly(&strip, event->span, event->name))
                ASSERT_OK(prof_strip_add(&strip, event->span, event->name));
            if (rng_one_in(&rng, 500)) {
                const uint32_t limit = 2 + (uint32_t)rng_below(&rng, 300);
                prof_strip_coarsen(&strip, limit);
                ASSERT_LE(strip.blocks.count, limit);
            }
        }
        prof_strip_settle(&strip);

        const struct prof_strip_block *blocks = strip.blocks.items;
        const struct event *next = events;
        for (uint32_t i = 0; i < strip.blocks.count; i++)
            next = check_block(&blocks[i], next, strip.grain_ns);
        ASSERT_EQ(next - events, EVENTS);
        prof_list_free(&strip.blocks);
    }
}

Test(overview, the_fullest_strips_are_coarsened_first)
{
    struct prof_chart chart = {0};
    struct prof_chart_lane *lane = add_lane(&chart);
    for (uint64_t i = 0; i < 2 * PROF_CHART_MAX_BLOCKS; i++) {
        ASSERT_OK(prof_chart_add(&chart, lane, 1, (struct prof_period){i * 10, i * 10 + 5}, 2));
        if (i < 1000)
            ASSERT_OK(prof_chart_add(&chart, lane, 0, (struct prof_period){i, i + 1}, 3));
        ASSERT_LE(chart.block_count, PROF_CHART_MAX_BLOCKS);
    }
    ASSERT_EQ(prof_lane_strip(lane, 0)->blocks.count, 1000);
    ASSERT_LE(PROF_CHART_MAX_BLOCKS / 3, prof_lane_strip(lane, 1)->blocks.count);
    prof_chart_free(&chart);
}

Test(overview, overlapping_events_take_further_strips_up_to_the_limit)
{
    struct prof_chart chart = {0};
    struct prof_chart_lane *lane = add_lane(&chart);
    for (uint64_t i = 0; i < PROF_LANE_MAX_DEPTH + 5; i++)
        ASSERT_OK(prof_chart_add(&chart, lane, 0, (struct prof_period){i, 1000}, 2));
    ASSERT_OK(prof_chart_add(&chart, lane, UINT32_MAX, (struct prof_period){2000, 3000}, 2));
    ASSERT_EQ(lane->strips.count, PROF_LANE_MAX_DEPTH);
    ASSERT_EQ(chart.too_deep, 6);
    prof_chart_free(&chart);
}

Test(overview, curves_keep_their_extremes_and_mean_in_any_order)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct rng rng = {seed};
        struct prof_curves curves = {0};
        struct prof_curve *curve = prof_list_append(&curves.curves, sizeof *curve);
        REQUIRE(curve);
        struct prof_point all = {.min = INFINITY, .max = -INFINITY};
        for (; all.count < 3 * PROF_MAX_CURVE_POINTS; all.count++) {
            const double value = (double)rng_below(&rng, 1000000);
            const uint64_t time_ns = seed % 2 ? rng_extreme(&rng) : all.count * seed;
            ASSERT_OK(prof_curves_add(&curves, curve, time_ns, value));
            ASSERT_LE(curve->points.count, PROF_MAX_CURVE_POINTS);
            all.min = fmin(all.min, value);
            all.max = fmax(all.max, value);
            all.mean += value;
        }
        prof_curve_coarsen(curve, 2 + (uint32_t)seed * 20);

        const struct prof_point *points = curve->points.items;
        struct prof_point kept = {.min = INFINITY, .max = -INFINITY};
        for (uint32_t i = 0; i < curve->points.count; i++) {
            REQUIRE(!i || points[i - 1].time_ns < points[i].time_ns);
            kept.count += points[i].count;
            kept.min = fmin(kept.min, points[i].min);
            kept.max = fmax(kept.max, points[i].max);
            kept.mean += points[i].mean * (double)points[i].count;
        }
        ASSERT_EQ(kept.count, all.count);
        REQUIRE(kept.min == all.min && kept.max == all.max);
        REQUIRE(fabs(kept.mean / all.mean - 1) < 1e-9);
        prof_curves_free(&curves);
    }
}

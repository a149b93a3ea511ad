#include "analysis/overview/chart.h"

#include <errno.h>

static uint32_t blocks_if_capped(const struct prof_chart *chart, uint32_t cap)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < chart->lanes.count; i++) {
        const struct prof_chart_lane *lane = prof_lane_at(chart, i);
        for (uint32_t depth = 0; depth < lane->strips.count; depth++)
            count += (uint32_t)prof_lesser(prof_lane_strip(lane, depth)->blocks.count, cap);
    }
    return count;
}

static uint32_t highest_cap_within(const struct prof_chart *chart, uint32_t limit)
{
    uint32_t low = 2;
    uint32_t high = limit;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (blocks_if_capped(chart, middle) <= limit)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

void prof_chart_shrink(struct prof_chart *chart, uint32_t limit)
{
    const uint32_t cap = highest_cap_within(chart, limit);
    for (uint32_t i = 0; i < chart->lanes.count; i++) {
        const struct prof_chart_lane *lane = prof_lane_at(chart, i);
        for (uint32_t depth = 0; depth < lane->strips.count; depth++)
            prof_strip_coarsen(prof_lane_strip(lane, depth), cap);
    }
    chart->block_count = blocks_if_capped(chart, UINT32_MAX);
}

static bool is_taken(const struct prof_strip *strip, uint64_t ns)
{
    const struct prof_strip_block *last = prof_strip_last(strip);
    return last && ns < last->span.end_ns;
}

int prof_chart_add(struct prof_chart *chart, struct prof_chart_lane *lane, uint32_t depth,
                   struct prof_period span, uint32_t name)
{
    while (depth < lane->strips.count && is_taken(prof_lane_strip(lane, depth), span.start_ns))
        depth++;
    if (depth >= lane->strips.count) {
        const uint32_t strip_count = chart->strip_count + (depth + 1 - lane->strips.count);
        if (depth >= PROF_LANE_MAX_DEPTH || strip_count > PROF_CHART_MAX_STRIPS) {
            chart->too_deep++;
            return 0;
        }
        if (!prof_list_reach(&lane->strips, depth, sizeof(struct prof_strip)))
            return -ENOMEM;
        chart->strip_count = strip_count;
    }

    struct prof_strip *strip = prof_lane_strip(lane, depth);
    const uint32_t before = strip->blocks.count;
    int err = prof_strip_add(strip, span, name);
    chart->block_count += strip->blocks.count - before;
    if (chart->block_count > PROF_CHART_MAX_BLOCKS)
        prof_chart_shrink(chart, PROF_CHART_MAX_BLOCKS / 4 * 3);
    return err;
}

struct prof_period prof_lane_finish(struct prof_chart_lane *lane,
                                    const struct prof_alignment *alignment)
{
    struct prof_period span = PROF_PERIOD_NONE;
    for (uint32_t depth = 0; depth < lane->strips.count; depth++) {
        struct prof_strip *strip = prof_lane_strip(lane, depth);
        struct prof_strip_block *blocks = strip->blocks.items;
        prof_strip_settle(strip);
        /* A store's clock offsets may be absurd, but the blocks must stay in order. */
        uint64_t end_ns = 0;
        for (uint32_t i = 0; i < strip->blocks.count; i++) {
            const struct prof_period aligned = prof_align_period(alignment, blocks[i].span);
            blocks[i].span.start_ns = prof_greater(aligned.start_ns, end_ns);
            blocks[i].span.end_ns = end_ns = prof_greater(aligned.end_ns, blocks[i].span.start_ns);
            prof_period_cover(&span, blocks[i].span);
        }
    }
    return span;
}

void prof_chart_free(struct prof_chart *chart)
{
    for (uint32_t i = 0; i < chart->lanes.count; i++) {
        struct prof_chart_lane *lane = prof_lane_at(chart, i);
        for (uint32_t depth = 0; depth < lane->strips.count; depth++)
            prof_list_free(&prof_lane_strip(lane, depth)->blocks);
        prof_list_free(&lane->strips);
    }
    prof_list_free(&chart->lanes);
    *chart = (struct prof_chart){0};
}

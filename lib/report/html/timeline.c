/* The page's timeline. page/blocks.js reads the strips. */
#include "report/html/name_list.h"
#include "report/html/pieces.h"

#include <math.h>

enum {
    NAMES_BYTES = 500000,
    WHOLE_SHARE = 255
};

struct writing {
    struct prof_json *data;
    struct prof_bytes binary;
    struct prof_name_list names;
    uint64_t origin_ns;
};

static void weigh_names(const struct prof_chart_lane *lane, double *weights)
{
    for (uint32_t depth = 0; depth < lane->strips.count; depth++) {
        const struct prof_list *blocks = &prof_lane_strip(lane, depth)->blocks;
        for (uint32_t i = 0; i < blocks->count; i++) {
            const struct prof_strip_block *block =
                (const struct prof_strip_block *)blocks->items + i;
            for (uint32_t n = 0; n < PROF_BLOCK_NAMES; n++)
                weights[block->names[n]] += block->weights[n];
        }
    }
}

static void pack_mixture(struct writing *writing, const struct prof_strip_block *block)
{
    prof_bytes_put_varint(&writing->binary, block->count);
    prof_bytes_put_varint(&writing->binary, block->busy_ns);
    const double weight = (double)block->busy_ns + (double)block->count;
    for (uint32_t n = 0; n < PROF_BLOCK_NAMES; n++) {
        const uint8_t share = (uint8_t)lround(fmin(block->weights[n] / weight, 1) * WHOLE_SHARE);
        prof_bytes_put(&writing->binary, &share, 1);
        if (n && share)
            prof_bytes_put_varint(&writing->binary, writing->names.places[block->names[n]]);
    }
}

static void put_strip(struct writing *writing, const struct prof_strip *strip)
{
    const struct prof_strip_block *blocks = strip->blocks.items;
    uint64_t at_ns = 0;
    for (uint32_t i = 0; i < strip->blocks.count; i++) {
        const struct prof_strip_block *block = &blocks[i];
        const uint64_t start_ns = prof_floored_difference(block->span.start_ns, writing->origin_ns);
        const uint64_t end_ns = prof_floored_difference(block->span.end_ns, writing->origin_ns);
        const uint64_t name = writing->names.places[block->names[0]];
        prof_bytes_put_varint(&writing->binary, start_ns - at_ns);
        prof_bytes_put_varint(&writing->binary, end_ns - start_ns);
        prof_bytes_put_varint(&writing->binary, name << 1 | (block->count > 1));
        if (block->count > 1)
            pack_mixture(writing, block);
        at_ns = end_ns;
    }
    prof_data_binary(writing->data, NULL, &writing->binary);
}

static void put_lane(struct writing *writing, const struct prof_chart_lane *lane)
{
    static const char *const kinds[] = {
        [PROF_LANE_REGIONS] = "regions", [PROF_LANE_CALLS] = "calls", [PROF_LANE_MARKS] = "marks",
        [PROF_LANE_RANGES] = "ranges",   [PROF_LANE_TRACK] = "track", [PROF_LANE_STREAM] = "gpu",
        [PROF_LANE_QUEUE] = "gpu",       [PROF_LANE_DEVICE] = "gpu",
    };
    struct prof_json *data = writing->data;
    prof_json_begin_object(data, NULL);
    prof_data_name(data, "kind", kinds[lane->kind]);
    prof_json_count(data, "id", lane->id);
    prof_data_name(data, "label", lane->label);
    prof_json_count(data, "part", lane->part);
    prof_data_rank(data, "rank", lane->process.rank);
    prof_json_count(data, "pid", lane->process.pid);
    prof_data_name(data, "host", lane->hostname);
    prof_json_begin_array(data, "strips");
    for (uint32_t depth = 0; depth < lane->strips.count; depth++) {
        if (prof_lane_strip(lane, depth)->blocks.count)
            put_strip(writing, prof_lane_strip(lane, depth));
    }
    prof_json_end_array(data);
    prof_json_end_object(data);
}

static void put_lanes_within(struct writing *writing, struct prof_chart *chart, size_t budget)
{
    struct prof_json *data = writing->data;
    const size_t start = data->out->size;
    for (uint32_t limit = chart->block_count;;) {
        prof_json_begin_array(data, "lanes");
        for (uint32_t i = 0; i < chart->lanes.count; i++)
            put_lane(writing, prof_lane_at(chart, i));
        prof_json_end_array(data);
        const size_t size = data->out->size - start;
        if (size <= budget || !limit)
            return;
        limit = (uint32_t)(prof_lesser(limit, chart->block_count) * budget / size * 7 / 8);
        prof_chart_shrink(chart, limit);
        data->out->size = start;
    }
}

int prof_page_put_timeline(struct prof_json *data, struct prof_overview *overview)
{
    struct prof_chart *chart = &overview->chart;
    if (!chart->lanes.count)
        return 0;
    struct writing writing = {.data = data, .origin_ns = overview->origin_ns};
    const size_t end = data->out->size + PROF_PAGE_TIMELINE_BYTES;
    int err = prof_name_list_init(&writing.names, &overview->names);
    for (uint32_t i = 0; i < chart->lanes.count && !err; i++)
        weigh_names(prof_lane_at(chart, i), writing.names.weights);

    prof_json_begin_object(data, "timeline");
    prof_json_count(data, "lanes_left_out", overview->lanes_left_out);
    prof_json_count(data, "too_deep", chart->too_deep);
    if (!err)
        err = prof_name_list_put(&writing.names, data, NAMES_BYTES);
    if (!err)
        put_lanes_within(&writing, chart, end - data->out->size);
    prof_json_end_object(data);
    prof_name_list_free(&writing.names);
    prof_bytes_free(&writing.binary);
    return err;
}

/* The page's counter plots. */
#include "report/html/pieces.h"

enum {
    FEWEST_POINTS = 32
};

static void put_curve(struct prof_json *data, const struct prof_overview *overview,
                      const struct prof_curve *curve)
{
    prof_json_begin_object(data, NULL);
    prof_data_name(data, "name", prof_strings_text(&overview->names.strings, curve->name));
    prof_data_name(data, "unit", curve->unit);
    prof_data_name(data, "agent", curve->agent);
    prof_data_rank(data, "rank", curve->process.rank);
    prof_json_count(data, "pid", curve->process.pid);
    prof_json_bool(data, "is_rate", curve->is_rate);
    prof_json_begin_array(data, "points");
    for (uint32_t i = 0; i < curve->points.count; i++) {
        const struct prof_point *point = (const struct prof_point *)curve->points.items + i;
        prof_json_begin_array(data, NULL);
        prof_json_count(data, NULL, prof_floored_difference(point->time_ns, overview->origin_ns));
        prof_data_real(data, NULL, point->mean);
        if (point->count > 1) {
            prof_data_real(data, NULL, point->min);
            prof_data_real(data, NULL, point->max);
            prof_json_count(data, NULL, point->count);
        }
        prof_json_end_array(data);
    }
    prof_json_end_array(data);
    prof_json_end_object(data);
}

/* Gives how many there was room for. */
static uint32_t put_curves(struct prof_json *data, struct prof_overview *overview,
                           uint32_t point_limit)
{
    const size_t end = data->out->size + PROF_PAGE_COUNTERS_BYTES;
    uint32_t count = 0;
    prof_json_begin_array(data, "curves");
    for (; count < overview->curves.curves.count; count++) {
        const size_t start = data->out->size;
        struct prof_curve *curve = prof_curve_at(&overview->curves, count);
        prof_curve_coarsen(curve, point_limit);
        put_curve(data, overview, curve);
        if (data->out->size > end) {
            data->out->size = start;
            break;
        }
    }
    prof_json_end_array(data);
    return count;
}

void prof_page_put_counters(struct prof_json *data, struct prof_overview *overview)
{
    const uint32_t count = overview->curves.curves.count;
    if (!count)
        return;
    prof_json_begin_object(data, "counters");
    const size_t start = data->out->size;
    uint32_t written = 0;
    for (uint32_t limit = PROF_MAX_CURVE_POINTS; written < count && limit >= FEWEST_POINTS;
         limit /= 2) {
        data->out->size = start;
        written = put_curves(data, overview, limit);
    }
    prof_json_count(data, "left_out", overview->curves_left_out + count - written);
    prof_json_end_object(data);
}

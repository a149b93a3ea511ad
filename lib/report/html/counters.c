/* The page's counter plots. */
#include "report/html/pieces.h"

enum {
    FEWEST_POINTS = 32
};

static void put_curve(struct prof_bytes *data, const struct prof_overview *overview,
                      const struct prof_curve *curve)
{
    prof_data_open(data, NULL, '{');
    prof_data_name(data, "name", prof_strings_text(&overview->names.strings, curve->name));
    prof_data_name(data, "unit", curve->unit);
    prof_data_name(data, "agent", curve->agent);
    prof_data_rank(data, "rank", curve->process.rank);
    prof_data_count(data, "pid", curve->process.pid);
    prof_data_bool(data, "is_rate", curve->is_rate);
    prof_data_open(data, "points", '[');
    for (uint32_t i = 0; i < curve->points.count; i++) {
        const struct prof_point *point = (const struct prof_point *)curve->points.items + i;
        prof_data_open(data, NULL, '[');
        prof_data_count(data, NULL, prof_floored_difference(point->time_ns, overview->origin_ns));
        prof_data_real(data, NULL, point->mean);
        if (point->count > 1) {
            prof_data_real(data, NULL, point->min);
            prof_data_real(data, NULL, point->max);
            prof_data_count(data, NULL, point->count);
        }
        prof_data_close(data, ']');
    }
    prof_data_close(data, ']');
    prof_data_close(data, '}');
}

/* Gives how many there was room for. */
static uint32_t put_curves(struct prof_bytes *data, struct prof_overview *overview,
                           uint32_t point_limit)
{
    const size_t end = data->size + PROF_PAGE_COUNTERS_BYTES;
    uint32_t count = 0;
    prof_data_open(data, "curves", '[');
    for (; count < overview->curves.curves.count; count++) {
        const size_t start = data->size;
        struct prof_curve *curve = prof_curve_at(&overview->curves, count);
        prof_curve_coarsen(curve, point_limit);
        put_curve(data, overview, curve);
        if (data->size > end) {
            data->size = start;
            break;
        }
    }
    prof_data_close(data, ']');
    return count;
}

void prof_page_put_counters(struct prof_bytes *data, struct prof_overview *overview)
{
    const uint32_t count = overview->curves.curves.count;
    if (!count)
        return;
    prof_data_open(data, "counters", '{');
    const size_t start = data->size;
    uint32_t written = 0;
    for (uint32_t limit = PROF_MAX_CURVE_POINTS; written < count && limit >= FEWEST_POINTS;
         limit /= 2) {
        data->size = start;
        written = put_curves(data, overview, limit);
    }
    prof_data_count(data, "left_out", overview->curves_left_out + count - written);
    prof_data_close(data, '}');
}

#include "report/sections/clock_table.h"

#include "report/text/output.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    HOST,
    RANK,
    PARTS,
    METHOD,
    OFFSET,
    DRIFT,
    ERROR
};

static struct prof_cell clock_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_clock *clock =
        prof_timeline_clock(table->data, ((const uint32_t *)table->owned)[row]);
    const int64_t offset_ns = prof_clock_offset_ns(clock);
    double drift = 0;
    const bool has_drift = prof_clock_drift(clock, &drift);
    const struct prof_cell cells[] = {
        [HOST] = prof_text_cell(clock->host),
        [RANK] = prof_rank_cell(clock->rank),
        [PARTS] = prof_count_cell(clock->parts),
        [METHOD] = prof_text_cell(prof_clock_method_name(clock->method)),
        [OFFSET] = offset_ns < 0 ? prof_change_cell(-(uint64_t)offset_ns, 0)
                                 : prof_change_cell(0, (uint64_t)offset_ns),
        [DRIFT] = has_drift ? prof_real_cell(round(drift * 1e9) / 1e3) : PROF_NO_CELL,
        [ERROR] = prof_clock_method_has_bound(clock->method) ? prof_count_cell(clock->error_ns)
                                                             : PROF_NO_CELL,
    };
    return cells[field];
}

int prof_clocks_table(const struct prof_timeline *timeline, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"hostname", "clock of", PROF_COLUMN_TEXT, HOST, 0},
        {"rank", "first rank", PROF_COLUMN_NUMBER, RANK, 0},
        {"parts", "parts", PROF_COLUMN_COUNT, PARTS, 2},
        {"method", "placed by", PROF_COLUMN_TEXT, METHOD, 0},
        {"offset_ns", "offset", PROF_COLUMN_DURATION_CHANGE, OFFSET, 0},
        {"drift_ppm", "drift, ppm", PROF_COLUMN_REAL, DRIFT, 1},
        {"error_ns", "error", PROF_COLUMN_DURATION, ERROR, 0},
    };
    uint32_t *indices = calloc((size_t)timeline->clocks.count + 1, sizeof *indices);
    *table = (struct prof_table){
        .key = "clock_list",
        PROF_COLUMNS(columns),
        .cell = clock_cell,
        .data = timeline,
        .owned = indices,
        .release = free,
    };
    for (uint32_t i = 0; indices && i < timeline->clocks.count; i++) {
        if (prof_timeline_clock(timeline, i)->parts)
            indices[table->row_count++] = i;
    }
    return indices ? 0 : -ENOMEM;
}

void prof_clocks_put_json(const struct prof_timeline *timeline, struct prof_json *json)
{
    const struct prof_clock_summary summary = prof_timeline_summary(timeline);
    prof_json_begin_object(json, "clocks");
    prof_json_count(json, "count", prof_greater(summary.count, 1));
    prof_json_text(json, "method", prof_clock_method_name(summary.worst));
    prof_json_count_if(json, "error_ns", prof_clock_method_has_bound(summary.worst),
                       summary.error_ns);
    prof_json_end_object(json);
}

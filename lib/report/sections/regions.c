/* The report's regions: by name, and by call path. */
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>

#define ROW(member) PROF_MEMBER(struct prof_region_row, member)

enum {
    NAME = PROF_CELL_FIRST_OWN,
    CATEGORY,
    TOTAL_SHARE,
    SELF_SHARE,
    GPU_TOTAL,
    GPU_SELF,
    LINE,
    PARENT_LINE
};

static const struct prof_column flat_columns[] = {
    {"name", "region", PROF_COLUMN_TEXT, NAME, 0},
    {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
    {"total_ns", "total", PROF_COLUMN_DURATION, ROW(total_ns), 0},
    {"self_ns", "self", PROF_COLUMN_DURATION, ROW(self_ns), 0},
    {NULL, "self%", PROF_COLUMN_SHARE, SELF_SHARE, 1},
    {"gpu_total_ns", "gpu", PROF_COLUMN_DURATION, GPU_TOTAL, 0},
    {"gpu_self_ns", "gpu-self", PROF_COLUMN_DURATION, GPU_SELF, 2},
    PROF_SPREAD_COLUMNS,
    {"open", "open", PROF_COLUMN_RARE_COUNT, ROW(open), 0},
    {"category", "category", PROF_COLUMN_TEXT, CATEGORY, 7},
};

static const struct prof_column tree_columns[] = {
    {"name", "region", PROF_COLUMN_TEXT, NAME, 0},
    {"calls", "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
    {"total_ns", "total", PROF_COLUMN_DURATION, ROW(total_ns), 0},
    {NULL, "total%", PROF_COLUMN_SHARE, TOTAL_SHARE, 1},
    {"self_ns", "self", PROF_COLUMN_DURATION, ROW(self_ns), 0},
    {"gpu_total_ns", "gpu", PROF_COLUMN_DURATION, GPU_TOTAL, 0},
    {"gpu_self_ns", "gpu-self", PROF_COLUMN_DURATION, GPU_SELF, 2},
    PROF_SPREAD_COLUMNS,
    {"open", "open", PROF_COLUMN_RARE_COUNT, ROW(open), 0},
    {"category", "category", PROF_COLUMN_TEXT, CATEGORY, 7},
    {"id", NULL, PROF_COLUMN_NUMBER, LINE, 0},
    {"parent", NULL, PROF_COLUMN_NUMBER, PARENT_LINE, 0},
    {"depth", NULL, PROF_COLUMN_NUMBER, ROW(depth), 0},
};

static const struct prof_region_row *row_at(const struct prof_table *table, uint32_t index)
{
    return prof_row_at(table, index);
}

static struct prof_cell region_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_profile *profile = table->data;
    const struct prof_region_rows *rows = table->owned;
    const struct prof_region_row *row = row_at(table, index);
    switch (field) {
    case NAME:
        return prof_text_cell(prof_strings_text(&profile->strings, row->name));
    case CATEGORY:
        return prof_text_cell(prof_profile_region_category(profile, row->name));
    case TOTAL_SHARE:
        return prof_share_cell(row->total_ns, rows->top_ns);
    case SELF_SHARE:
        return prof_share_cell(row->self_ns, rows->self_ns);
    case GPU_TOTAL:
        return profile->breakdown.has_gpu_time ? prof_count_cell(row->gpu_total_ns) : PROF_NO_CELL;
    case GPU_SELF:
        return profile->breakdown.has_gpu_time ? prof_count_cell(row->gpu_self_ns) : PROF_NO_CELL;
    case LINE:
        return prof_count_cell(table->line_of[index]);
    case PARENT_LINE:
        return row->parent ? prof_count_cell(table->line_of[row->parent - 1]) : PROF_NO_CELL;
    default:
        return prof_duration_cell(row->durations, field);
    }
}

static uint32_t parent_of(const struct prof_table *table, uint32_t index)
{
    return row_at(table, index)->parent;
}

static uint32_t depth_of(const struct prof_table *table, uint32_t index)
{
    return row_at(table, index)->depth;
}

static void release_rows(void *rows)
{
    prof_region_rows_free(rows);
    free(rows);
}

static int add_rows(const struct prof_profile *profile, enum prof_region_view view,
                    struct prof_table *table)
{
    struct prof_region_rows *rows = calloc(1, sizeof *rows);
    if (!rows)
        return -ENOMEM;
    table->data = profile;
    table->cell = region_cell;
    table->owned = rows;
    table->release = release_rows;
    int err = prof_profile_regions(profile, view, rows);
    table->rows = rows->rows.items;
    table->row_size = sizeof(struct prof_region_row);
    table->row_count = rows->rows.count;
    return err;
}

int prof_regions_section(const struct prof_profile *profile, struct prof_table *table)
{
    *table = (struct prof_table){
        PROF_COLUMNS(flat_columns),
        .usual_order = "self",
    };
    return add_rows(profile, PROF_VIEW_FLAT, table);
}

int prof_tree_section(const struct prof_profile *profile, struct prof_table *table)
{
    *table = (struct prof_table){
        PROF_COLUMNS(tree_columns),
        .usual_order = "total",
        .parent = parent_of,
        .depth = depth_of,
    };
    return add_rows(profile, PROF_VIEW_TREE, table);
}

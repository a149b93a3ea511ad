/* The report's PC samples: by instruction, and by the reason for a stall. */
#include "report/report.h"

#define SPOT(member) PROF_MEMBER(struct prof_hot_spot, member)
#define STALL(member) PROF_MEMBER(struct prof_kernel_stall, member)

enum {
    FILE_NAME,
    LINE,
    SHARE,
    STALLED
};

static struct prof_cell spot_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_hot_spots *all = table->data;
    const struct prof_hot_spot *spot = prof_row_at(table, row);
    const struct prof_instruction *instruction = &spot->instruction;
    const struct prof_cell cells[] = {
        [FILE_NAME] = prof_file_name_cell(instruction->file),
        [LINE] = prof_nonzero_cell(instruction->line),
        [SHARE] = prof_share_cell(spot->samples, all->samples),
        [STALLED] = spot->knows_stalls ? prof_count_cell(spot->stalled_samples) : PROF_NO_CELL,
    };
    return cells[field];
}

int prof_hot_spots_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "hot spot", PROF_COLUMN_TEXT, SPOT(instruction.kernel), 0},
        {"offset", "offset", PROF_COLUMN_OFFSET, SPOT(instruction.offset), 0},
        {"samples", "samples", PROF_COLUMN_COUNT, SPOT(samples), 0},
        {"share", "samples%", PROF_COLUMN_SHARE, SHARE, 1},
        {"stalled_samples", "stalled", PROF_COLUMN_COUNT, STALLED, 5},
        {"stall_reason", "mostly by", PROF_COLUMN_TEXT, SPOT(commonest_reason), 4},
        {"instruction_type", "instruction", PROF_COLUMN_TEXT, SPOT(instruction_type), 6},
        {"file", NULL, PROF_COLUMN_TEXT, SPOT(instruction.file), 0},
        {NULL, "file", PROF_COLUMN_TEXT, FILE_NAME, 3},
        {"line", "line", PROF_COLUMN_NUMBER, LINE, 2},
    };
    const struct prof_hot_spots *all = &profile->breakdown.hot_spots;
    *table = (struct prof_table){
        PROF_COLUMNS(columns), PROF_ROWS(all->spots.list, struct prof_hot_spot),
        .cell = spot_cell,     .usual_order = "samples",
        .data = all,
    };
    return 0;
}

static struct prof_cell stall_cell(const struct prof_table *table, uint32_t row, int field)
{
    (void)field;
    const struct prof_kernel_stall *stall = prof_row_at(table, row);
    return prof_share_cell(stall->samples,
                           prof_hot_spots_in_kernel(table->data, stall->key.kernel));
}

int prof_stall_reasons_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "stall reason", PROF_COLUMN_TEXT, STALL(key.reason), 0},
        {"kernel", "in kernel", PROF_COLUMN_TEXT, STALL(key.kernel), 0},
        {"samples", "samples", PROF_COLUMN_COUNT, STALL(samples), 0},
        {"share", "kernel%", PROF_COLUMN_SHARE, SHARE, 1},
    };
    const struct prof_hot_spots *all = &profile->breakdown.hot_spots;
    *table = (struct prof_table){
        PROF_COLUMNS(columns), PROF_ROWS(all->kernel_stalls.list, struct prof_kernel_stall),
        .cell = stall_cell,    .usual_order = "samples",
        .data = all,
    };
    return 0;
}

/* The report's PC samples: by instruction, and by the reason for a stall. */
#include "report/report.h"

enum {
    KERNEL,
    OFFSET,
    FILE_PATH,
    FILE_NAME,
    LINE,
    INSTRUCTION_TYPE,
    SAMPLES,
    SHARE,
    STALLED,
    REASON
};

static struct prof_cell spot_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_hot_spots *all = table->data;
    const struct prof_hot_spot *spot = (const struct prof_hot_spot *)all->spots.list.items + row;
    const struct prof_instruction *instruction = &spot->instruction;
    const struct prof_cell cells[] = {
        [KERNEL] = prof_text_cell(instruction->kernel),
        [OFFSET] = prof_count_cell(instruction->offset),
        [FILE_PATH] = prof_text_cell(instruction->file),
        [FILE_NAME] = prof_file_name_cell(instruction->file),
        [LINE] = prof_nonzero_cell(instruction->line),
        [INSTRUCTION_TYPE] = prof_text_cell(spot->instruction_type),
        [SAMPLES] = prof_count_cell(spot->samples),
        [SHARE] = prof_share_cell(spot->samples, all->samples),
        [STALLED] = spot->knows_stalls ? prof_count_cell(spot->stalled_samples) : PROF_NO_CELL,
        [REASON] = prof_text_cell(spot->commonest_reason),
    };
    return cells[field];
}

int prof_hot_spots_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "hot spot", PROF_COLUMN_TEXT, KERNEL, 0},
        {"offset", "offset", PROF_COLUMN_OFFSET, OFFSET, 0},
        {"samples", "samples", PROF_COLUMN_COUNT, SAMPLES, 0},
        {"share", "samples%", PROF_COLUMN_SHARE, SHARE, 1},
        {"stalled_samples", "stalled", PROF_COLUMN_COUNT, STALLED, 5},
        {"stall_reason", "mostly by", PROF_COLUMN_TEXT, REASON, 4},
        {"instruction_type", "instruction", PROF_COLUMN_TEXT, INSTRUCTION_TYPE, 6},
        {"file", NULL, PROF_COLUMN_TEXT, FILE_PATH, 0},
        {NULL, "file", PROF_COLUMN_TEXT, FILE_NAME, 3},
        {"line", "line", PROF_COLUMN_NUMBER, LINE, 2},
    };
    const struct prof_hot_spots *all = &profile->breakdown.hot_spots;
    *table = (struct prof_table){
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = all->spots.list.count,
        .cell = spot_cell,
        .usual_order = "samples",
        .data = all,
    };
    return 0;
}

static struct prof_cell stall_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_hot_spots *all = table->data;
    const struct prof_kernel_stall *stall =
        (const struct prof_kernel_stall *)all->kernel_stalls.list.items + row;
    switch (field) {
    case REASON:
        return prof_text_cell(stall->key.reason);
    case KERNEL:
        return prof_text_cell(stall->key.kernel);
    case SHARE:
        return prof_share_cell(stall->samples, prof_hot_spots_in_kernel(all, stall->key.kernel));
    default:
        return prof_count_cell(stall->samples);
    }
}

int prof_stall_reasons_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "stall reason", PROF_COLUMN_TEXT, REASON, 0},
        {"kernel", "in kernel", PROF_COLUMN_TEXT, KERNEL, 0},
        {"samples", "samples", PROF_COLUMN_COUNT, SAMPLES, 0},
        {"share", "kernel%", PROF_COLUMN_SHARE, SHARE, 1},
    };
    const struct prof_hot_spots *all = &profile->breakdown.hot_spots;
    *table = (struct prof_table){
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = all->kernel_stalls.list.count,
        .cell = stall_cell,
        .usual_order = "samples",
        .data = all,
    };
    return 0;
}

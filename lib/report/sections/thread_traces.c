/* The report's thread traces: by kernel, and decoded by instruction. */
#include "report/report.h"

#define KERNEL(member) PROF_MEMBER(struct prof_traced_kernel, member)
#define INSTRUCTION(member) PROF_MEMBER(struct prof_traced_instruction, member)

enum {
    SHADER_ENGINES,
    WAVES
};

static struct prof_cell kernel_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_traced_kernel *kernel = prof_row_at(table, row);
    if (field == SHADER_ENGINES)
        return prof_count_cell((uint64_t)__builtin_popcountll(kernel->shader_engines));
    return kernel->sums.decoded_traces ? prof_count_cell(kernel->sums.waves) : PROF_NO_CELL;
}

int prof_thread_traces_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "traced kernel", PROF_COLUMN_TEXT, KERNEL(kernel), 0},
        {"dispatches", "dispatches", PROF_COLUMN_COUNT, KERNEL(sums.dispatches), 0},
        {"shader_engines", "engines", PROF_COLUMN_COUNT, SHADER_ENGINES, 2},
        {"traces", NULL, PROF_COLUMN_COUNT, KERNEL(sums.traces), 0},
        {"bytes", "bytes", PROF_COLUMN_BYTES, KERNEL(sums.bytes), 0},
        {"waves", "waves", PROF_COLUMN_COUNT, WAVES, 1},
    };
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        PROF_ROWS(profile->breakdown.thread_traces.kernels.list, struct prof_traced_kernel),
        .cell = kernel_cell,
        .usual_order = "bytes",
    };
    return 0;
}

enum {
    OFFSET,
    SHARE,
    FILE_NAME,
    LINE
};

static struct prof_cell instruction_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_trace_totals *all = table->data;
    const struct prof_traced_instruction *instruction = prof_row_at(table, row);
    const struct prof_instruction_key *key = &instruction->key;
    const struct prof_cell cells[] = {
        [OFFSET] = key->text ? prof_count_cell(key->offset) : PROF_NO_CELL,
        [SHARE] = prof_share_cell(instruction->cycles.latency, all->latency),
        [FILE_NAME] = prof_file_name_cell(key->file),
        [LINE] = prof_nonzero_cell(key->line),
    };
    return cells[field];
}

int prof_traced_instructions_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "traced code", PROF_COLUMN_TEXT, INSTRUCTION(key.function), 0},
        {"offset", "offset", PROF_COLUMN_OFFSET, OFFSET, 0},
        {"instruction", "instruction", PROF_COLUMN_TEXT, INSTRUCTION(key.text), 0},
        {"hits", "hits", PROF_COLUMN_COUNT, INSTRUCTION(cycles.hits), 3},
        {"latency_cycles", "latency", PROF_COLUMN_COUNT, INSTRUCTION(cycles.latency), 0},
        {"share", "latency%", PROF_COLUMN_SHARE, SHARE, 1},
        {"stall_cycles", "stall", PROF_COLUMN_COUNT, INSTRUCTION(cycles.stall), 5},
        {"idle_cycles", "idle", PROF_COLUMN_COUNT, INSTRUCTION(cycles.idle), 6},
        {"file", NULL, PROF_COLUMN_TEXT, INSTRUCTION(key.file), 0},
        {NULL, "file", PROF_COLUMN_TEXT, FILE_NAME, 4},
        {"line", "line", PROF_COLUMN_NUMBER, LINE, 2},
    };
    const struct prof_trace_totals *all = &profile->breakdown.thread_traces;
    *table = (struct prof_table){
        PROF_COLUMNS(columns),    PROF_ROWS(all->instructions.list, struct prof_traced_instruction),
        .cell = instruction_cell, .usual_order = "latency",
        .widest_text = 44,        .data = all,
    };
    return 0;
}

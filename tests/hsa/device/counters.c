/* The performance counters. Each has a select register that names its event, and two halves that
 * show its count as it was at the latest sample. */
#include "internal.h"

struct unit {
    uint32_t select[MOST_COUNTERS];
    uint32_t second_select;
    uint64_t count[MOST_COUNTERS];
    uint64_t sampled[MOST_COUNTERS];
};

static struct xcc {
    bool is_counting;
    struct unit units[SIMULATED_TD + 1][SIMULATED_ENGINES][MOST_INSTANCES]; /* by block first */
} xccs[SIMULATED_GPUS][SIMULATED_MOST_XCCS];

static struct execution *running[SIMULATED_GPUS];

/* NULL if the block has none there. */
static struct unit *unit_at(uint32_t gpu, const struct counter_block *block,
                            struct simulated_unit place)
{
    struct simulated_unit limits = simulated_units(the_model(), block->id);
    /* A block ignores the parts of the index that it has no use for. */
    uint32_t engine = limits.engine > 1 ? place.engine : 0;
    uint32_t instance = limits.instance > 1 ? place.instance : 0;
    if (engine >= limits.engine || instance >= limits.instance)
        return NULL;
    return &xccs[gpu][place.xcc].units[block->id][engine][instance];
}

typedef void unit_visitor(struct unit *unit, const struct counter_block *block,
                          struct simulated_unit place, uint64_t argument);

static void visit_units(uint32_t gpu, uint32_t xcc, unit_visitor *visit, uint64_t argument)
{
    for (const struct counter_block *block = counter_blocks; block < counter_blocks + BLOCK_COUNT;
         block++) {
        struct simulated_unit limits = simulated_units(the_model(), block->id);
        struct simulated_unit place = {.xcc = xcc};
        for (place.engine = 0; place.engine < limits.engine; place.engine++)
            for (place.instance = 0; place.instance < limits.instance; place.instance++)
                visit(unit_at(gpu, block, place), block, place, argument);
    }
}

static void add_kernel(struct unit *unit, const struct counter_block *block,
                       struct simulated_unit place, uint64_t tag)
{
    for (uint32_t i = 0; i < block->counters; i++)
        unit->count[i] +=
            simulated_count(tag, block->id, unit->select[i] & block->event_mask, place);
}

static void reset_or_sample(struct unit *unit, const struct counter_block *block,
                            struct simulated_unit place, uint64_t control)
{
    (void)place;
    for (uint32_t i = 0; i < block->counters; i++) {
        if ((control & 15) == PERFMON_RESET)
            unit->count[i] = unit->sampled[i] = 0;
        if (control & PERFMON_SAMPLE)
            unit->sampled[i] = unit->count[i];
    }
}

static void write_control(uint32_t gpu, uint32_t xcc, uint32_t control)
{
    bool was_counting = xccs[gpu][xcc].is_counting;
    xccs[gpu][xcc].is_counting = (control & 15) == PERFMON_START;
    if (xccs[gpu][xcc].is_counting && !was_counting)
        for (const struct execution *kernel = running[gpu]; kernel; kernel = kernel->next_running)
            visit_units(gpu, xcc, add_kernel, kernel->entry.tag);
    visit_units(gpu, xcc, reset_or_sample, control);
}

/* `counter` is MOST_COUNTERS for the second select register. */
static void write_select(struct bank bank, const struct counter_block *block, uint32_t counter,
                         uint32_t value)
{
    struct simulated_unit limits = simulated_units(the_model(), block->id);
    for (uint32_t engine = 0; engine < limits.engine; engine++) {
        for (uint32_t instance = 0; instance < limits.instance; instance++) {
            struct simulated_unit place = {bank.unit.xcc,
                                           bank.all_engines ? engine : bank.unit.engine,
                                           bank.all_instances ? instance : bank.unit.instance};
            struct unit *unit = unit_at(bank.gpu, block, place);
            if (unit)
                *(counter < MOST_COUNTERS ? &unit->select[counter] : &unit->second_select) = value;
        }
    }
}

void counters_write(struct bank bank, uint32_t address, uint32_t value)
{
    if (address == CP_PERFMON_CNTL)
        write_control(bank.gpu, bank.unit.xcc, value);
    for (const struct counter_block *block = counter_blocks; block < counter_blocks + BLOCK_COUNT;
         block++) {
        if (block->second_select && address == block->second_select)
            write_select(bank, block, MOST_COUNTERS, value);
        for (uint32_t i = 0; i < block->counters; i++)
            if (address == block->select[i])
                write_select(bank, block, i, value);
    }
}

uint32_t counters_read(struct bank bank, uint32_t address)
{
    for (const struct counter_block *block = counter_blocks; block < counter_blocks + BLOCK_COUNT;
         block++) {
        const struct unit *unit = unit_at(bank.gpu, block, bank.unit);
        for (uint32_t i = 0; unit && i < block->counters; i++) {
            if (address == block->low[i])
                return (uint32_t)unit->sampled[i];
            if ((int)address == block->low[i] + block->to_high)
                return (uint32_t)(unit->sampled[i] >> 32);
        }
    }
    return 0;
}

void counters_begin_kernel(struct execution *execution)
{
    uint32_t gpu = execution->entry.gpu;
    execution->next_running = running[gpu];
    running[gpu] = execution;
    for (uint32_t xcc = 0; xcc < the_model()->xccs; xcc++)
        if (xccs[gpu][xcc].is_counting)
            visit_units(gpu, xcc, add_kernel, execution->entry.tag);
}

void counters_end_kernel(const struct execution *execution)
{
    struct execution **link = &running[execution->entry.gpu];
    while (*link != execution)
        link = &(*link)->next_running;
    *link = execution->next_running;
}

int counters_streamed_event(uint32_t gpu, const struct counter_block *block,
                            struct simulated_unit place, uint32_t counter)
{
    const struct unit *unit = unit_at(gpu, block, place);
    uint32_t pair = counter / 2;
    if (!unit || pair >= MOST_COUNTERS)
        return -1;
    /* A counter of SQ takes a pair, of which the second, its high half, stays 0 here. */
    if (block->id == SIMULATED_SQ)
        return counter % 2 ? -1 : (int)(unit->select[pair] & block->event_mask);
    uint32_t select = pair == 1 ? unit->second_select : unit->select[pair / 2];
    return (int)(select >> (counter % 2 * SECOND_EVENT_SHIFT) & block->event_mask);
}

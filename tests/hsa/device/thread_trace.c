/* Thread trace: each shader engine writes tokens to its buffer until that is full. */
#include "internal.h"

_Static_assert(sizeof(struct simulated_token) == TRACE_POINTER_BYTES, "the pointer counts tokens");

static struct engine {
    uint32_t base[2]; /* in pages */
    uint32_t pages;
    uint32_t written;
    uint32_t status;
    bool is_on;
} engines[SIMULATED_GPUS][SIMULATED_MOST_XCCS * SIMULATED_ENGINES];

static void add_token(struct engine *engine, struct simulated_token token)
{
    uint64_t page = engine->base[0] | (uint64_t)engine->base[1] << 32;
    struct simulated_token *buffer = (void *)(page * TRACE_PAGE_BYTES);
    uint64_t room = (uint64_t)engine->pages * TRACE_PAGE_BYTES / sizeof token;
    if (engine->written < room)
        buffer[engine->written++] = token;
    if (engine->written >= room)
        engine->status |= TRACE_STATUS_FULL;
}

static void write_engine(uint32_t gpu, uint32_t number, uint32_t address, uint32_t value)
{
    struct engine *engine = &engines[gpu][number];
    if (address == SQ_THREAD_TRACE_BASE)
        engine->base[0] = value;
    else if (address == SQ_THREAD_TRACE_BASE2)
        engine->base[1] = value;
    else if (address == SQ_THREAD_TRACE_SIZE)
        engine->pages = value;
    else if (address == SQ_THREAD_TRACE_STATUS)
        engine->status = value;
    else if (address == SQ_THREAD_TRACE_MODE)
        engine->is_on = value & TRACE_MODE_ON;
    else if (address == SQ_THREAD_TRACE_CTRL && (value & TRACE_CTRL_RESET))
        engine->written = 0;
    else if (address >= SQ_THREAD_TRACE_USERDATA_0 && address <= SQ_THREAD_TRACE_USERDATA_3 &&
             engine->is_on)
        add_token(engine, (struct simulated_token){.kind = SIMULATED_USER_DATA,
                                                   .engine = number,
                                                   .number = address - SQ_THREAD_TRACE_USERDATA_0,
                                                   .value = value});
}

void trace_write(struct bank bank, uint32_t address, uint32_t value)
{
    for (uint32_t engine = 0; engine < SIMULATED_ENGINES; engine++)
        if (bank.all_engines || engine == bank.unit.engine)
            write_engine(bank.gpu, bank.unit.xcc * SIMULATED_ENGINES + engine, address, value);
}

uint32_t trace_read(struct bank bank, uint32_t address)
{
    if (bank.unit.engine >= SIMULATED_ENGINES)
        return 0;
    const struct engine *engine =
        &engines[bank.gpu][bank.unit.xcc * SIMULATED_ENGINES + bank.unit.engine];
    if (address == SQ_THREAD_TRACE_WPTR)
        return engine->written;
    return address == SQ_THREAD_TRACE_STATUS ? engine->status : 0;
}

void trace_kernel(const struct execution *execution, uint32_t extra_instructions)
{
    for (uint32_t number = 0; number < the_model()->xccs * SIMULATED_ENGINES; number++) {
        struct engine *engine = &engines[execution->entry.gpu][number];
        uint64_t count =
            engine->is_on ? SIMULATED_INSTRUCTIONS(number, (uint64_t)extra_instructions) : 0;
        for (uint64_t i = 0; i < count && !(engine->status & TRACE_STATUS_FULL); i++) {
            uint64_t program_counter = packet_entry_point(execution) + SIMULATED_CODE_OFFSET(i);
            add_token(engine, (struct simulated_token){.kind = SIMULATED_INSTRUCTION,
                                                       .engine = number,
                                                       .number = i,
                                                       .value = execution->entry.tag,
                                                       .program_counter = program_counter});
        }
    }
}

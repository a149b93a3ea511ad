/* The PM4 commands with which the runtime empties the buffer of PC samples, and with which
 * aqlprofile drives counters and thread trace. Others have nothing to do here: there are no caches
 * to flush, and a queue's earlier kernels have always ended. */
#include "internal.h"

#include <string.h>

enum {
    COUNT_MASK = 0x3fff,
    WAIT_IN_MEMORY = 1 << 4,
    WAIT_UNTIL_UNEQUAL = 4
};

/* Each XCC has a command processor, and all run the same commands. */
struct processor {
    const struct execution *execution;
    uint32_t gpu;
    uint32_t xcc;
    const uint32_t *skips_until;
    uint64_t swapped_out;
};

static uint64_t pair_at(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static void *address_at(const uint32_t *words)
{
    return (void *)(pair_at(words) & ~UINT64_C(3));
}

static uint32_t opcode_of(const uint32_t *command)
{
    return command[0] >> 8 & 0xff;
}

static size_t words_in(const uint32_t *command)
{
    uint32_t count = command[0] >> 16 & COUNT_MASK;
    return opcode_of(command) == NOP && count == COUNT_MASK ? 1 : count + 2;
}

static bool is_register(uint32_t place)
{
    return place == PLACE_REGISTER || place == PLACE_COUNTER;
}

static uint64_t read_source(const struct processor *processor, const uint32_t *command)
{
    uint32_t source = command[1] & 15;
    if (is_register(source))
        return register_read(processor->gpu, processor->xcc, pair_at(&command[2]));
    if (source == SOURCE_IMMEDIATE)
        return pair_at(&command[2]);
    if (source == SOURCE_SWAPPED_OUT)
        return processor->swapped_out;
    if (source == SOURCE_CLOCK)
        return clock_gpu_ticks(processor->gpu, clock_now_ns());
    const uint32_t *words = address_at(&command[2]);
    return command[1] & COPY_64_BITS ? pair_at(words) : words[0];
}

static void copy_data(const struct processor *processor, const uint32_t *command)
{
    uint64_t value = read_source(processor, command);
    if (is_register(command[1] >> 8 & 15))
        register_write(processor->gpu, processor->xcc, pair_at(&command[4]), (uint32_t)value);
    else if (command[1] & COPY_64_BITS)
        *(uint64_t *)address_at(&command[4]) = value;
    else
        *(uint32_t *)address_at(&command[4]) = (uint32_t)value;
}

static void write_data(const struct processor *processor, const uint32_t *command)
{
    for (size_t i = 0; i + 4 < words_in(command); i++) {
        size_t step = command[1] & WRITE_ONE_ADDRESS ? 0 : i;
        if (is_register(command[1] >> 8 & 15))
            register_write(processor->gpu, processor->xcc, command[2] + step, command[4 + i]);
        else
            STORE_RELEASE((uint32_t *)address_at(&command[2]) + step, command[4 + i]);
    }
}

static void set_registers(const struct processor *processor, const uint32_t *command, uint32_t base)
{
    for (size_t i = 0; i + 2 < words_in(command); i++)
        register_write(processor->gpu, processor->xcc, base + (command[1] & 0xffff) + i,
                       command[2 + i]);
}

static bool is_wait_over(const struct processor *processor, const uint32_t *command)
{
    uint32_t value = command[1] & WAIT_IN_MEMORY
                         ? LOAD_ACQUIRE((uint32_t *)address_at(&command[2]))
                         : register_read(processor->gpu, processor->xcc, command[2]);
    bool is_equal = (value & command[5]) == command[4];
    return (command[1] & 7) == WAIT_UNTIL_UNEQUAL ? !is_equal : is_equal;
}

static void execute(struct processor *processor, const uint32_t *command)
{
    switch (opcode_of(command)) {
    case PRED_EXEC:
        if (!(command[1] >> (24 + processor->xcc) & 1))
            processor->skips_until = command + words_in(command) + (command[1] & COUNT_MASK);
        break;
    case SET_SH_REG:
        set_registers(processor, command, SH_REGISTERS);
        break;
    case SET_UCONFIG_REG:
        set_registers(processor, command, UCONFIG_REGISTERS);
        break;
    case ATOMIC_MEM:
        processor->swapped_out = __atomic_exchange_n((uint64_t *)address_at(&command[2]),
                                                     pair_at(&command[4]), __ATOMIC_SEQ_CST);
        break;
    case COPY_DATA:
        copy_data(processor, command);
        break;
    case WAIT_REG_MEM:
        while (!is_wait_over(processor, command) && !LOAD_ACQUIRE(processor->execution->abandoned))
            clock_pause();
        break;
    case DMA_DATA:
        memcpy(address_at(&command[4]), address_at(&command[2]), command[6] & 0x3ffffff);
        break;
    case WRITE_DATA:
        write_data(processor, command);
        break;
    default:
        break;
    }
}

void pm4_execute(const struct execution *execution)
{
    /* The packet holds one command, an INDIRECT_BUFFER, which points to the others. */
    const uint32_t *first = address_at(&execution->packet.words[2]);
    const uint32_t *end = first + (execution->packet.words[4] & 0xfffff);

    for (uint32_t xcc = 0; xcc < the_model()->xccs; xcc++) {
        struct processor processor = {
            .execution = execution, .gpu = execution->entry.gpu, .xcc = xcc, .skips_until = first};
        for (const uint32_t *command = first; command < end; command += words_in(command))
            if (command >= processor.skips_until)
                execute(&processor, command);
    }
}

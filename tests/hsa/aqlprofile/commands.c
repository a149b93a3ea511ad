/* Writing PM4 commands, and the packets that point to them. */
#include "internal.h"

#include <stdlib.h>

enum {
    FORMAT_PM4 = 1,
    BUFFER_IS_VALID = 1 << 23,
    WORDS_AFTER_COMMAND = 10,
    CS_PARTIAL_FLUSH = 0x407
};

#define HEADER(opcode, words) (3U << 30 | ((uint32_t)(words)-2) << 16 | (opcode) << 8)
#define HALVES(address) (uint32_t)(uintptr_t)(address), (uint32_t)((uintptr_t)(address) >> 32)
#define EMIT(commands, ...) \
    append(commands, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)

static void append(struct commands *commands, const void *words, size_t count)
{
    uint32_t *longer = realloc(commands->words, (commands->count + count) * sizeof *longer);
    if (!longer)
        abort();
    memcpy(longer + commands->count, words, count * sizeof *longer);
    commands->words = longer;
    commands->count += count;
}

void emit_set(struct commands *commands, uint32_t address, uint32_t value)
{
    if (address >= UCONFIG_REGISTERS)
        EMIT(commands, HEADER(SET_UCONFIG_REG, 3), address - UCONFIG_REGISTERS, value);
    else
        EMIT(commands, HEADER(SET_SH_REG, 3), address - SH_REGISTERS, value);
}

void emit_set_many(struct commands *commands, uint32_t address, const void *values, size_t count)
{
    EMIT(commands, HEADER(WRITE_DATA, 4 + count), WRITE_ONE_ADDRESS, address, 0);
    append(commands, values, count);
    if (count % 2)
        EMIT(commands, 0xffff0000 | NOP << 8);
}

void emit_read(struct commands *commands, uint32_t address, const uint32_t *destination)
{
    EMIT(commands, HEADER(COPY_DATA, 6), PLACE_REGISTER | DESTINATION_MEMORY << 8, address, 0,
         HALVES(destination));
}

void emit_wait_for_kernels(struct commands *commands)
{
    EMIT(commands, HEADER(EVENT_WRITE, 2), CS_PARTIAL_FLUSH);
}

void emit_index(struct commands *commands, uint32_t engine, uint32_t instance)
{
    emit_set(commands, GRBM_GFX_INDEX,
             INDEX_ALL_ARRAYS | (engine == ALL ? INDEX_ALL_ENGINES : engine << 16) |
                 (instance == ALL ? INDEX_ALL_INSTANCES : instance));
}

size_t emit_begin_xcc(struct commands *commands, const struct agent *agent, uint32_t xcc)
{
    if (agent->xccs > 1)
        EMIT(commands, HEADER(PRED_EXEC, 2), 1U << (24 + xcc));
    return commands->count;
}

void emit_end_xcc(struct commands *commands, const struct agent *agent, size_t begin)
{
    if (agent->xccs > 1)
        commands->words[begin - 1] |= (uint32_t)(commands->count - begin);
}

void packet_point_to(struct aql_packet *packet, const void *words, size_t count)
{
    const uint32_t command[sizeof packet->command / 4] = {HEADER(INDIRECT_BUFFER, 4), HALVES(words),
                                                          BUFFER_IS_VALID | (uint32_t)count,
                                                          WORDS_AFTER_COMMAND};
    packet->format = FORMAT_PM4;
    memcpy(packet->command, command, sizeof command);
}

void packets_make(struct profile *profile, struct commands *lists,
                  struct aql_packet *const *packets, size_t count)
{
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += lists[i].count;
    uint32_t flags =
        AQL_DEVICE_ACCESS | AQL_HOST_ACCESS | (profile->copy ? AQL_HINT_NONCOHERENT : 0);
    uint32_t *next = profile_allocate(profile, words * sizeof *next, flags);

    for (size_t i = 0; next && i < count; next += lists[i++].count) {
        size_t bytes = lists[i].count * sizeof *next;
        if (profile->copy)
            profile->copy(next, lists[i].words, bytes, profile->user);
        else
            memcpy(next, lists[i].words, bytes);
        packet_point_to(packets[i], next, lists[i].count);
    }
    for (size_t i = 0; i < count; i++)
        free(lists[i].words);
}

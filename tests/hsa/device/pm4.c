/* The PM4 commands with which the runtime empties the buffer of PC samples. Others, such as the
 * cache flush after each load of code, have nothing to do here. */
#include "internal.h"

#include <string.h>

enum opcode {
    ATOMIC_MEM = 0x1e,
    WRITE_DATA = 0x37,
    WAIT_REG_MEM = 0x3c,
    COPY_DATA = 0x40,
    DMA_DATA = 0x50
};

static uint64_t pair_at(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static void *address_at(const uint32_t *words)
{
    return (void *)(pair_at(words) & ~UINT64_C(3));
}

static size_t words_in(const uint32_t *command)
{
    return (command[0] >> 16 & 0x3fff) + 2;
}

void pm4_execute(const struct execution *execution)
{
    /* The packet holds one command, which points to the others. */
    const uint32_t *command = address_at(&execution->packet.words[2]);
    const uint32_t *end = command + (execution->packet.words[4] & 0xfffff);
    uint64_t swapped_out = 0;

    for (; command < end; command += words_in(command)) {
        switch (command[0] >> 8 & 0xff) {
        case ATOMIC_MEM:
            swapped_out = __atomic_exchange_n((uint64_t *)address_at(&command[2]),
                                              pair_at(&command[4]), __ATOMIC_SEQ_CST);
            break;
        case COPY_DATA:
            *(uint64_t *)address_at(&command[4]) = swapped_out;
            break;
        case WAIT_REG_MEM:
            while (LOAD_ACQUIRE((uint32_t *)address_at(&command[2])) != command[4] &&
                   !LOAD_ACQUIRE(execution->abandoned))
                clock_pause();
            break;
        case DMA_DATA:
            memcpy(address_at(&command[4]), address_at(&command[2]), command[6] & 0x3ffffff);
            break;
        case WRITE_DATA:
            STORE_RELEASE((uint32_t *)address_at(&command[2]), command[4]);
            break;
        default:
            break;
        }
    }
}

/* Takes an access to the units that GRBM_GFX_INDEX has chosen. The registers belong to the GPU, so
 * the commands of two queues disturb each other. */
#include "internal.h"

pthread_mutex_t register_lock = PTHREAD_MUTEX_INITIALIZER;

static uint32_t indexes[SIMULATED_GPUS][SIMULATED_MOST_XCCS];

static struct bank chosen_bank(uint32_t gpu, uint32_t xcc)
{
    uint32_t index = indexes[gpu][xcc];
    return (struct bank){
        .gpu = gpu,
        .unit = {.xcc = xcc, .engine = index >> 16 & 0xff, .instance = index & 0xff},
        .all_engines = index & INDEX_ALL_ENGINES,
        .all_instances = index & INDEX_ALL_INSTANCES};
}

void register_write(uint32_t gpu, uint32_t xcc, uint64_t address, uint32_t value)
{
    if (address > UINT16_MAX)
        return;
    if (address == COMPUTE_PERFCOUNT_ENABLE && xcc == 0)
        journal_add(
            &(struct journal_entry){.kind = JOURNAL_QUEUE_COUNTS, .gpu = gpu, .amount = value});

    pthread_mutex_lock(&register_lock);
    if (address == GRBM_GFX_INDEX)
        indexes[gpu][xcc] = value;
    struct bank bank = chosen_bank(gpu, xcc);
    counters_write(bank, (uint32_t)address, value);
    trace_write(bank, (uint32_t)address, value);
    streaming_write(bank, (uint32_t)address, value);
    pthread_mutex_unlock(&register_lock);
}

uint32_t register_read(uint32_t gpu, uint32_t xcc, uint64_t address)
{
    if (address > UINT16_MAX)
        return 0;
    pthread_mutex_lock(&register_lock);
    struct bank bank = chosen_bank(gpu, xcc);
    uint32_t value = counters_read(bank, (uint32_t)address) | trace_read(bank, (uint32_t)address);
    pthread_mutex_unlock(&register_lock);
    return value;
}

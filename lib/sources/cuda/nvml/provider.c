/* The counters of NVIDIA's GPUs that NVML has. They are the whole device's, whoever uses it. */
#include "base/map.h"
#include "base/sync.h"
#include "sources/cuda/nvml/library.h"

#include <prof/counters.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The PCIe counters have 32 bits, which a Gen5 x16 link runs through in 67 ms. */
#define WRAP_WATCH_INTERVAL (25 * PROF_MILLISECOND)

static const struct counter {
    const char *name;
    const char *unit;
    const char *description;
    double scale;
    enum prof_nvml_query query;
    unsigned which;
    bool is_cumulative;
    bool wraps_quickly;
} counters[] = {
    {"pcie_rx_bytes", "bytes", "received over PCIe", 1, PROF_NVML_FIELD, 198, true, true},
    {"pcie_tx_bytes", "bytes", "sent over PCIe", 1, PROF_NVML_FIELD, 197, true, true},
    {"nvlink_rx_bytes", "bytes", "received over NVLink", 1024, PROF_NVML_FIELD, 139, true, false},
    {"nvlink_tx_bytes", "bytes", "sent over NVLink", 1024, PROF_NVML_FIELD, 138, true, false},
    {"power", "W", "drawn by the GPU now", 1e-3, PROF_NVML_FIELD, 186, false, false},
    {"energy", "J", "used by the GPU", 1e-3, PROF_NVML_FIELD, 83, true, false},
    {"clock", "MHz", "of the multiprocessors", 1, PROF_NVML_CLOCK, 1, false, false},
    {"memory_clock", "MHz", "of the memory", 1, PROF_NVML_CLOCK, 2, false, false},
    {"temperature", "C", "of the die", 1, PROF_NVML_TEMPERATURE, 0, false, false},
    {"busy", "%", "time in which a kernel ran", 1, PROF_NVML_BUSY, 0, false, false},
    {"memory_busy", "%", "time in which memory was accessed", 1, PROF_NVML_BUSY, 1, false, false},
    {"memory_used", "bytes", "allocated device memory", 1, PROF_NVML_MEMORY_USED, 0, false, false},
};

#define COUNTER_COUNT (sizeof counters / sizeof *counters)

/* A 32-bit counter, widened by reading it often enough. */
struct total {
    uint64_t key; /* a copy, since the sampler rewrites the readings while the watcher runs */
    bool is_known;
    uint64_t value;
};

struct state {
    pthread_mutex_t mutex; /* for the totals */
    bool has_watcher;
    struct prof_periodic watcher;
    size_t count;
    struct total totals[]; /* one for each reading */
};

/* A key is the device and the counter's index. */
static const struct counter *counter_of(uint64_t key)
{
    return &counters[(uint32_t)key];
}

static int read_key(uint64_t key, uint64_t *value)
{
    const struct counter *counter = counter_of(key);
    return prof_nvml_read((unsigned)(key >> 32), counter->query, counter->which, value);
}

static prof_counter_spec spec_of(uint64_t key)
{
    const struct counter *counter = counter_of(key);
    return (prof_counter_spec){.size = sizeof(prof_counter_spec),
                               .name = counter->name,
                               .unit = counter->unit,
                               .description = counter->description,
                               .key = key,
                               .scale = counter->scale,
                               .flags = counter->is_cumulative ? PROF_COUNTER_CUMULATIVE : 0};
}

static bool list_device(unsigned device, prof_counter_visitor *visit, void *context)
{
    struct prof_nvml_identity identity;
    if (prof_nvml_identify(device, &identity) != 0)
        return false;
    prof_agent_info agent = {.type = PROF_AGENT_GPU,
                             .index = device,
                             .name = identity.name,
                             .vendor = "NVIDIA",
                             .pci_address = identity.pci_address};
    for (uint32_t i = 0; i < COUNTER_COUNT; i++) {
        prof_counter_spec spec = spec_of(prof_pair(device, i));
        uint64_t value;
        int error = read_key(spec.key, &value);
        char reason[128];
        snprintf(reason, sizeof reason, "NVML says: %s", prof_nvml_error_text(error));
        spec.agent = &agent;
        spec.reason = error ? reason : NULL;
        visit(&spec, context);
    }
    return true;
}

static void list(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    char reason[256] = "NVML finds no GPU";
    bool has_device = false;
    if (prof_nvml_open(reason, sizeof reason)) {
        unsigned count = 0;
        prof_nvml_device_count(&count);
        for (unsigned device = 0; device < count; device++)
            has_device |= list_device(device, visit, context);
        prof_nvml_close();
    }
    for (uint32_t i = 0; i < COUNTER_COUNT && !has_device; i++) {
        prof_counter_spec spec = spec_of(i);
        spec.reason = reason;
        visit(&spec, context);
    }
}

static bool update_total(struct total *total)
{
    uint64_t value;
    if (read_key(total->key, &value) != 0)
        return false;
    total->value = total->is_known ? total->value + (uint32_t)(value - total->value) : value;
    total->is_known = true;
    return true;
}

static void watch_wraps(void *argument)
{
    struct state *state = argument;
    do {
        prof_lock(&state->mutex);
        for (size_t i = 0; i < state->count; i++)
            if (counter_of(state->totals[i].key)->wraps_quickly)
                update_total(&state->totals[i]);
        prof_unlock(&state->mutex);
    } while (prof_periodic_rest(&state->watcher, WRAP_WATCH_INTERVAL));
}

static void close_set(prof_counter_set *set)
{
    struct state *state = set->state;
    if (state && state->has_watcher)
        prof_periodic_stop(&state->watcher);
    free(state);
    prof_nvml_close();
}

static bool start_watcher_if_needed(struct state *state)
{
    bool is_needed = false;
    for (size_t i = 0; i < state->count; i++)
        is_needed |= counter_of(state->totals[i].key)->wraps_quickly;
    state->has_watcher =
        is_needed && prof_spawn(&state->watcher.thread, "prof-nvml", watch_wraps, state) == 0;
    return state->has_watcher == is_needed;
}

static int open_set(prof_counter_set *set)
{
    if (!prof_nvml_open(set->reason, sizeof set->reason))
        return -ENODEV;
    struct state *state = calloc(1, sizeof *state + set->count * sizeof *state->totals);
    set->state = state;
    for (; state && state->count < set->count; state->count++)
        state->totals[state->count].key = set->readings[state->count].key;
    if (state && start_watcher_if_needed(state))
        return 0;
    snprintf(set->reason, sizeof set->reason, "out of memory or threads");
    close_set(set);
    return -ENOMEM;
}

static void read_set(prof_counter_set *set)
{
    struct state *state = set->state;
    for (size_t i = 0; i < set->count; i++) {
        prof_counter_reading *reading = &set->readings[i];
        bool is_read;
        if (counter_of(reading->key)->wraps_quickly) {
            prof_lock(&state->mutex);
            is_read = update_total(&state->totals[i]);
            reading->value.u = state->totals[i].value;
            prof_unlock(&state->mutex);
        } else {
            is_read = read_key(reading->key, &reading->value.u) == 0;
        }
        reading->type = is_read ? PROF_ARG_UINT : 0;
    }
}

const prof_counter_provider prof_nvml_provider = {.size = sizeof prof_nvml_provider,
                                                  .name = "nvml",
                                                  .list = list,
                                                  .open = open_set,
                                                  .read = read_set,
                                                  .close = close_set};

#include "sources/hsa/operations/operation.h"

#include "base/map.h"
#include "sources/gpu/gpu.h"

#include <stdlib.h>

/* Only copies need an interrupt. The driver has a few thousand of those for the whole process. */
enum pool {
    DISPATCH_POOL,
    COPY_POOL,
    POOL_COUNT
};

#define ABANDONED 0

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_hsa_operation *pools[POOL_COUNT];
static uint32_t generation = ABANDONED + 1;
static struct prof_map stand_ins; /* by the program's signal; each holds a reference */
static _Atomic bool has_stand_ins;

/* The runtime touches a signal after it has changed the value, by when the program may have seen
 * the change and be destroying it. */
static pthread_mutex_t completing = PTHREAD_MUTEX_INITIALIZER;

static enum pool pool_of(uint16_t kind)
{
    return kind == PROF_KIND_COPY ? COPY_POOL : DISPATCH_POOL;
}

static struct prof_hsa_operation *create_operation(enum pool pool)
{
    struct prof_hsa_operation *operation = malloc(sizeof *operation);
    uint64_t attributes = pool == COPY_POOL ? 0 : HSA_SIGNAL_WITHOUT_INTERRUPT;
    if (operation &&
        HSA(amd_signal_create)(1, 0, NULL, attributes, &operation->signal) == HSA_SUCCESS)
        return operation;
    free(operation);
    return NULL;
}

struct prof_hsa_operation *prof_hsa_operation_take(uint16_t kind,
                                                   const struct prof_hsa_agent *agent)
{
    enum pool pool = pool_of(kind);
    prof_lock(&mutex);
    uint32_t current_generation = generation;
    struct prof_hsa_operation *operation = pools[pool];
    if (operation)
        pools[pool] = operation->next;
    prof_unlock(&mutex);
    if (!operation)
        operation = create_operation(pool);
    if (!operation) {
        prof_gpu_emit_loss(kind, agent->id, PROF_LOSS_NO_MEMORY, 1, "no HSA signal was to be had");
        return NULL;
    }

    uint32_t size = kind == PROF_KIND_COPY ? sizeof(prof_copy) : sizeof(prof_dispatch);
    *operation = (struct prof_hsa_operation){.signal = operation->signal,
                                             .references = 1,
                                             .pool_generation = current_generation,
                                             .agent = agent};
    memset(&operation->record, 0, sizeof operation->record);
    operation->record.header = (prof_record){.size = size, .kind = kind, .agent = agent->id};

    /* Relaxed: the runtime's release of the packet publishes these. */
    struct hsa_signal_block *block = prof_hsa_signal_block(operation->signal);
    atomic_store_explicit(&block->start_tick, 0, memory_order_relaxed);
    atomic_store_explicit(&block->end_tick, 0, memory_order_relaxed);
    atomic_store_explicit(&block->value, 1, memory_order_relaxed);
    return operation;
}

void prof_hsa_operation_retain(struct prof_hsa_operation *operation)
{
    prof_lock(&mutex);
    operation->references++;
    prof_unlock(&mutex);
}

static void release_locked(struct prof_hsa_operation *operation)
{
    if (!operation || --operation->references)
        return;
    if (operation->pool_generation != generation) {
        free(operation);
        return;
    }
    enum pool pool = pool_of(operation->record.header.kind);
    operation->next = pools[pool];
    pools[pool] = operation;
}

void prof_hsa_operation_release(struct prof_hsa_operation *operation)
{
    prof_lock(&mutex);
    release_locked(operation);
    prof_unlock(&mutex);
}

void prof_hsa_operation_abandon(struct prof_hsa_operation *operation)
{
    prof_lock(&mutex);
    operation->pool_generation = ABANDONED;
    release_locked(operation);
    prof_unlock(&mutex);
}

static struct prof_hsa_operation *stand_in_of(hsa_handle own_signal)
{
    return (struct prof_hsa_operation *)(uintptr_t)prof_map_get(&stand_ins, own_signal);
}

void prof_hsa_redirect_times(hsa_handle own_signal, struct prof_hsa_operation *stand_in)
{
    if (!own_signal || (!stand_in && !atomic_load(&has_stand_ins)))
        return;
    prof_lock(&mutex);
    struct prof_hsa_operation *previous = stand_in_of(own_signal);
    if (stand_in && prof_map_set(&stand_ins, own_signal, (uintptr_t)stand_in))
        stand_in->references++;
    else if (previous)
        prof_map_remove(&stand_ins, own_signal);
    release_locked(previous);
    if (atomic_load(&has_stand_ins) != (stand_ins.count > 0))
        atomic_store(&has_stand_ins, stand_ins.count > 0);
    prof_unlock(&mutex);
}

void prof_hsa_operation_complete(const struct prof_hsa_operation *operation, int64_t value)
{
    pthread_mutex_lock(&completing);
    HSA(signal_subtract_screlease)(operation->own_signal, 1 - value);
    pthread_mutex_unlock(&completing);
}

static hsa_handle signal_with_times(hsa_handle own_signal)
{
    if (!own_signal || !atomic_load(&has_stand_ins))
        return own_signal;
    prof_lock(&mutex);
    const struct prof_hsa_operation *stand_in = stand_in_of(own_signal);
    hsa_handle signal = stand_in ? stand_in->signal : own_signal;
    prof_unlock(&mutex);
    return signal;
}

static hsa_status get_dispatch_time(hsa_handle agent, hsa_handle signal, struct hsa_times *times)
{
    return HSA(amd_profiling_get_dispatch_time)(agent, signal_with_times(signal), times);
}

static hsa_status get_copy_time(hsa_handle signal, struct hsa_times *times)
{
    return HSA(amd_profiling_get_async_copy_time)(signal_with_times(signal), times);
}

static hsa_status destroy_signal(hsa_handle signal)
{
    prof_hsa_redirect_times(signal, NULL);
    pthread_mutex_lock(&completing);
    pthread_mutex_unlock(&completing);
    return HSA(signal_destroy)(signal);
}

void prof_hsa_operations_hook(void)
{
    HSA_HOOK(amd_profiling_get_dispatch_time, get_dispatch_time);
    HSA_HOOK(amd_profiling_get_async_copy_time, get_copy_time);
    HSA_HOOK(signal_destroy, destroy_signal);
}

void prof_hsa_operations_clear(void)
{
    prof_lock(&mutex);
    for (size_t i = 0; i < stand_ins.capacity; i++)
        if (stand_ins.entries[i].key)
            release_locked((struct prof_hsa_operation *)(uintptr_t)stand_ins.entries[i].value);
    prof_map_free(&stand_ins);
    atomic_store(&has_stand_ins, false);
    for (int pool = 0; pool < POOL_COUNT; pool++) {
        while (pools[pool]) {
            struct prof_hsa_operation *operation = pools[pool];
            pools[pool] = operation->next;
            HSA(signal_destroy)(operation->signal);
            free(operation);
        }
    }
    generation++;
    prof_unlock(&mutex);
}

#include "base/clock.h"
#include "base/map.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/runtime/agents.h"
#include "sources/hsa/runtime/api_calls.h"

/* A free names only the address. So sizes and agents are kept even without a session, for one that
 * starts later. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map bytes_by_address;
static struct prof_map agent_by_address;

/* Beside the agent's id, for fine-grained memory of a GPU. Such an allocation holds the mutex. */
#define IS_FINE (UINT64_C(1) << 32)
static pthread_mutex_t fine_mutex = PTHREAD_MUTEX_INITIALIZER;

struct allocation {
    prof_allocation record;
    bool is_fine;
};

static struct allocation begin(enum prof_hsa_function function, uint32_t operation)
{
    return (struct allocation){
        .record = {.header = {.size = sizeof(prof_allocation), .kind = PROF_KIND_ALLOCATION},
                   .start_ns = prof_local_now(),
                   .name = prof_hsa_function_name(function),
                   .operation = operation}};
}

static void emit(prof_allocation *record)
{
    if (!prof_hsa_is_tracing())
        return;
    record->end_ns = prof_local_now();
    struct prof_context context = prof_capture_context();
    record->header.thread = context.thread;
    record->region = context.region;
    record->correlation = context.correlation;
    prof_capture_emit(&record->header);
}

static void remember(const struct allocation *allocation)
{
    const prof_allocation *record = &allocation->record;
    if (!record->address || !record->bytes)
        return;
    prof_lock(&mutex);
    prof_map_set(&bytes_by_address, record->address, record->bytes);
    if (record->header.agent)
        prof_map_set(&agent_by_address, record->address,
                     record->header.agent | (allocation->is_fine ? IS_FINE : 0));
    prof_unlock(&mutex);
}

static struct allocation begin_allocation(enum prof_hsa_function function, hsa_handle pool,
                                          size_t bytes)
{
    struct allocation allocation = begin(function, PROF_ALLOCATION_ALLOCATE);
    allocation.record.header.agent = prof_hsa_pool_owner(pool, &allocation.is_fine);
    allocation.record.bytes = bytes;
    if (allocation.is_fine)
        pthread_mutex_lock(&fine_mutex);
    return allocation;
}

/* `address` points to a pointer or a handle. */
static hsa_status end_allocation(struct allocation *allocation, hsa_status status,
                                 const void *address)
{
    if (status == HSA_SUCCESS)
        memcpy(&allocation->record.address, address, sizeof allocation->record.address);
    remember(allocation);
    if (allocation->is_fine)
        pthread_mutex_unlock(&fine_mutex);
    if (status == HSA_SUCCESS)
        emit(&allocation->record);
    return status;
}

/* The allocation is forgotten first, since another thread may get the address as soon as it is
 * free. */
static struct allocation begin_free(enum prof_hsa_function function, uint64_t address)
{
    struct allocation allocation = begin(function, PROF_ALLOCATION_FREE);
    allocation.record.address = address;
    if (!address)
        return allocation;
    prof_lock(&mutex);
    allocation.record.bytes = prof_map_get(&bytes_by_address, address);
    const uint64_t owner = prof_map_get(&agent_by_address, address);
    prof_map_remove(&bytes_by_address, address);
    prof_map_remove(&agent_by_address, address);
    prof_unlock(&mutex);
    allocation.record.header.agent = (uint32_t)owner;
    allocation.is_fine = owner & IS_FINE;
    return allocation;
}

static hsa_status end_free(struct allocation *allocation, hsa_status status)
{
    if (status != HSA_SUCCESS)
        remember(allocation);
    else if (allocation->record.address)
        emit(&allocation->record);
    return status;
}

static hsa_status allocate_in_region(hsa_handle region, size_t bytes, void **memory)
{
    struct allocation allocation = begin_allocation(PROF_HSA_FN_memory_allocate, region, bytes);
    return end_allocation(&allocation, HSA(memory_allocate)(region, bytes, memory), memory);
}

static hsa_status allocate_in_pool(hsa_handle pool, size_t bytes, uint32_t flags, void **memory)
{
    struct allocation allocation =
        begin_allocation(PROF_HSA_FN_amd_memory_pool_allocate, pool, bytes);
    return end_allocation(&allocation, HSA(amd_memory_pool_allocate)(pool, bytes, flags, memory),
                          memory);
}

/* Memory that is mapped later has no address yet, so its handle stands for one. */
static hsa_status allocate_unmapped(hsa_handle pool, size_t bytes, uint32_t type, uint64_t flags,
                                    hsa_handle *memory)
{
    struct allocation allocation =
        begin_allocation(PROF_HSA_FN_amd_vmem_handle_create, pool, bytes);
    return end_allocation(&allocation,
                          HSA(amd_vmem_handle_create)(pool, bytes, type, flags, memory), memory);
}

static hsa_status free_in_region(void *memory)
{
    struct allocation allocation = begin_free(PROF_HSA_FN_memory_free, (uintptr_t)memory);
    return end_free(&allocation, HSA(memory_free)(memory));
}

static hsa_status free_in_pool(void *memory)
{
    struct allocation allocation = begin_free(PROF_HSA_FN_amd_memory_pool_free, (uintptr_t)memory);
    return end_free(&allocation, HSA(amd_memory_pool_free)(memory));
}

static hsa_status free_unmapped(hsa_handle memory)
{
    struct allocation allocation = begin_free(PROF_HSA_FN_amd_vmem_handle_release, memory);
    return end_free(&allocation, HSA(amd_vmem_handle_release)(memory));
}

bool prof_hsa_fine_memory_lock(uint32_t agent)
{
    pthread_mutex_lock(&fine_mutex);
    bool has_any = false;
    prof_lock(&mutex);
    for (size_t i = 0; i < agent_by_address.capacity; i++)
        has_any |= agent_by_address.entries[i].key &&
                   agent_by_address.entries[i].value == (agent | IS_FINE);
    prof_unlock(&mutex);
    return has_any;
}

void prof_hsa_fine_memory_unlock(void)
{
    pthread_mutex_unlock(&fine_mutex);
}

void prof_hsa_allocations_hook(void)
{
    HSA_HOOK(memory_allocate, allocate_in_region);
    HSA_HOOK(memory_free, free_in_region);
    HSA_HOOK(amd_memory_pool_allocate, allocate_in_pool);
    HSA_HOOK(amd_memory_pool_free, free_in_pool);
    HSA_HOOK(amd_vmem_handle_create, allocate_unmapped);
    HSA_HOOK(amd_vmem_handle_release, free_unmapped);
}

void prof_hsa_allocations_clear(void)
{
    prof_lock(&mutex);
    prof_map_free(&bytes_by_address);
    prof_map_free(&agent_by_address);
    prof_unlock(&mutex);
}

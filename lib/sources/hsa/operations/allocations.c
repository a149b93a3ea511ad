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

static prof_allocation begin(enum prof_hsa_function function, uint32_t operation)
{
    return (prof_allocation){
        .header = {.size = sizeof(prof_allocation), .kind = PROF_KIND_ALLOCATION},
        .start_ns = prof_local_now(),
        .name = prof_hsa_function_name(function),
        .operation = operation};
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

static void remember(const prof_allocation *record)
{
    if (!record->address || !record->bytes)
        return;
    prof_lock(&mutex);
    prof_map_set(&bytes_by_address, record->address, record->bytes);
    if (record->header.agent)
        prof_map_set(&agent_by_address, record->address, record->header.agent);
    prof_unlock(&mutex);
}

static void end_allocation(prof_allocation *record, hsa_handle pool, uint64_t address, size_t bytes)
{
    record->header.agent = prof_hsa_pool_owner(pool);
    record->address = address;
    record->bytes = bytes;
    remember(record);
    emit(record);
}

/* The allocation is forgotten first, since another thread may get the address as soon as it is
 * free. */
static prof_allocation begin_free(enum prof_hsa_function function, uint64_t address)
{
    prof_allocation record = begin(function, PROF_ALLOCATION_FREE);
    record.address = address;
    if (!address)
        return record;
    prof_lock(&mutex);
    record.bytes = prof_map_get(&bytes_by_address, address);
    record.header.agent = (uint32_t)prof_map_get(&agent_by_address, address);
    prof_map_remove(&bytes_by_address, address);
    prof_map_remove(&agent_by_address, address);
    prof_unlock(&mutex);
    return record;
}

static hsa_status end_free(prof_allocation *record, hsa_status status)
{
    if (status != HSA_SUCCESS)
        remember(record);
    else if (record->address)
        emit(record);
    return status;
}

static hsa_status allocate_in_region(hsa_handle region, size_t bytes, void **memory)
{
    prof_allocation record = begin(PROF_HSA_FN_memory_allocate, PROF_ALLOCATION_ALLOCATE);
    hsa_status status = HSA(memory_allocate)(region, bytes, memory);
    if (status == HSA_SUCCESS)
        end_allocation(&record, region, (uintptr_t)*memory, bytes);
    return status;
}

static hsa_status allocate_in_pool(hsa_handle pool, size_t bytes, uint32_t flags, void **memory)
{
    prof_allocation record = begin(PROF_HSA_FN_amd_memory_pool_allocate, PROF_ALLOCATION_ALLOCATE);
    hsa_status status = HSA(amd_memory_pool_allocate)(pool, bytes, flags, memory);
    if (status == HSA_SUCCESS)
        end_allocation(&record, pool, (uintptr_t)*memory, bytes);
    return status;
}

/* Memory that is mapped later has no address yet, so its handle stands for one. */
static hsa_status allocate_unmapped(hsa_handle pool, size_t bytes, uint32_t type, uint64_t flags,
                                    hsa_handle *memory)
{
    prof_allocation record = begin(PROF_HSA_FN_amd_vmem_handle_create, PROF_ALLOCATION_ALLOCATE);
    hsa_status status = HSA(amd_vmem_handle_create)(pool, bytes, type, flags, memory);
    if (status == HSA_SUCCESS)
        end_allocation(&record, pool, *memory, bytes);
    return status;
}

static hsa_status free_in_region(void *memory)
{
    prof_allocation record = begin_free(PROF_HSA_FN_memory_free, (uintptr_t)memory);
    return end_free(&record, HSA(memory_free)(memory));
}

static hsa_status free_in_pool(void *memory)
{
    prof_allocation record = begin_free(PROF_HSA_FN_amd_memory_pool_free, (uintptr_t)memory);
    return end_free(&record, HSA(amd_memory_pool_free)(memory));
}

static hsa_status free_unmapped(hsa_handle memory)
{
    prof_allocation record = begin_free(PROF_HSA_FN_amd_vmem_handle_release, memory);
    return end_free(&record, HSA(amd_vmem_handle_release)(memory));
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

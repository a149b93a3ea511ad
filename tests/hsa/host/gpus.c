/* The runtime, its agents and their memory. */
#include "owned.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_GPUS = 16,
    MAX_OWNED = 1024,
    ARGUMENT_SLOTS = 1 << 17,
    ARGUMENT_SLOT_BYTES = 64
};

static struct machine {
    hsa_agent_t cpu;
    hsa_amd_memory_pool_t shared_pool;
    struct gpu gpus[MAX_GPUS];
    unsigned gpu_count;
    char *arguments;
    struct {
        owned_destructor *destroy;
        uint64_t handle;
    } owned[MAX_OWNED];
    unsigned owned_count;
} machine;

static pthread_mutex_t owned_lock = PTHREAD_MUTEX_INITIALIZER;

void gpus_check(hsa_status_t status, const char *what, const char *file, int line)
{
    if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
        return;
    fprintf(stderr, "%s:%d: %s gave HSA status %#x\n", file, line, what, (unsigned)status);
    abort();
}

void gpus_own(owned_destructor *destroy, uint64_t handle)
{
    pthread_mutex_lock(&owned_lock);
    HSA_OK(machine.owned_count < MAX_OWNED ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR);
    machine.owned[machine.owned_count].destroy = destroy;
    machine.owned[machine.owned_count++].handle = handle;
    pthread_mutex_unlock(&owned_lock);
}

void gpus_disown(uint64_t handle)
{
    pthread_mutex_lock(&owned_lock);
    for (unsigned i = 0; i < machine.owned_count; i++)
        if (machine.owned[i].handle == handle)
            machine.owned[i].destroy = NULL;
    pthread_mutex_unlock(&owned_lock);
}

struct pool_search {
    uint32_t flag;
    hsa_amd_memory_pool_t found;
};

static hsa_status_t try_pool(hsa_amd_memory_pool_t pool, void *argument)
{
    struct pool_search *search = argument;
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GROUP;
    uint32_t flags = 0;
    HSA_OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    if (segment == HSA_AMD_SEGMENT_GLOBAL)
        HSA_OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (!(flags & search->flag))
        return HSA_STATUS_SUCCESS;
    search->found = pool;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_amd_memory_pool_t pool_of(hsa_agent_t agent, uint32_t flag)
{
    struct pool_search search = {.flag = flag};
    HSA_OK(hsa_amd_agent_iterate_memory_pools(agent, try_pool, &search));
    return search.found;
}

static hsa_status_t add_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type = HSA_DEVICE_TYPE_DSP;
    char name[64] = "";
    HSA_OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    HSA_OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name));

    if (type == HSA_DEVICE_TYPE_CPU && !machine.cpu.handle) {
        machine.cpu = agent;
        machine.shared_pool = pool_of(agent, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    } else if (strcmp(name, gpus_architecture()) == 0 && machine.gpu_count < MAX_GPUS) {
        machine.gpus[machine.gpu_count++] =
            (struct gpu){.agent = agent,
                         .memory = pool_of(agent, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)};
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t free_memory(uint64_t address)
{
    return hsa_amd_memory_pool_free((void *)address);
}

static void *allocate(hsa_amd_memory_pool_t pool, size_t bytes)
{
    hsa_agent_t agents[MAX_GPUS];
    for (unsigned i = 0; i < machine.gpu_count; i++)
        agents[i] = machine.gpus[i].agent;

    void *memory = NULL;
    HSA_OK(hsa_amd_memory_pool_allocate(pool, bytes, 0, &memory));
    if (machine.gpu_count > 0)
        HSA_OK(hsa_amd_agents_allow_access(machine.gpu_count, agents, NULL, memory));
    gpus_own(free_memory, (uintptr_t)memory);
    return memory;
}

void *gpus_shared_memory(size_t bytes)
{
    return memset(allocate(machine.shared_pool, bytes), 0, bytes);
}

void *gpus_device_memory(const struct gpu *gpu, size_t bytes)
{
    return allocate(gpu->memory, bytes);
}

struct job *gpus_next_argument(void)
{
    static atomic_uint used;
    /* Relaxed: it only hands out distinct slots. */
    size_t slot = atomic_fetch_add_explicit(&used, 1, memory_order_relaxed) % ARGUMENT_SLOTS;
    return (struct job *)(machine.arguments + slot * ARGUMENT_SLOT_BYTES);
}

void gpus_open(void)
{
    HSA_OK(hsa_init());
    HSA_OK(hsa_iterate_agents(add_agent, NULL));
    machine.arguments = allocate(machine.shared_pool, ARGUMENT_SLOTS * ARGUMENT_SLOT_BYTES);
    for (unsigned i = 0; i < machine.gpu_count; i++)
        gpus_load_code(&machine.gpus[i], FROM_FILE);
}

void gpus_close(void)
{
    for (unsigned i = machine.owned_count; i-- > 0;)
        if (machine.owned[i].destroy)
            HSA_OK(machine.owned[i].destroy(machine.owned[i].handle));
    for (unsigned i = 0; i < machine.gpu_count; i++)
        gpus_unload_code(&machine.gpus[i]);
    memset(&machine, 0, sizeof machine);
    HSA_OK(hsa_shut_down());
}

unsigned gpus_count(void)
{
    return machine.gpu_count;
}

struct gpu *gpus_at(unsigned index)
{
    HSA_OK(index < machine.gpu_count ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_AGENT);
    return &machine.gpus[index];
}

hsa_agent_t gpus_cpu(void)
{
    return machine.cpu;
}

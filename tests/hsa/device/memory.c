/* Memory of every kind is anonymous host memory, which the GPUs see at the same address. */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

struct block {
    struct block *next;
    HsaPointerInfo info;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;

static HSAKMT_STATUS remember(HSA_POINTER_TYPE type, uint32_t node, HsaMemFlags flags,
                              void *address, uint64_t bytes)
{
    static const HSAuint32 gpu_nodes[SIMULATED_GPUS] = {1, 2};
    struct block *block = malloc(sizeof *block);
    if (!block)
        return HSAKMT_STATUS_NO_MEMORY;
    block->info = (HsaPointerInfo){.Type = type,
                                   .Node = node,
                                   .MemFlags = flags,
                                   .CPUAddress = address,
                                   .GPUAddress = (uintptr_t)address,
                                   .SizeInBytes = bytes,
                                   .NMappedNodes = 1,
                                   .MappedNodes = &gpu_nodes[node ? GPU_OF_NODE(node) : 0]};
    pthread_mutex_lock(&lock);
    block->next = blocks;
    blocks = block;
    pthread_mutex_unlock(&lock);
    return HSAKMT_STATUS_SUCCESS;
}

/* Returns its size, or 0 if there is no such block. */
static uint64_t forget(HSA_POINTER_TYPE type, const void *address)
{
    pthread_mutex_lock(&lock);
    struct block **link = &blocks;
    while (*link && ((*link)->info.CPUAddress != address || (*link)->info.Type != type))
        link = &(*link)->next;
    struct block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&lock);

    uint64_t bytes = block ? block->info.SizeInBytes : 0;
    free(block);
    return bytes;
}

/* Needs the lock. */
static struct block *block_around(const void *address)
{
    struct block *block = blocks;
    while (block && (uintptr_t)address - block->info.GPUAddress >= block->info.SizeInBytes)
        block = block->next;
    return block;
}

THUNK_CALL hsaKmtAllocMemory(HSAuint32 node, HSAuint64 bytes, HsaMemFlags flags, void **address)
{
    /* Gigabytes of scratch are asked for, and never touched. */
    void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return HSAKMT_STATUS_NO_MEMORY;
    *address = mapping;
    return remember(HSA_POINTER_ALLOCATED, node, flags, mapping, bytes);
}

THUNK_CALL hsaKmtAllocMemoryAlign(HSAuint32 node, HSAuint64 bytes, HSAuint64 alignment,
                                  HsaMemFlags flags, void **address)
{
    (void)alignment;
    return hsaKmtAllocMemory(node, bytes, flags, address);
}

THUNK_CALL hsaKmtFreeMemory(void *address, HSAuint64 claimed_bytes)
{
    (void)claimed_bytes;
    uint64_t bytes = forget(HSA_POINTER_ALLOCATED, address);
    if (bytes)
        munmap(address, bytes);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtRegisterMemoryWithFlags(void *address, HSAuint64 bytes, HsaMemFlags flags)
{
    return remember(HSA_POINTER_REGISTERED_USER, CPU_NODE, flags, address, bytes);
}

THUNK_CALL hsaKmtDeregisterMemory(void *address)
{
    forget(HSA_POINTER_REGISTERED_USER, address);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtMapMemoryToGPU(void *address, HSAuint64 bytes, HSAuint64 *gpu_address)
{
    (void)bytes;
    if (gpu_address)
        *gpu_address = (uintptr_t)address;
    return HSAKMT_STATUS_SUCCESS;
}

/* The list of nodes that follows does not matter: every GPU sees everything. */
THUNK_CALL hsaKmtMapMemoryToGPUNodes(void *address, HSAuint64 bytes, HSAuint64 *gpu_address)
{
    return hsaKmtMapMemoryToGPU(address, bytes, gpu_address);
}

THUNK_CALL hsaKmtQueryPointerInfo(const void *address, HsaPointerInfo *info)
{
    pthread_mutex_lock(&lock);
    const struct block *block = block_around(address);
    *info = block ? block->info : (HsaPointerInfo){.Type = HSA_POINTER_UNKNOWN};
    pthread_mutex_unlock(&lock);
    return block ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_ERROR;
}

THUNK_CALL hsaKmtSetMemoryUserData(const void *address, void *user)
{
    pthread_mutex_lock(&lock);
    struct block *block = block_around(address);
    if (block)
        block->info.UserData = user;
    pthread_mutex_unlock(&lock);
    return block ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_ERROR;
}

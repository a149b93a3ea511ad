/* Each struct used here is the oldest that has our fields. Newer ones only add to its end. */
#include "sources/cuda/activity/translate.h"

#include "base/map.h"
#include "sources/cuda/calls/origins.h"
#include "sources/cuda/devices.h"
#include "sources/cuda/kernels.h"
#include "sources/gpu/gpu.h"

#include <stdio.h>

static pthread_mutex_t streams_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map streams;
static uint64_t kernel_count;

static uint32_t add_stream(uint64_t key, uint32_t agent, uint32_t handle)
{
    char name[32];
    snprintf(name, sizeof name, "stream %u", handle);
    prof_stream_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_STREAM, .agent = agent},
        .id = prof_source_new_id(PROF_KIND_STREAM),
        .process = PROF_OWN_PROCESS,
        .name = name,
        .handle = handle};
    if (!prof_map_set(&streams, key, info.id))
        return 0;
    prof_source_keep_description(&info.header);
    return info.id;
}

static uint32_t stream_id(uint32_t agent, uint32_t context, uint32_t handle)
{
    uint64_t key = prof_pair(context + 1, handle);
    pthread_mutex_lock(&streams_mutex);
    uint32_t id = (uint32_t)prof_map_get(&streams, key);
    if (!id)
        id = add_stream(key, agent, handle);
    pthread_mutex_unlock(&streams_mutex);
    return id;
}

/* Work whose call is unknown is still recorded, for no thread. */
static struct prof_cuda_origin origin_of(uint32_t call)
{
    const struct prof_cuda_origin *origin = prof_cuda_origins_find(call);
    return origin ? *origin : (struct prof_cuda_origin){.id = prof_gpu_new_ids(1)};
}

/* CUPTI interpolates the GPU's clock, so work may seem to start before its launch. Such work is
 * moved, and keeps its length. False, with the loss counted, if it has no times. */
static bool place(uint32_t kind, const struct prof_cuda_origin *origin, uint64_t *start_ns,
                  uint64_t *end_ns)
{
    if (!*start_ns || *end_ns < *start_ns) {
        prof_gpu_emit_loss(kind, 0, PROF_LOSS_STALLED, 1,
                           "CUPTI has no times for it: it failed, or had not finished");
        return false;
    }
    if (*start_ns < origin->launch_ns) {
        *end_ns += origin->launch_ns - *start_ns;
        *start_ns = origin->launch_ns;
    }
    return true;
}

static uint64_t work_items(int32_t blocks, int32_t block_size)
{
    return (uint64_t)blocks * (uint64_t)block_size;
}

void prof_cuda_emit_dispatch(const CUpti_ActivityKernel9 *run,
                             const struct prof_cuda_kernel *kernel,
                             const struct prof_cuda_origin *origin)
{
    uint32_t agent = prof_cuda_agent(run->deviceId);
    prof_dispatch dispatch = {
        .header = {sizeof dispatch, PROF_KIND_DISPATCH, .thread = origin->thread, .agent = agent},
        .start_ns = run->start,
        .end_ns = run->end,
        .name = kernel->name,
        .id = origin->id,
        .kernel = kernel->id,
        .stream = stream_id(agent, run->contextId, run->streamId),
        .grid = {work_items(run->gridX, run->blockX), work_items(run->gridY, run->blockY),
                 work_items(run->gridZ, run->blockZ)},
        .workgroup = {(uint32_t)run->blockX, (uint32_t)run->blockY, (uint32_t)run->blockZ},
        .group_segment_bytes = (uint32_t)(run->staticSharedMemory + run->dynamicSharedMemory),
        .private_segment_bytes = run->localMemoryPerThread,
        .launch_ns = origin->launch_ns,
        .region = origin->region,
        .correlation = origin->correlation};
    if (place(PROF_KIND_DISPATCH, origin, &dispatch.start_ns, &dispatch.end_ns))
        prof_capture_emit(&dispatch.header);
}

static void translate_kernel(const CUpti_ActivityKernel9 *run)
{
    kernel_count += !run->graphId;
    struct prof_cuda_origin origin = origin_of(run->correlationId);
    struct prof_cuda_kernel *kernel = prof_cuda_kernel_named(run->name);
    if (!kernel) {
        prof_gpu_emit_loss(PROF_KIND_DISPATCH, 0, PROF_LOSS_NO_MEMORY, 1, NULL);
        return;
    }
    if (origin.choice == PROF_CUDA_REJECTED ||
        (origin.choice == PROF_CUDA_UNDECIDED && !prof_cuda_kernel_select(kernel)))
        return;
    prof_cuda_kernel_set_resources(kernel, run->registersPerThread,
                                   (uint32_t)run->staticSharedMemory, run->localMemoryPerThread);
    prof_cuda_emit_dispatch(run, kernel, &origin);
}

/* The fields that copies, copies between devices and fills all have, under the same names. */
#define COPY_OF(activity)                                                                     \
    {                                                                                         \
        .header = {sizeof(prof_copy), PROF_KIND_COPY,                                         \
                   .agent = prof_cuda_agent((activity)->deviceId)},                           \
        .start_ns = (activity)->start, .end_ns = (activity)->end, .bytes = (activity)->bytes, \
        .stream = stream_id(prof_cuda_agent((activity)->deviceId), (activity)->contextId,     \
                            (activity)->streamId)                                             \
    }

static void emit_copy(prof_copy *copy, uint32_t call)
{
    struct prof_cuda_origin origin = origin_of(call);
    copy->header.thread = origin.thread;
    copy->id = origin.id;
    copy->source_address = origin.source_address;
    copy->destination_address = origin.destination_address;
    copy->launch_ns = origin.launch_ns;
    copy->region = origin.region;
    copy->correlation = origin.correlation;
    if (place(PROF_KIND_COPY, &origin, &copy->start_ns, &copy->end_ns))
        prof_capture_emit(&copy->header);
}

static enum prof_copy_direction direction_of(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return PROF_COPY_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return PROF_COPY_DEVICE_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return PROF_COPY_DEVICE_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return PROF_COPY_HOST_TO_HOST;
    default:
        return PROF_COPY_UNKNOWN;
    }
}

static void translate_copy(const CUpti_ActivityMemcpy5 *activity)
{
    prof_copy copy = COPY_OF(activity);
    copy.direction = direction_of(activity->copyKind);
    bool stays_on_device = copy.direction == PROF_COPY_DEVICE_TO_DEVICE;
    if (stays_on_device || copy.direction == PROF_COPY_DEVICE_TO_HOST)
        copy.source_agent = copy.header.agent;
    if (stays_on_device || copy.direction == PROF_COPY_HOST_TO_DEVICE)
        copy.destination_agent = copy.header.agent;
    emit_copy(&copy, activity->correlationId);
}

static void translate_peer_copy(const CUpti_ActivityMemcpyPtoP4 *activity)
{
    prof_copy copy = COPY_OF(activity);
    copy.direction = PROF_COPY_DEVICE_TO_DEVICE;
    copy.source_agent = prof_cuda_agent(activity->srcDeviceId);
    copy.destination_agent = prof_cuda_agent(activity->dstDeviceId);
    emit_copy(&copy, activity->correlationId);
}

static void translate_fill(const CUpti_ActivityMemset4 *activity)
{
    prof_copy copy = COPY_OF(activity);
    copy.direction = PROF_COPY_FILL;
    copy.destination_agent = copy.header.agent;
    emit_copy(&copy, activity->correlationId);
}

static const char *name_of_memory(CUpti_ActivityMemoryKind kind)
{
    static const char *const names[] = {
        [CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE] = "pageable",
        [CUPTI_ACTIVITY_MEMORY_KIND_PINNED] = "pinned",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE] = "device",
        [CUPTI_ACTIVITY_MEMORY_KIND_ARRAY] = "array",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED] = "managed",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC] = "device static",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC] = "managed static",
    };
    return kind < sizeof names / sizeof *names && names[kind] ? names[kind] : "unknown";
}

static void translate_allocation(const CUpti_ActivityMemory3 *memory)
{
    struct prof_cuda_origin origin = origin_of(memory->correlationId);
    bool is_on_host = memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                      memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    bool is_free = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    uint32_t agent = is_on_host ? 0 : prof_cuda_agent(memory->deviceId);
    prof_allocation allocation = {
        .header = {sizeof allocation, PROF_KIND_ALLOCATION, .thread = origin.thread,
                   .agent = agent},
        .start_ns = origin.launch_ns ? origin.launch_ns : memory->timestamp,
        .end_ns = memory->timestamp > origin.launch_ns ? memory->timestamp : origin.launch_ns,
        .name = name_of_memory(memory->memoryKind),
        .address = memory->address,
        .bytes = memory->bytes,
        .operation = is_free ? PROF_ALLOCATION_FREE : PROF_ALLOCATION_ALLOCATE,
        .stream = memory->isAsync ? stream_id(agent, memory->contextId, memory->streamId) : 0,
        .region = origin.region,
        .correlation = origin.correlation};
    prof_capture_emit(&allocation.header);
}

void prof_cuda_translate(const CUpti_Activity *activity)
{
    const void *record = activity;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        translate_kernel(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        translate_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        translate_peer_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        translate_fill(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        translate_allocation(record);
        break;
    default:
        break;
    }
}

uint64_t prof_cuda_take_kernel_count(void)
{
    uint64_t count = kernel_count;
    kernel_count = 0;
    return count;
}

void prof_cuda_translate_forget(void)
{
    pthread_mutex_init(&streams_mutex, NULL);
    streams = (struct prof_map){0};
    kernel_count = 0;
}

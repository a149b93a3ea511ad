/* A copy has one completion signal and nothing can be queued behind it. So a traced one gets a
 * pooled signal, and the runtime's handler thread passes its end on to the program's. */
#include "base/clock.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/hip/streams.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/operations/pending.h"
#include "sources/hsa/runtime/api_calls.h"

#include <sched.h>
#include <stdlib.h>

static struct prof_hsa_pending pending;
static _Atomic bool program_reads_times;

/* Timing costs the copy engines a little, so it is turned on at the first copy that needs it. It
 * is never turned off, since the runtime does not allow for copies in flight. */
static _Atomic bool is_timing;

struct request {
    const struct prof_hsa_agent *from;
    const struct prof_hsa_agent *to;
    const void *from_address;
    const void *to_address;
    uint64_t bytes;
    hsa_handle completion;
    bool has_several_destinations;
    bool has_several_directions;
};

static hsa_status start_timing(void)
{
    if (atomic_load(&is_timing))
        return HSA_SUCCESS;
    hsa_status status = HSA(amd_profiling_async_copy_enable)(true);
    atomic_store(&is_timing, status == HSA_SUCCESS);
    return status;
}

static hsa_status set_timing(bool enabled)
{
    atomic_store(&program_reads_times, enabled);
    return enabled ? start_timing() : HSA_SUCCESS;
}

static uint32_t direction_of(const struct request *request)
{
    if (request->has_several_directions)
        return PROF_COPY_UNKNOWN;
    if (request->from->is_gpu)
        return request->to->is_gpu ? PROF_COPY_DEVICE_TO_DEVICE : PROF_COPY_DEVICE_TO_HOST;
    return request->to->is_gpu ? PROF_COPY_HOST_TO_DEVICE : PROF_COPY_HOST_TO_HOST;
}

/* NULL if the copy goes ahead as it is. The runtime never signals the end of an empty one. */
static struct prof_hsa_operation *begin_copy(const struct request *request)
{
    struct prof_hsa_operation *operation = NULL;
    if (prof_hsa_is_tracing() && request->from && request->to && request->bytes &&
        request->completion)
        operation = prof_hsa_operation_take(PROF_KIND_COPY,
                                            request->from->is_gpu ? request->from : request->to);
    prof_hsa_redirect_times(request->completion,
                            atomic_load(&program_reads_times) ? operation : NULL);
    if (!operation)
        return NULL;

    start_timing();
    operation->own_signal = request->completion;
    struct prof_context context = prof_capture_context();
    prof_copy *copy = &operation->record.copy;
    copy->header.thread = context.thread;
    copy->region = context.region;
    copy->correlation = context.correlation;
    copy->id = prof_hsa_launch_id();
    copy->stream = prof_hip_stream_id(prof_hsa_outer_call.stream, copy->header.agent);
    copy->bytes = request->bytes;
    copy->source_address = (uintptr_t)request->from_address;
    copy->destination_address = (uintptr_t)request->to_address;
    copy->source_agent = request->from->id;
    copy->destination_agent = request->has_several_destinations ? 0 : request->to->id;
    copy->direction = direction_of(request);
    copy->launch_ns = prof_local_now();
    return operation;
}

static bool on_copy_end(int64_t value, void *data)
{
    prof_hsa_operation_complete(data, value);
    prof_hsa_operation_release(data);
    return false;
}

static hsa_status follow_copy(struct prof_hsa_operation *operation, hsa_status status)
{
    if (!operation)
        return status;
    if (status != HSA_SUCCESS) {
        prof_hsa_redirect_times(operation->own_signal, NULL);
        prof_hsa_operation_release(operation);
        return status;
    }
    prof_hsa_operation_retain(operation);
    prof_hsa_pending_add(&pending, operation);
    /* That call fails only for lack of memory. The copy is under way, and the program's signal must
     * still be completed. */
    while (HSA(amd_signal_async_handler)(operation->signal, HSA_CONDITION_LESS, 1, on_copy_end,
                                         operation) != HSA_SUCCESS) {
        if (prof_hsa_operation_has_ended(operation)) {
            on_copy_end(0, operation);
            break;
        }
        sched_yield();
    }
    return status;
}

static const struct prof_hsa_agent *owner_of(const void *address,
                                             const struct prof_hsa_agent *named)
{
    struct hsa_pointer_info info = {.size = sizeof info};
    if (HSA(amd_pointer_info)(address, &info, NULL, NULL, NULL) != HSA_SUCCESS ||
        (info.type != HSA_POINTER_OF_POOL && info.type != HSA_POINTER_LOCKED))
        return named;
    const struct prof_hsa_agent *owner = prof_hsa_find_agent(info.owner);
    return owner ? owner : named;
}

static struct prof_hsa_operation *begin_linear_copy(const void *to, hsa_handle to_agent,
                                                    const void *from, hsa_handle from_agent,
                                                    size_t bytes, hsa_handle completion)
{
    struct request request = {.from = prof_hsa_find_agent(from_agent),
                              .to = prof_hsa_find_agent(to_agent),
                              .from_address = from,
                              .to_address = to,
                              .bytes = bytes,
                              .completion = completion};
    /* OpenMP's runtime names the GPU for both ends, wherever the memory lies. */
    if (request.from && request.from == request.to && request.from->is_gpu &&
        prof_hsa_is_tracing()) {
        const struct prof_hsa_agent *source = owner_of(from, request.from);
        const struct prof_hsa_agent *destination = owner_of(to, request.to);
        /* The times come from the GPU that copies, which must stay one of the two. */
        if (source == request.from || (!source->is_gpu && destination == request.to)) {
            request.from = source;
            request.to = destination;
        }
    }
    return begin_copy(&request);
}

static hsa_status copy(void *to, hsa_handle to_agent, const void *from, hsa_handle from_agent,
                       size_t bytes, uint32_t wait_count, const hsa_handle *waits,
                       hsa_handle completion)
{
    struct prof_hsa_operation *operation =
        begin_linear_copy(to, to_agent, from, from_agent, bytes, completion);
    return follow_copy(
        operation, HSA(amd_memory_async_copy)(to, to_agent, from, from_agent, bytes, wait_count,
                                              waits, operation ? operation->signal : completion));
}

static hsa_status copy_on_engine(void *to, hsa_handle to_agent, const void *from,
                                 hsa_handle from_agent, size_t bytes, uint32_t wait_count,
                                 const hsa_handle *waits, hsa_handle completion, uint32_t engine,
                                 bool forces_engine)
{
    struct prof_hsa_operation *operation =
        begin_linear_copy(to, to_agent, from, from_agent, bytes, completion);
    return follow_copy(operation,
                       HSA(amd_memory_async_copy_on_engine)(
                           to, to_agent, from, from_agent, bytes, wait_count, waits,
                           operation ? operation->signal : completion, engine, forces_engine));
}

static const void *corner_of(const struct hsa_pitched_pointer *memory,
                             const struct hsa_dim3 *offset)
{
    return (const void *)((uintptr_t)memory->base + offset->x + offset->y * memory->pitch +
                          offset->z * memory->slice);
}

/* It names only the GPU that does the work. The first agent is a CPU, and stands for the host. */
static hsa_status copy_rectangle(const struct hsa_pitched_pointer *to,
                                 const struct hsa_dim3 *to_offset,
                                 const struct hsa_pitched_pointer *from,
                                 const struct hsa_dim3 *from_offset, const struct hsa_dim3 *range,
                                 hsa_handle agent, uint32_t direction, uint32_t wait_count,
                                 const hsa_handle *waits, hsa_handle completion)
{
    const struct prof_hsa_agent *gpu = prof_hsa_find_agent(agent);
    const struct prof_hsa_agent *host = &prof_hsa_agents.at[0];
    struct prof_hsa_operation *operation = NULL;
    if (to && to_offset && from && from_offset && range)
        operation =
            begin_copy(&(struct request){.from = direction == HSA_RECT_HOST_TO_DEVICE ? host : gpu,
                                         .to = direction == HSA_RECT_DEVICE_TO_HOST ? host : gpu,
                                         .from_address = corner_of(from, from_offset),
                                         .to_address = corner_of(to, to_offset),
                                         .bytes = (uint64_t)range->x * range->y * range->z,
                                         .completion = completion});
    return follow_copy(operation,
                       HSA(amd_memory_async_copy_rect)(to, to_offset, from, from_offset, range,
                                                       agent, direction, wait_count, waits,
                                                       operation ? operation->signal : completion));
}

static void add_entry(struct request *request, const struct hsa_copy_operation *given, size_t index)
{
    const struct prof_hsa_agent *to = prof_hsa_find_agent(given->to_agents[index]);
    const bool is_broadcast = given->type == HSA_COPY_BROADCAST;
    const uint64_t bytes = is_broadcast ? given->bytes : given->byte_list[index];
    request->bytes += given->type == HSA_COPY_SWAP ? 2 * bytes : bytes;
    if (!index) {
        request->to = to;
        request->to_address = given->to_list[0];
        request->from_address = is_broadcast ? given->from : given->from_list[0];
    } else if (to && request->to) {
        request->has_several_destinations |= to != request->to;
        request->has_several_directions |= to->is_gpu != request->to->is_gpu;
    }
}

/* The device times an operation as a whole, so it is one copy, with its first entry's addresses.
 * One that is malformed gives no agents, and goes to the runtime for its error. */
static struct request request_of(const struct hsa_copy_operation *given)
{
    struct request request = {.from = prof_hsa_find_agent(given->from_agent),
                              .completion = given->completion};
    if (!given->entry_count) {
        request.to = prof_hsa_find_agent(given->to_agent);
        request.from_address = given->from;
        request.to_address = given->to;
        request.bytes = given->bytes + (given->type == HSA_COPY_SWAP ? given->bytes_back : 0);
    }
    for (size_t i = 0; i < given->entry_count && given->from && given->to_agents &&
                       given->to_list && given->bytes;
         i++)
        add_entry(&request, given, i);
    if (given->type == HSA_COPY_SWAP && request.from && request.to)
        request.has_several_directions |= request.from->is_gpu != request.to->is_gpu;
    if (given->type > HSA_COPY_SWAP)
        request.from_address = request.to_address = NULL;
    return request;
}

static hsa_status copy_untraced_batch(const struct hsa_copy_operation *batch, uint32_t count,
                                      uint32_t wait_count, const hsa_handle *waits)
{
    const hsa_status status = HSA(amd_memory_async_batch_copy)(batch, count, wait_count, waits);
    if (status == HSA_SUCCESS && prof_hsa_is_tracing())
        prof_gpu_emit_loss(PROF_KIND_COPY, 0, PROF_LOSS_LIMIT, count,
                           "their batch is of a form that prof does not know");
    return status;
}

/* An operation of another version may have another size, so the walk ends there. */
static bool is_known_batch(const struct hsa_copy_operation *batch, uint32_t count)
{
    uint32_t known = 0;
    while (batch && known < count && batch[known].version == HSA_COPY_VERSION) {
        prof_hsa_redirect_times(batch[known].completion, NULL);
        if (batch[known].type > HSA_COPY_LAST_INDIRECT)
            return false;
        known++;
    }
    return known && known == count;
}

/* Each operation counts the program's signal down by one, and so does each stand-in. */
static hsa_status copy_batch(const struct hsa_copy_operation *batch, uint32_t count,
                             uint32_t wait_count, const hsa_handle *waits)
{
    const bool traces = is_known_batch(batch, count) && prof_hsa_is_tracing();
    struct hsa_copy_operation *rewritten =
        traces ? calloc(count, sizeof *rewritten + sizeof(void *)) : NULL;
    if (!rewritten)
        return copy_untraced_batch(batch, count, wait_count, waits);
    struct prof_hsa_operation **operations = (struct prof_hsa_operation **)(rewritten + count);
    for (uint32_t i = 0; i < count; i++) {
        const struct request request = request_of(&batch[i]);
        rewritten[i] = batch[i];
        operations[i] = begin_copy(&request);
        if (operations[i])
            rewritten[i].completion = operations[i]->signal;
    }
    const hsa_status status = HSA(amd_memory_async_batch_copy)(rewritten, count, wait_count, waits);
    for (uint32_t i = 0; i < count; i++)
        follow_copy(operations[i], status);
    free(rewritten);
    return status;
}

void prof_hsa_copies_hook(void)
{
    static bool is_registered;
    if (!is_registered)
        prof_hsa_pending_register(&pending);
    is_registered = true;
    atomic_store(&program_reads_times, false);
    atomic_store(&is_timing, false);
    HSA_HOOK(amd_profiling_async_copy_enable, set_timing);
    HSA_HOOK(amd_memory_async_copy, copy);
    HSA_HOOK(amd_memory_async_copy_on_engine, copy_on_engine);
    HSA_HOOK(amd_memory_async_copy_rect, copy_rectangle);
    HSA_HOOK(amd_memory_async_batch_copy, copy_batch);
}

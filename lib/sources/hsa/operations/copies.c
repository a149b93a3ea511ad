/* A copy has one completion signal and nothing can be queued behind it. So a traced one gets a
 * pooled signal, and the runtime's handler thread passes its end on to the program's. */
#include "base/clock.h"
#include "sources/hsa/hip/streams.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/operations/pending.h"
#include "sources/hsa/runtime/api_calls.h"

#include <sched.h>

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
    copy->destination_agent = request->to->id;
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

static struct prof_hsa_operation *begin_linear_copy(const void *to, hsa_handle to_agent,
                                                    const void *from, hsa_handle from_agent,
                                                    size_t bytes, hsa_handle completion)
{
    return begin_copy(&(struct request){.from = prof_hsa_find_agent(from_agent),
                                        .to = prof_hsa_find_agent(to_agent),
                                        .from_address = from,
                                        .to_address = to,
                                        .bytes = bytes,
                                        .completion = completion});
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
}

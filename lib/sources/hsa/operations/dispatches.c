#include "sources/hsa/operations/dispatches.h"

#include "sources/hsa/code/kernels.h"
#include "sources/hsa/hip/streams.h"
#include "sources/hsa/operations/origins.h"
#include "sources/hsa/pc/sampler.h"

#include <errno.h>

/* A marker, the dispatch, the barrier with its signal, and the throttle's packets. */
#define LONGEST_REWRITE (3 + PROF_HSA_THROTTLE_EXTRA)

static struct prof_hsa_operation *begin_dispatch(struct prof_hsa_queue *queue,
                                                 const union hsa_packet *packet, uint64_t index)
{
    static struct prof_hsa_kernel unknown = {.name = "(unknown kernel)"};
    struct prof_hsa_kernel *kernel = prof_hsa_find_kernel(packet->dispatch.kernel_object);
    if (!kernel)
        kernel = &unknown;
    if (!prof_gpu_select(&prof_hsa.selection, kernel->name, kernel->mangled_name, &kernel->verdict))
        return NULL;
    struct prof_hsa_operation *operation =
        prof_hsa_operation_take(PROF_KIND_DISPATCH, queue->agent);
    if (!operation)
        return NULL;

    struct prof_hsa_launch launch = prof_hsa_origin_of(queue, index);
    prof_dispatch *dispatch = &operation->record.dispatch;
    dispatch->header.thread = launch.context.thread;
    dispatch->region = launch.context.region;
    dispatch->correlation = launch.context.correlation;
    dispatch->name = kernel->name;
    dispatch->kernel = kernel->id;
    dispatch->id = prof_hsa_dispatch_id(&launch);
    dispatch->stream = prof_hip_stream_id(launch.call.stream, queue->agent->id);
    dispatch->queue = queue->id;
    for (int axis = 0; axis < 3; axis++) {
        dispatch->grid[axis] = packet->dispatch.grid[axis];
        dispatch->workgroup[axis] = packet->dispatch.workgroup[axis];
    }
    dispatch->group_segment_bytes = packet->dispatch.group_segment_bytes;
    dispatch->private_segment_bytes = packet->dispatch.private_segment_bytes;
    dispatch->launch_ns = launch.time_ns;
    return operation;
}

static void on_marker(const union hsa_packet *marker, struct hsa_queue *hardware_queue,
                      uint64_t next_index)
{
    (void)hardware_queue;
    struct prof_hsa_queue *queue = marker->marker.data[0];
    pthread_mutex_lock(&queue->pending.mutex);
    prof_hsa_history_add(&queue->history, next_index, marker->marker.data[1]);
    pthread_mutex_unlock(&queue->pending.mutex);
}

static void forward(struct prof_hsa_queue *queue, const union hsa_packet *packet, uint64_t index,
                    hsa_packet_writer *write)
{
    union hsa_packet packets[LONGEST_REWRITE];
    size_t count = 0;
    struct prof_hsa_operation *operation = NULL;
    if ((packet->any.header & HSA_PACKET_TYPE_MASK) == HSA_PACKET_DISPATCH &&
        prof_hsa_is_tracing()) {
        operation = begin_dispatch(queue, packet, index);
        if (prof_hsa_sampler_is_running())
            packets[count++] = (union hsa_packet){.marker = {.header = HSA_PACKET_VENDOR,
                                                             .format = HSA_VENDOR_FORMAT_MARKER,
                                                             .handler = on_marker,
                                                             .data = {queue, operation}}};
    }
    hsa_handle own_signal = packet->any.completion;
    prof_hsa_redirect_times(own_signal,
                            atomic_load(&queue->program_reads_times) ? operation : NULL);

    packets[count++] = *packet;
    if (operation)
        packets[count - 1].any.completion = operation->signal;
    /* The barrier packet needs no fences: its barrier bit waits for the dispatch, which has its
     * own. */
    if (operation && own_signal)
        packets[count++] =
            (union hsa_packet){.any = {.header = HSA_PACKET_BARRIER_AND | HSA_PACKET_BARRIER_BIT,
                                       .completion = own_signal}};
    /* The operation is listed before the device can end it, so that a flush after a wait for it
     * finds it. */
    if (operation)
        prof_hsa_pending_add(&queue->pending, operation);
    write(packets, prof_hsa_throttle_admit(&queue->throttle, packets, count));
}

/* The runtime passes one packet at a time. Several come only from another tool's interceptor, and
 * go on untraced, since they must reach the writer in one call. */
void prof_hsa_on_packets(const union hsa_packet *packets, uint64_t count, uint64_t index,
                         void *data, hsa_packet_writer *write)
{
    int saved_errno = errno;
    if (count == 1)
        forward(data, packets, index, write);
    else
        write(packets, count);
    errno = saved_errno;
}

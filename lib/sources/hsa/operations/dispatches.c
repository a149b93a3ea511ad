#include "sources/hsa/operations/dispatches.h"

#include "base/arithmetic.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/code/kernels.h"
#include "sources/hsa/hip/streams.h"
#include "sources/hsa/operations/gaps.h"
#include "sources/hsa/operations/origins.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/profiling/aqlprofile.h"
#include "sources/hsa/profiling/instruments.h"
#include "sources/hsa/runtime/api_calls.h"

#include <errno.h>

/* An enabling packet, a turn, the barrier with the dispatch's signal, and the throttle's. */
#define LONGEST_REWRITE (2 + PROF_HSA_LONGEST_TURN + PROF_HSA_THROTTLE_EXTRA)

static bool is_clustered(const union hsa_packet *packet)
{
    return (packet->any.header & HSA_PACKET_TYPE_MASK) == HSA_PACKET_VENDOR &&
           packet->clustered.format == HSA_VENDOR_FORMAT_DISPATCH;
}

static bool is_dispatch(const union hsa_packet *packet)
{
    return (packet->any.header & HSA_PACKET_TYPE_MASK) == HSA_PACKET_DISPATCH ||
           is_clustered(packet);
}

static bool is_of_unknown_format(const union hsa_packet *packet)
{
    const uint8_t format = packet->marker.format;
    return (packet->any.header & HSA_PACKET_TYPE_MASK) == HSA_PACKET_VENDOR &&
           format > HSA_VENDOR_FORMAT_DISPATCH && format != HSA_VENDOR_FORMAT_MARKER;
}

static uint64_t grid_of(const union hsa_packet *packet, int axis)
{
    if (!is_clustered(packet))
        return packet->dispatch.grid[axis];
    const uint64_t clusters[] = {packet->clustered.clusters_x, packet->clustered.clusters_y,
                                 packet->clustered.clusters_z};
    return clusters[axis] * packet->clustered.workgroups[axis] * packet->dispatch.workgroup[axis];
}

static struct prof_hsa_kernel *kernel_of(const union hsa_packet *packet)
{
    static struct prof_hsa_kernel unknown = {.name = "(unknown kernel)"};
    struct prof_hsa_kernel *kernel = prof_hsa_find_kernel(packet->dispatch.kernel_object);
    return kernel ? kernel : &unknown;
}

static struct prof_hsa_operation *begin_dispatch(struct prof_hsa_queue *queue,
                                                 struct prof_hsa_kernel *kernel,
                                                 const union hsa_packet *packet, uint64_t index)
{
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
        dispatch->grid[axis] = grid_of(packet, axis);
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

/* Gives the packets that make the queue's kernels count in the GPU's stream. */
static size_t join_stream(struct prof_hsa_queue *queue, union hsa_packet *packets)
{
    const bool was_hiding = prof_hsa_hide_calls(true);
    const bool joins = prof_hsa_streaming_begin(queue->agent) && !queue->is_counted &&
                       prof_aql_enabling_packet(queue->agent, packets);
    prof_hsa_hide_calls(was_hiding);
    queue->is_counted |= joins;
    return joins;
}

/* Not inlined, so that a dispatch that is only traced does not pay for this one's frame. */
__attribute__((noinline)) static size_t serialize(struct prof_hsa_queue *queue,
                                                  struct prof_hsa_kernel *kernel,
                                                  struct prof_hsa_operation *operation,
                                                  union hsa_packet *packets, size_t count)
{
    const union hsa_packet *dispatch = &packets[count - 1];
    struct prof_hsa_turn_request request = {
        queue, kernel, operation,
        .dependency = is_clustered(dispatch) ? dispatch->clustered.dependency : 0};
    const bool was_hiding = prof_hsa_hide_calls(true);
    if (operation) {
        prof_hsa_counters_measure(queue->agent, kernel, &request.measurements[0]);
        prof_hsa_thread_trace_measure(queue->agent, kernel, &request.measurements[1]);
    }
    count = prof_hsa_take_turn(&request, packets, count);
    prof_hsa_hide_calls(was_hiding);
    return count;
}

static size_t rewrite_dispatch(struct prof_hsa_queue *queue, const union hsa_packet *packet,
                               uint64_t index, union hsa_packet *packets)
{
    /* Relaxed, here and below: a kernel that races with a start may be measured or not. */
    const bool streams =
        atomic_load_explicit(&prof_hsa_counter_use, memory_order_relaxed) == PROF_HSA_STREAMING;
    const size_t first = streams ? join_stream(queue, packets) : 0;
    struct prof_hsa_kernel *kernel = kernel_of(packet);
    struct prof_hsa_operation *operation = begin_dispatch(queue, kernel, packet, index);
    const hsa_handle own_signal = packet->any.completion;
    prof_hsa_redirect_times(own_signal,
                            atomic_load(&queue->program_reads_times) ? operation : NULL);

    size_t count = first;
    if (prof_hsa_sampler_is_running())
        packets[count++] = (union hsa_packet){.marker = {.header = HSA_PACKET_VENDOR,
                                                         .format = HSA_VENDOR_FORMAT_MARKER,
                                                         .handler = on_marker,
                                                         .data = {queue, operation}}};
    packets[count++] = *packet;
    if (operation)
        packets[count - 1].any.completion = operation->signal;
    if (atomic_load_explicit(&prof_hsa_serializes, memory_order_relaxed))
        count = first + serialize(queue, kernel, operation, packets + first, count - first);
    if (!operation)
        return count;
    /* The barrier packet needs no fences: its barrier bit waits for the dispatch, which has its
     * own. */
    if (own_signal)
        packets[count++] =
            (union hsa_packet){.any = {.header = HSA_PACKET_BARRIER_AND | HSA_PACKET_BARRIER_BIT,
                                       .completion = own_signal}};
    /* The operation is listed before the device can end it, so that a flush after a wait for it
     * finds it. */
    prof_hsa_pending_add(&queue->pending, operation);
    return count;
}

static size_t rewrite(struct prof_hsa_queue *queue, const union hsa_packet *packet, uint64_t index,
                      union hsa_packet *packets)
{
    if (is_dispatch(packet) && prof_hsa_is_tracing())
        return rewrite_dispatch(queue, packet, index, packets);
    if (is_of_unknown_format(packet))
        prof_hsa_gap_note(PROF_HSA_UNKNOWN_PACKET);
    prof_hsa_redirect_times(packet->any.completion, NULL);
    packets[0] = *packet;
    return 1;
}

/* The most packets that tracing adds for this one. */
static size_t growth_of(const union hsa_packet *packet)
{
    /* Relaxed: as in rewrite_dispatch(). */
    const bool is_measured =
        atomic_load_explicit(&prof_hsa_serializes, memory_order_relaxed) ||
        atomic_load_explicit(&prof_hsa_counter_use, memory_order_relaxed) == PROF_HSA_STREAMING;
    return is_dispatch(packet) *
           ((packet->any.completion != 0) + is_measured * PROF_HSA_LONGEST_TURN);
}

/* Returns whether that loses a dispatch. */
static bool leave_untraced(const union hsa_packet *packet)
{
    prof_hsa_redirect_times(packet->any.completion, NULL);
    return is_dispatch(packet) && prof_hsa_is_tracing();
}

static void pass_on(const struct prof_hsa_queue *queue, const union hsa_packet *packets,
                    size_t count, hsa_packet_writer *write)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < count; i++)
        lost += leave_untraced(&packets[i]);
    prof_gpu_emit_loss(PROF_KIND_DISPATCH, queue->agent->id, PROF_LOSS_NO_MEMORY, lost,
                       "there was no memory to rewrite their packets");
    write(packets, count);
}

/* The runtime passes many packets at once from ROCm 7.2 on, and they must reach the writer in one
 * call. Given as many as the ring holds, the writer can overwrite a packet that has not run, and
 * the queue hangs. So a batch never grows to that length. */
static void forward(struct prof_hsa_queue *queue, const union hsa_packet *packets, size_t count,
                    uint64_t index, hsa_packet_writer *write)
{
    const size_t longest = count > 1 ? prof_greater(queue->size - 2, count) : LONGEST_REWRITE;
    union hsa_packet *rewritten = (union hsa_packet *)(void *)prof_bytes_room(
        &queue->rewritten, count * LONGEST_REWRITE * sizeof *packets);
    if (!rewritten) {
        prof_bytes_clear(&queue->rewritten);
        pass_on(queue, packets, count, write);
        return;
    }
    size_t length = 0;
    uint64_t lost = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t growth = growth_of(&packets[i]);
        size_t added = 1;
        if (!growth || length + growth + count - i <= longest) {
            added = rewrite(queue, &packets[i], index + i, rewritten + length);
        } else {
            rewritten[length] = packets[i];
            lost += leave_untraced(&packets[i]);
        }
        length += prof_hsa_throttle_admit(&queue->throttle, rewritten + length, added);
    }
    prof_gpu_emit_loss(PROF_KIND_DISPATCH, queue->agent->id, PROF_LOSS_LIMIT, lost,
                       "tracing them would have made their batch longer than its queue; "
                       "make the queue longer, with ROC_AQL_QUEUE_SIZE under HIP");
    prof_hsa_throttle_wait(&queue->throttle);
    write(rewritten, length);
}

void prof_hsa_on_packets(const union hsa_packet *packets, uint64_t count, uint64_t index,
                         void *data, hsa_packet_writer *write)
{
    int saved_errno = errno;
    forward(data, packets, count, index, write);
    errno = saved_errno;
}

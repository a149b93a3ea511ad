/* The command processor: a thread for each queue, which takes its packets one after another. */
#include "internal.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

enum {
    QUEUE_LIMIT = 256,
    /* Ringing a doorbell is a plain store, so the thread polls: less often, the longer it idles. */
    FIRST_PAUSE_NS = 20000,
    LONGEST_PAUSE_NS = 1000000
};

#define NEVER_RUNG UINT64_MAX

struct queue {
    hsa_kernel_dispatch_packet_t *ring; /* NULL while this entry is free */
    uint64_t ring_slots;
    amd_queue_t *shared;
    pthread_t thread;
    uint32_t gpu;
    bool abandoned;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue queues[QUEUE_LIMIT];
static _Alignas(8192) uint64_t doorbells[QUEUE_LIMIT];
static uint64_t ended_threads_cpu_ns;

static bool has_packet(const struct queue *queue, uint64_t index)
{
    return LOAD_ACQUIRE(&doorbells[queue - queues]) != NEVER_RUNG &&
           index < LOAD_ACQUIRE(&queue->shared->write_dispatch_id) &&
           (LOAD_ACQUIRE(&queue->ring[index % queue->ring_slots].header) & 0xff) !=
               HSA_PACKET_TYPE_INVALID;
}

/* False if the queue is destroyed first. */
static bool await_packet(const struct queue *queue, uint64_t index)
{
    for (uint64_t pause_ns = FIRST_PAUSE_NS; !LOAD_ACQUIRE(&queue->abandoned);) {
        if (has_packet(queue, index))
            return true;
        clock_sleep_until(clock_now_ns() + pause_ns);
        if (pause_ns < LONGEST_PAUSE_NS)
            pause_ns += pause_ns / 4;
    }
    return false;
}

static void signal_completion(const struct queue *queue, const struct journal_entry *entry)
{
    amd_signal_t *signal = (amd_signal_t *)entry->signal;
    if (queue->shared->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
        signal->start_ts = clock_gpu_ticks(queue->gpu, entry->start_ns);
        signal->end_ts = clock_gpu_ticks(queue->gpu, entry->end_ns);
    }
    /* Its owner may destroy the signal as soon as the value has changed. */
    uint32_t event = signal->event_mailbox_ptr ? signal->event_id : 0;
    /* Release hands the times and the kernel's results to whoever acquires the value. */
    __atomic_fetch_sub(&signal->value, 1, __ATOMIC_RELEASE);
    event_interrupt(event);
}

static void process_packet(struct queue *queue, uint64_t index)
{
    hsa_kernel_dispatch_packet_t *slot = &queue->ring[index % queue->ring_slots];
    struct execution execution = {
        .place = (uint64_t)(queue - queues) << 32 | index % queue->ring_slots,
        .abandoned = &queue->abandoned,
        .entry = {
            .gpu = queue->gpu, .signal = slot->completion_signal.handle, .header = slot->header}};
    memcpy(&execution.packet, slot, sizeof execution.packet);

    execution.entry.start_ns = clock_now_ns();
    packet_execute(&execution);
    execution.entry.end_ns = clock_now_ns();
    if (LOAD_ACQUIRE(&queue->abandoned))
        return;

    if (execution.entry.kind)
        journal_add(&execution.entry);
    STORE_RELEASE(&slot->header, HSA_PACKET_TYPE_INVALID);
    STORE_RELEASE(&queue->shared->read_dispatch_id, index + 1);
    if (execution.entry.signal)
        signal_completion(queue, &execution.entry);
}

static uint64_t cpu_ns_of(pthread_t thread)
{
    clockid_t clock = 0;
    struct timespec used = {0};
    if (pthread_getcpuclockid(thread, &clock) == 0)
        clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * 1000000000U + (uint64_t)used.tv_nsec;
}

static void *process_queue(void *queue)
{
    pthread_setname_np(pthread_self(), "simulated-gpu");
    for (uint64_t index = 0; await_packet(queue, index); index++)
        process_packet(queue, index);
    return NULL;
}

/* Hardware takes none of the program's signals. */
static bool start_thread(struct queue *queue)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&queue->thread, NULL, process_queue, queue);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0;
}

/* Needs the lock. */
static HSAKMT_STATUS add_queue(struct queue description, HsaQueueResource *resource)
{
    size_t slot = 0;
    while (slot < QUEUE_LIMIT && queues[slot].ring)
        slot++;
    if (slot == QUEUE_LIMIT)
        return HSAKMT_STATUS_OUT_OF_RESOURCES;

    queues[slot] = description;
    doorbells[slot] = NEVER_RUNG;
    if (!start_thread(&queues[slot])) {
        queues[slot].ring = NULL;
        return HSAKMT_STATUS_OUT_OF_RESOURCES;
    }
    resource->QueueId = (uintptr_t)&queues[slot];
    resource->Queue_DoorBell_aql = &doorbells[slot];
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtCreateQueue(HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32 percentage,
                             HSA_QUEUE_PRIORITY priority, void *ring, HSAuint64 ring_bytes,
                             const HsaEvent *error_event, HsaQueueResource *resource)
{
    (void)percentage;
    (void)priority;
    (void)error_event;
    if (type != HSA_QUEUE_COMPUTE_AQL)
        return HSAKMT_STATUS_NOT_SUPPORTED;

    uintptr_t read_index = (uintptr_t)resource->Queue_read_ptr_aql;
    struct queue description = {
        .ring = ring,
        .ring_slots = ring_bytes / sizeof(hsa_kernel_dispatch_packet_t),
        .shared = (amd_queue_t *)(read_index - offsetof(amd_queue_t, read_dispatch_id)),
        .gpu = GPU_OF_NODE(node)};
    pthread_mutex_lock(&lock);
    HSAKMT_STATUS status = add_queue(description, resource);
    pthread_mutex_unlock(&lock);
    return status;
}

THUNK_CALL hsaKmtCreateQueueExt(HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32 percentage,
                                HSA_QUEUE_PRIORITY priority, HSAuint32 dma_engine, void *ring,
                                HSAuint64 ring_bytes, const HsaEvent *error_event,
                                HsaQueueResource *resource)
{
    (void)dma_engine;
    return hsaKmtCreateQueue(node, type, percentage, priority, ring, ring_bytes, error_event,
                             resource);
}

/* Takes the place of the store, when the runtime has opened this library as libdtif.so. */
THUNK_CALL hsaKmtQueueRingDoorbell(HSA_QUEUEID id)
{
    STORE_RELEASE(&doorbells[(struct queue *)id - queues], 0);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtDestroyQueue(HSA_QUEUEID id)
{
    struct queue *queue = (struct queue *)id;
    pthread_mutex_lock(&lock);
    ended_threads_cpu_ns += cpu_ns_of(queue->thread);
    STORE_RELEASE(&queue->abandoned, true);
    pthread_join(queue->thread, NULL);
    queue->ring = NULL;
    pthread_mutex_unlock(&lock);
    return HSAKMT_STATUS_SUCCESS;
}

EXPORTED uint64_t simulated_gpu_cpu_ns(void)
{
    pthread_mutex_lock(&lock);
    uint64_t sum = ended_threads_cpu_ns;
    for (size_t slot = 0; slot < QUEUE_LIMIT; slot++)
        if (queues[slot].ring)
            sum += cpu_ns_of(queues[slot].thread);
    pthread_mutex_unlock(&lock);
    return sum;
}

/* What each type of AQL packet does. */
#include "internal.h"

#include <string.h>

/* The formats of AMD's own packets, in the byte after the header. */
enum {
    VENDOR_PM4 = 1,
    VENDOR_BARRIER_VALUE = 2
};

struct barrier_value_packet {
    uint64_t header;
    hsa_signal_t signal;
    int64_t value;
    int64_t mask;
    uint32_t condition;
};

/* False once there is no point in waiting any longer. */
static bool keep_waiting(const struct execution *execution)
{
    clock_pause();
    return !LOAD_ACQUIRE(execution->abandoned);
}

static int64_t value_of(hsa_signal_t signal)
{
    return LOAD_ACQUIRE(&((amd_signal_t *)signal.handle)->value);
}

uint64_t packet_entry_point(const struct execution *execution)
{
    uint64_t descriptor = execution->packet.dispatch.kernel_object;
    return descriptor ? descriptor + *(const uint64_t *)(descriptor + 16) : 0;
}

static void do_job(const struct execution *execution, const struct job *job)
{
    if (job->gate)
        journal_add(&(struct journal_entry){
            .kind = JOURNAL_AT_GATE, .gpu = execution->entry.gpu, .tag = job->tag});
    while (job->gate && LOAD_ACQUIRE(job->gate))
        if (!keep_waiting(execution))
            return;
    if (job->microseconds) {
        uint64_t since_ns = clock_now_ns();
        sampling_observe(execution, job->microseconds);
        clock_sleep_until(since_ns + job->microseconds * UINT64_C(1000));
        pthread_mutex_lock(&register_lock);
        streaming_observe(execution, since_ns, job->microseconds);
        pthread_mutex_unlock(&register_lock);
    }
    if (job->result)
        *job->result = JOB_STEP(*job->result, job->tag);
}

static void run_kernel(struct execution *execution)
{
    static const struct job no_job;
    const hsa_kernel_dispatch_packet_t *packet = &execution->packet.dispatch;
    const struct job *job = packet->kernarg_address;
    if (!job || job->magic != JOB_MAGIC)
        job = &no_job;
    execution->entry.kind = JOURNAL_KERNEL;
    execution->entry.address = packet->kernel_object;
    execution->entry.tag = job->tag;

    pthread_mutex_lock(&register_lock);
    counters_begin_kernel(execution);
    trace_kernel(execution, job->extra_instructions);
    pthread_mutex_unlock(&register_lock);

    do_job(execution, job);

    pthread_mutex_lock(&register_lock);
    counters_end_kernel(execution);
    pthread_mutex_unlock(&register_lock);
}

static bool is_barrier_open(const hsa_barrier_and_packet_t *packet, bool one_is_enough)
{
    unsigned awaited = 0;
    unsigned done = 0;
    for (size_t i = 0; i < sizeof packet->dep_signal / sizeof packet->dep_signal[0]; i++) {
        if (packet->dep_signal[i].handle) {
            awaited++;
            done += value_of(packet->dep_signal[i]) == 0;
        }
    }
    return done == awaited || (one_is_enough && done > 0);
}

static void run_barrier(struct execution *execution, bool one_is_enough)
{
    execution->entry.kind = JOURNAL_BARRIER;
    while (!is_barrier_open(&execution->packet.barrier, one_is_enough))
        if (!keep_waiting(execution))
            return;
}

static bool is_value_reached(const struct barrier_value_packet *packet)
{
    int64_t value = value_of(packet->signal) & packet->mask;
    switch (packet->condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == packet->value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != packet->value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < packet->value;
    default:
        return value >= packet->value;
    }
}

static void run_vendor_packet(const struct execution *execution)
{
    uint32_t format = execution->packet.words[0] >> 16 & 0xff;
    if (format == VENDOR_PM4) {
        pm4_execute(execution);
    } else if (format == VENDOR_BARRIER_VALUE) {
        struct barrier_value_packet packet;
        memcpy(&packet, &execution->packet, sizeof packet);
        while (packet.signal.handle && !is_value_reached(&packet))
            if (!keep_waiting(execution))
                return;
    }
}

void packet_execute(struct execution *execution)
{
    switch (execution->packet.dispatch.header & 0xff) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        if (!blit_execute(execution))
            run_kernel(execution);
        break;
    case HSA_PACKET_TYPE_BARRIER_AND:
        run_barrier(execution, false);
        break;
    case HSA_PACKET_TYPE_BARRIER_OR:
        run_barrier(execution, true);
        break;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        run_vendor_packet(execution);
        break;
    default:
        break;
    }
}

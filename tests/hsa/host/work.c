/* Signals, copies, queues and packets. */
#include "owned.h"

#include <sched.h>
#include <string.h>
#include <time.h>

#define PATIENCE_S 60

static hsa_status_t destroy_signal(uint64_t handle)
{
    return hsa_signal_destroy((hsa_signal_t){handle});
}

static hsa_signal_t create_signal(hsa_signal_value_t value)
{
    hsa_signal_t signal = {0};
    HSA_OK(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

hsa_signal_t gpus_signal(hsa_signal_value_t value)
{
    hsa_signal_t signal = create_signal(value);
    gpus_own(destroy_signal, signal.handle);
    return signal;
}

static void check_patience(time_t since)
{
    HSA_OK(time(NULL) - since < PATIENCE_S ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR);
}

void gpus_await(hsa_signal_t signal)
{
    uint64_t ticks_per_second = 0;
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
    time_t since = time(NULL);
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, ticks_per_second,
                                     HSA_WAIT_STATE_BLOCKED) > 0)
        check_patience(since);
}

void gpus_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
               size_t bytes)
{
    hsa_signal_t done = create_signal(1);
    HSA_OK(hsa_amd_memory_async_copy(to, to_agent, from, from_agent, bytes, 0, NULL, done));
    gpus_await(done);
    HSA_OK(hsa_signal_destroy(done));
}

static hsa_status_t destroy_queue(uint64_t address)
{
    return hsa_queue_destroy((hsa_queue_t *)address);
}

struct gpu_queue gpus_queue(unsigned gpu, uint32_t slots)
{
    struct gpu_queue queue = {.gpu = gpus_at(gpu)};
    HSA_OK(hsa_queue_create(queue.gpu->agent, slots, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
                            UINT32_MAX, &queue.hsa));
    gpus_own(destroy_queue, (uintptr_t)queue.hsa);
    return queue;
}

void gpus_destroy_queue(struct gpu_queue queue)
{
    gpus_disown((uintptr_t)queue.hsa);
    HSA_OK(hsa_queue_destroy(queue.hsa));
}

/* Returns the index of the first of `count` slots, once they are free. */
static uint64_t reserve_slots(hsa_queue_t *queue, unsigned count)
{
    uint64_t first = hsa_queue_add_write_index_screlease(queue, count);
    time_t since = time(NULL);
    while (first + count - hsa_queue_load_read_index_scacquire(queue) > queue->size) {
        check_patience(since);
        sched_yield();
    }
    return first;
}

static void publish(hsa_queue_t *queue, uint64_t index, const void *packet)
{
    enum {
        PACKET_WORDS = 16
    };
    uint32_t words[PACKET_WORDS];
    memcpy(words, packet, sizeof words);
    uint32_t *slot = (uint32_t *)queue->base_address + index % queue->size * PACKET_WORDS;
    memcpy(&slot[1], &words[1], sizeof words - sizeof words[0]);
    /* Release: the packet processor acquires the header before it reads the rest. */
    __atomic_store_n(&slot[0], words[0], __ATOMIC_RELEASE);
}

static void ring_doorbell(const hsa_queue_t *queue, uint64_t last_index)
{
    hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)last_index);
}

#define AT_LEAST_ONE(size) ((size) ? (size) : 1)

static hsa_kernel_dispatch_packet_t packet_for(const struct gpu *gpu, const struct launch *launch)
{
    const struct kernel *kernel = &gpu->kernels[launch->kernel];
    struct job *argument = gpus_next_argument();
    *argument = launch->job;
    argument->magic = JOB_MAGIC;
    return (hsa_kernel_dispatch_packet_t){.header = PACKET_HEADER(HSA_PACKET_TYPE_KERNEL_DISPATCH),
                                          .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
                                          .workgroup_size_x = AT_LEAST_ONE(launch->workgroup[0]),
                                          .workgroup_size_y = AT_LEAST_ONE(launch->workgroup[1]),
                                          .workgroup_size_z = AT_LEAST_ONE(launch->workgroup[2]),
                                          .grid_size_x = AT_LEAST_ONE(launch->grid[0]),
                                          .grid_size_y = AT_LEAST_ONE(launch->grid[1]),
                                          .grid_size_z = AT_LEAST_ONE(launch->grid[2]),
                                          .private_segment_size = kernel->private_bytes,
                                          .group_segment_size =
                                              kernel->group_bytes + launch->dynamic_group_bytes,
                                          .kernel_object = kernel->object,
                                          .kernarg_address = argument,
                                          .completion_signal = launch->signal};
}

void gpus_launch(struct gpu_queue queue, const struct launch *launches, unsigned count)
{
    uint64_t first = reserve_slots(queue.hsa, count);
    /* The first goes last. Else a runtime that is still busy with earlier packets could take some
     * of these before the doorbell, and so split the batch. */
    for (unsigned i = count; i-- > 0;) {
        hsa_kernel_dispatch_packet_t packet = packet_for(queue.gpu, &launches[i]);
        publish(queue.hsa, first + i, &packet);
    }
    ring_doorbell(queue.hsa, first + count - 1);
}

void gpus_submit(struct gpu_queue queue, const void *packet)
{
    uint64_t index = reserve_slots(queue.hsa, 1);
    publish(queue.hsa, index, packet);
    ring_doorbell(queue.hsa, index);
}

void gpus_barrier(struct gpu_queue queue, hsa_packet_type_t type, hsa_signal_t first,
                  hsa_signal_t second, hsa_signal_t completion)
{
    hsa_barrier_and_packet_t packet = {.header = PACKET_HEADER(type),
                                       .dep_signal = {first, second},
                                       .completion_signal = completion};
    gpus_submit(queue, &packet);
}

void gpus_drain(struct gpu_queue queue)
{
    hsa_signal_t done = create_signal(1);
    gpus_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, NO_SIGNAL, NO_SIGNAL, done);
    gpus_await(done);
    HSA_OK(hsa_signal_destroy(done));
}

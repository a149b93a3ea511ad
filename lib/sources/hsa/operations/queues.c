#include "sources/hsa/operations/queues.h"

#include "sources/hsa/operations/dispatches.h"
#include "sources/hsa/operations/origins.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/profiling/serializer.h"

#include <stdio.h>
#include <stdlib.h>

static _Atomic(struct prof_hsa_queue *) queues;

struct prof_hsa_queue *prof_hsa_first_queue(void)
{
    return atomic_load(&queues);
}

struct prof_hsa_queue *prof_hsa_find_queue(const struct hsa_queue *handle)
{
    struct prof_hsa_queue *queue = handle ? prof_hsa_first_queue() : NULL;
    while (queue && atomic_load(&queue->handle) != handle)
        queue = queue->next;
    return queue;
}

static struct prof_hsa_queue *take_queue(void)
{
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next)
        if (!atomic_exchange(&queue->is_taken, true))
            return queue;
    struct prof_hsa_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    atomic_store(&queue->is_taken, true);
    prof_hsa_pending_register(&queue->pending);
    queue->next = atomic_load(&queues);
    while (!atomic_compare_exchange_weak(&queues, &queue->next, queue)) {
    }
    return queue;
}

static void give_back(struct prof_hsa_queue *queue)
{
    pthread_mutex_lock(&queue->pending.mutex);
    prof_hsa_history_close(&queue->history);
    pthread_mutex_unlock(&queue->pending.mutex);
    free(queue->origins);
    queue->origins = NULL;
    prof_bytes_free(&queue->rewritten);
    atomic_store(&queue->is_taken, false);
}

static void describe(const struct prof_hsa_queue *queue, const struct hsa_queue *handle)
{
    char name[40];
    snprintf(name, sizeof name, "HSA queue %ju", (uintmax_t)handle->id);
    prof_queue_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_QUEUE, .agent = queue->agent->id},
        .id = queue->id,
        .process = PROF_OWN_PROCESS,
        .name = name,
        .handle = handle->id};
    prof_source_keep_description(&info.header);
}

bool prof_hsa_queue_intercept(struct hsa_queue *handle, const struct prof_hsa_agent *agent)
{
    struct prof_hsa_queue *queue = take_queue();
    if (!queue)
        return false;
    if (HSA(amd_queue_intercept_register)(handle, prof_hsa_on_packets, queue) != HSA_SUCCESS) {
        give_back(queue);
        return false;
    }
    HSA(amd_profiling_set_profiler_enabled)(handle, 1);
    queue->agent = agent;
    queue->is_counted = false;
    queue->id = prof_source_new_id(PROF_KIND_QUEUE);
    queue->size = handle->size;
    atomic_store(&queue->program_reads_times, false);
    queue->origins = prof_hsa_origins_create(handle->size);
    prof_hsa_throttle_open(&queue->throttle, handle->size);
    pthread_mutex_lock(&queue->pending.mutex);
    prof_hsa_history_open(&queue->history, handle, agent->id);
    pthread_mutex_unlock(&queue->pending.mutex);
    describe(queue, handle);
    atomic_store(&queue->handle, handle);
    return true;
}

hsa_status prof_hsa_queue_destroy(struct hsa_queue *handle)
{
    struct prof_hsa_queue *queue = prof_hsa_find_queue(handle);
    if (!queue)
        return HSA(queue_destroy)(handle);
    prof_hsa_sampler_flush();
    /* The queue is forgotten first, since another thread's next queue may get the same address. */
    atomic_store(&queue->handle, NULL);
    hsa_status status = HSA(queue_destroy)(handle);
    prof_hsa_serializer_close(queue);
    prof_hsa_pending_collect(&queue->pending, PROF_HSA_CLOSE, PROF_FOREVER);
    prof_hsa_throttle_close(&queue->throttle);
    give_back(queue);
    return status;
}

/* The device keeps taking times, whatever the program asks for. */
static hsa_status set_profiler_enabled(struct hsa_queue *handle, int enabled)
{
    struct prof_hsa_queue *queue = prof_hsa_find_queue(handle);
    if (!queue)
        return HSA(amd_profiling_set_profiler_enabled)(handle, enabled);
    atomic_store(&queue->program_reads_times, enabled != 0);
    return HSA_SUCCESS;
}

void prof_hsa_queues_hook(void)
{
    HSA_HOOK(amd_profiling_set_profiler_enabled, set_profiler_enabled);
}

/* The device may still be running these, so their throttles' signals stay. */
void prof_hsa_queues_clear(void)
{
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next)
        if (atomic_exchange(&queue->handle, NULL))
            give_back(queue);
}

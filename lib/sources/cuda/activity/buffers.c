#include "sources/cuda/activity/buffers.h"

#include "base/map.h"

#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 20,
    THROTTLING_QUEUE = 16,
    /* Reached only once the launching threads have given up waiting. CUPTI then drops and counts.
     */
    LONGEST_QUEUE = 128
};

struct prof_event prof_cuda_buffer_arrived;

static struct pool {
    pthread_mutex_t mutex;
    struct prof_map lent; /* by the address of their records */
    struct prof_cuda_buffer *spares;
    struct prof_cuda_buffer *oldest;
    struct prof_cuda_buffer *newest;
    _Atomic size_t queued;
    uint64_t taken;
    uint64_t gave_up_at; /* one more than `taken` was when a thread waited in vain */
    uint64_t timeout_ns;
    struct prof_event room;
} pool;

static void add_spare(struct prof_cuda_buffer *buffer)
{
    buffer->next = pool.spares;
    pool.spares = buffer;
}

static struct prof_cuda_buffer *lend(void)
{
    struct prof_cuda_buffer *buffer = pool.spares;
    if (buffer)
        pool.spares = buffer->next;
    else
        buffer = malloc(sizeof *buffer + BUFFER_BYTES);
    if (buffer && !prof_map_set(&pool.lent, (uintptr_t)buffer->records, (uintptr_t)buffer)) {
        add_spare(buffer);
        return NULL;
    }
    return buffer;
}

static void CUPTIAPI on_request(uint8_t **records, size_t *size, size_t *max_records)
{
    prof_lock(&pool.mutex);
    struct prof_cuda_buffer *buffer = pool.queued < LONGEST_QUEUE ? lend() : NULL;
    prof_unlock(&pool.mutex);
    *records = buffer ? buffer->records : NULL;
    *size = buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void enqueue(struct prof_cuda_buffer *buffer)
{
    buffer->next = NULL;
    *(pool.oldest ? &pool.newest->next : &pool.oldest) = buffer;
    pool.newest = buffer;
    pool.queued++;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is CUPTI's */
static void CUPTIAPI on_completion(CUcontext context, uint32_t stream, uint8_t *records,
                                   size_t size, size_t used)
{
    (void)context;
    (void)stream;
    (void)size;
    prof_lock(&pool.mutex);
    /* The buffer may belong to an earlier CUPTI client. */
    struct prof_cuda_buffer *buffer = (void *)prof_map_get(&pool.lent, (uintptr_t)records);
    if (buffer) {
        prof_map_remove(&pool.lent, (uintptr_t)records);
        buffer->used = used;
        enqueue(buffer);
    }
    prof_unlock(&pool.mutex);
    prof_event_wake_all(&prof_cuda_buffer_arrived);
}

CUptiResult prof_cuda_buffers_register(uint64_t timeout_ns)
{
    prof_lock(&pool.mutex);
    pool.timeout_ns = timeout_ns;
    prof_unlock(&pool.mutex);
    return prof_cuda.cuptiActivityRegisterCallbacks(on_request, on_completion);
}

void prof_cuda_buffers_throttle(void)
{
    /* Relaxed: it is read again under the mutex. */
    if (atomic_load_explicit(&pool.queued, memory_order_relaxed) < THROTTLING_QUEUE ||
        prof_is_own_thread())
        return;
    prof_lock(&pool.mutex);
    struct prof_watchdog watchdog = {.timeout_ns = pool.timeout_ns};
    while (pool.queued >= THROTTLING_QUEUE && pool.gave_up_at != pool.taken + 1)
        if (!prof_watchdog_wait(&watchdog, pool.taken, &pool.room, &pool.mutex))
            pool.gave_up_at = pool.taken + 1;
    prof_unlock(&pool.mutex);
}

struct prof_cuda_buffer *prof_cuda_buffers_take(void)
{
    prof_lock(&pool.mutex);
    struct prof_cuda_buffer *buffer = pool.oldest;
    if (buffer) {
        pool.oldest = buffer->next;
        pool.queued--;
        pool.taken++;
    }
    prof_unlock(&pool.mutex);
    prof_event_wake_all(&pool.room);
    return buffer;
}

void prof_cuda_buffers_recycle(struct prof_cuda_buffer *buffer)
{
    prof_lock(&pool.mutex);
    add_spare(buffer);
    prof_unlock(&pool.mutex);
}

size_t prof_cuda_buffers_queued(void)
{
    return pool.queued;
}

size_t prof_cuda_buffers_lent(void)
{
    prof_lock(&pool.mutex);
    size_t count = pool.lent.count;
    prof_unlock(&pool.mutex);
    return count;
}

void prof_cuda_buffers_free_spares(void)
{
    prof_lock(&pool.mutex);
    while (pool.spares) {
        struct prof_cuda_buffer *buffer = pool.spares;
        pool.spares = buffer->next;
        free(buffer);
    }
    prof_unlock(&pool.mutex);
}

void prof_cuda_buffers_forget(void)
{
    pool = (struct pool){0};
}

#include "sources/cuda/origins.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/sync.h"

#include <stdlib.h>

/* Launching threads only append here, which costs them no cache miss in a large table. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_bytes arrivals;

static struct history {
    struct prof_bytes batch; /* swapped with the arrivals */
    struct prof_cuda_origin *ring;
    uint64_t count;
    uint64_t expected_kernels;
    struct prof_map by_call;
    struct prof_map latest_launches; /* the threads whose latest origin expects a kernel */
} history;

static uint64_t key_of(uint32_t number)
{
    return prof_pair(1, number);
}

void prof_cuda_origins_add(const struct prof_cuda_origin *origin)
{
    prof_lock(&mutex);
    if (arrivals.size < PROF_CUDA_MAX_ORIGINS * sizeof *origin)
        prof_bytes_put(&arrivals, origin, sizeof *origin);
    /* The collector read these lines last. Fetching them now hides the wait behind the launch. */
    uintptr_t next = (uintptr_t)arrivals.data + arrivals.size;
    prof_unlock(&mutex);
    __builtin_prefetch((const void *)(next + sizeof *origin), 1);
}

static void remember(const struct prof_cuda_origin *origin)
{
    struct prof_cuda_origin *slot = &history.ring[history.count++ % PROF_CUDA_MAX_ORIGINS];
    if (history.count > PROF_CUDA_MAX_ORIGINS && prof_cuda_origins_find(slot->call) == slot)
        prof_map_remove(&history.by_call, key_of(slot->call));
    *slot = *origin;
    uint64_t thread_key = key_of(origin->thread);
    history.expected_kernels += prof_map_get(&history.latest_launches, thread_key);
    if (origin->expects_kernel)
        prof_map_set(&history.latest_launches, thread_key, 1);
    else
        prof_map_remove(&history.latest_launches, thread_key);
    prof_map_set(&history.by_call, key_of(slot->call), (uintptr_t)slot);
}

void prof_cuda_origins_update(void)
{
    prof_bytes_clear(&history.batch);
    prof_lock(&mutex);
    struct prof_bytes batch = arrivals;
    arrivals = history.batch;
    prof_unlock(&mutex);
    history.batch = batch;

    if (!history.ring)
        history.ring = calloc(PROF_CUDA_MAX_ORIGINS, sizeof *history.ring);
    const struct prof_cuda_origin *origins = (const void *)batch.data;
    for (size_t i = 0; history.ring && i < batch.size / sizeof *origins; i++)
        remember(&origins[i]);
}

const struct prof_cuda_origin *prof_cuda_origins_find(uint32_t call)
{
    return (const void *)prof_map_get(&history.by_call, key_of(call));
}

uint64_t prof_cuda_origins_expected_kernels(void)
{
    return history.expected_kernels;
}

void prof_cuda_origins_free(void)
{
    prof_lock(&mutex);
    prof_bytes_free(&arrivals);
    prof_unlock(&mutex);
    prof_bytes_free(&history.batch);
    free(history.ring);
    prof_map_free(&history.by_call);
    prof_map_free(&history.latest_launches);
    history = (struct history){0};
}

void prof_cuda_origins_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    arrivals = (struct prof_bytes){0};
    history = (struct history){0};
}

#include "sources/cuda/calls/origins.h"

#include "base/map.h"

#include <stdlib.h>

/* Launching threads only append here, which costs them no cache miss in a large table. */
struct prof_cuda_mailbox prof_cuda_new_origins = {
    .item_size = sizeof(struct prof_cuda_origin),
    .most_waiting_bytes = PROF_CUDA_MAX_ORIGINS * sizeof(struct prof_cuda_origin)};

static struct history {
    struct prof_cuda_origin *ring;
    uint64_t count;
    uint64_t expected_kernels;
    struct prof_map by_call;
    struct prof_map latest_launches; /* the threads whose latest origin expects a kernel */
} history;

static void remember(const void *arrival)
{
    const struct prof_cuda_origin *origin = arrival;
    struct prof_cuda_origin *slot = &history.ring[history.count++ % PROF_CUDA_MAX_ORIGINS];
    if (history.count > PROF_CUDA_MAX_ORIGINS && prof_cuda_origins_find(slot->call) == slot)
        prof_map_remove(&history.by_call, slot->call);
    *slot = *origin;
    history.expected_kernels += prof_map_get(&history.latest_launches, origin->thread);
    prof_map_set(&history.latest_launches, origin->thread, origin->expects_kernel);
    prof_map_set(&history.by_call, slot->call, (uintptr_t)slot);
}

void prof_cuda_origins_update(void)
{
    if (!history.ring)
        history.ring = calloc(PROF_CUDA_MAX_ORIGINS, sizeof *history.ring);
    prof_cuda_mailbox_collect(&prof_cuda_new_origins, history.ring ? remember : NULL);
}

const struct prof_cuda_origin *prof_cuda_origins_find(uint32_t call)
{
    return (const void *)prof_map_get(&history.by_call, call);
}

uint64_t prof_cuda_origins_expected_kernels(void)
{
    return history.expected_kernels;
}

void prof_cuda_origins_free(void)
{
    prof_cuda_mailbox_free(&prof_cuda_new_origins);
    free(history.ring);
    prof_map_free(&history.by_call);
    prof_map_free(&history.latest_launches);
    history = (struct history){0};
}

void prof_cuda_origins_forget(void)
{
    prof_cuda_mailbox_forget(&prof_cuda_new_origins);
    history = (struct history){0};
}

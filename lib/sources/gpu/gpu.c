#include "sources/gpu/gpu.h"

#include "base/clock.h"
#include "session/source.h"
#include "sources/gpu/agents.h"
#include "sources/gpu/api_callbacks.h"

#include <string.h>

const struct prof_gpu_vendor *const prof_gpu_vendors[] = {
#ifdef PROF_HAVE_HSA_SOURCE
    &prof_hsa_vendor,
#endif
#ifdef PROF_HAVE_CUDA_SOURCE
    &prof_cuda_vendor,
#endif
    NULL,
};

static const struct prof_gpu_vendor *vendor_of(const char *source)
{
    const struct prof_gpu_vendor *const *vendor = prof_gpu_vendors;
    while (*vendor && strcmp((*vendor)->source, source) != 0)
        vendor++;
    return *vendor;
}

static void runtime_starts(const char *source, void *table)
{
    const struct prof_gpu_vendor *vendor = vendor_of(source);
    if (vendor && vendor->runtime_starts)
        vendor->runtime_starts(table);
}

static void runtime_ends(const char *source)
{
    const struct prof_gpu_vendor *vendor = vendor_of(source);
    if (vendor && vendor->runtime_ends)
        vendor->runtime_ends();
}

static bool list_counters(const char *architecture, prof_counter_visitor *visit, void *user)
{
    bool is_known = false;
    for (const struct prof_gpu_vendor *const *vendor = prof_gpu_vendors; *vendor; vendor++)
        is_known |= (*vendor)->list_counters && (*vendor)->list_counters(architecture, visit, user);
    return is_known;
}

const struct prof_gpu_api prof_gpu_api = {
    .size = sizeof prof_gpu_api,
    .agent_at = prof_gpu_agent_at,
    .pc_config_at = prof_gpu_pc_config_at,
    .api_callback_add = prof_gpu_callback_add,
    .api_callback_remove = prof_gpu_callback_remove,
    .runtime_starts = runtime_starts,
    .runtime_ends = runtime_ends,
    .list_counters = list_counters,
};

uint64_t prof_gpu_new_ids(uint64_t count)
{
    static _Atomic uint64_t last_id;
    /* Relaxed: only the uniqueness matters. */
    return atomic_fetch_add_explicit(&last_id, count, memory_order_relaxed) + 1;
}

void prof_gpu_emit_loss(uint32_t kind, uint32_t agent, uint32_t cause, uint64_t count,
                        const char *detail)
{
    prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS, .agent = agent},
                      .time_ns = prof_local_now(),
                      .count = count,
                      .cause = cause,
                      .lost_kind = kind,
                      .detail = detail};
    if (count)
        prof_capture_emit(&loss.header);
}

void prof_gpu_forget(void)
{
    prof_gpu_agents_forget();
    prof_gpu_callbacks_forget();
}

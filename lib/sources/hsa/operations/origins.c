#include "sources/hsa/operations/origins.h"

#include "base/clock.h"
#include "sources/hsa/hip/hip.h"
#include "sources/hsa/operations/gaps.h"

#include <stdlib.h>

/* A thread reserves a slot before it waits for the slot to be free. */
#define LAPS 2

struct prof_hsa_origin {
    _Atomic uint64_t next_index; /* the packet's index plus 1 */
    struct prof_hsa_launch launch;
};

typedef uint64_t index_adder(const struct hsa_queue *, uint64_t count);
typedef uint64_t index_swapper(const struct hsa_queue *, uint64_t expected, uint64_t index);
typedef void index_setter(const struct hsa_queue *, uint64_t index);

struct prof_hsa_origin *prof_hsa_origins_create(uint32_t queue_size)
{
    return calloc((size_t)queue_size * LAPS, sizeof(struct prof_hsa_origin));
}

/* A queue's size is a power of two. */
static struct prof_hsa_origin *origin_at(const struct prof_hsa_queue *queue, uint64_t index)
{
    return &queue->origins[index & ((uint64_t)queue->size * LAPS - 1)];
}

static struct prof_hsa_launch launch_here(void)
{
    struct prof_context context = prof_capture_context();
    return (struct prof_hsa_launch){context, prof_local_now(), prof_hsa_outer_call};
}

struct prof_hsa_launch prof_hsa_origin_of(const struct prof_hsa_queue *queue, uint64_t index)
{
    const struct prof_hsa_origin *origin = queue->origins ? origin_at(queue, index) : NULL;
    /* Acquire pairs with the release in note(). */
    if (origin && atomic_load_explicit(&origin->next_index, memory_order_acquire) == index + 1)
        return origin->launch;
    return launch_here();
}

uint64_t prof_hsa_dispatch_id(const struct prof_hsa_launch *launch)
{
    static PROF_THREAD_LOCAL uint64_t latest_call;
    const uint64_t call = launch->call.id;
    if (!call) {
        prof_hip_note_untied_kernel();
        return prof_hsa_outer_call.id ? prof_gpu_new_ids(1) : prof_hsa_launch_id();
    }
    if (!prof_gpu_wants(&prof_hsa.selection, PROF_GPU_UNIQUE_IDS))
        return call;
    /* Only the call's own thread knows whether this is its first. */
    if (call != prof_hsa_outer_call.id || call == latest_call)
        return prof_gpu_new_ids(1);
    latest_call = call;
    return call;
}

static void note(const struct hsa_queue *handle, uint64_t first, uint64_t count)
{
    if (!prof_hsa_is_tracing())
        return;
    const struct prof_hsa_queue *queue = prof_hsa_find_queue(handle);
    if (!queue)
        prof_hsa_gap_note_packet(handle);
    if (!queue || !queue->origins || count > queue->size)
        return;
    struct prof_hsa_launch launch = launch_here();
    for (uint64_t index = first; index < first + count; index++) {
        struct prof_hsa_origin *origin = origin_at(queue, index);
        origin->launch = launch;
        /* Release pairs with the acquire in prof_hsa_origin_of(). */
        atomic_store_explicit(&origin->next_index, index + 1, memory_order_release);
    }
}

/* The strongest ordering serves for all the variants of each. */
static uint64_t add_to_index(const struct hsa_queue *handle, uint64_t count)
{
    index_adder *add =
        (index_adder *)prof_hsa.real.at[PROF_HSA_FN_queue_add_write_index_scacq_screl];
    uint64_t first = add(handle, count);
    note(handle, first, count);
    return first;
}

static uint64_t swap_index(const struct hsa_queue *handle, uint64_t expected, uint64_t index)
{
    index_swapper *swap =
        (index_swapper *)prof_hsa.real.at[PROF_HSA_FN_queue_cas_write_index_scacq_screl];
    uint64_t first = swap(handle, expected, index);
    if (first == expected)
        note(handle, first, index - first);
    return first;
}

static void set_index(const struct hsa_queue *handle, uint64_t index)
{
    uint64_t first = HSA(queue_load_write_index_relaxed)(handle);
    note(handle, first, index - first);
    ((index_setter *)prof_hsa.real.at[PROF_HSA_FN_queue_store_write_index_screlease])(handle,
                                                                                      index);
}

static void hook_variants(int first, int last, hsa_any_function *hook)
{
    for (int function = first; function <= last; function++)
        prof_hsa.hooked.at[function] = hook;
}

void prof_hsa_origins_hook(void)
{
    hook_variants(PROF_HSA_FN_queue_add_write_index_scacq_screl,
                  PROF_HSA_FN_queue_add_write_index_screlease, (hsa_any_function *)add_to_index);
    hook_variants(PROF_HSA_FN_queue_cas_write_index_scacq_screl,
                  PROF_HSA_FN_queue_cas_write_index_screlease, (hsa_any_function *)swap_index);
    hook_variants(PROF_HSA_FN_queue_store_write_index_relaxed,
                  PROF_HSA_FN_queue_store_write_index_screlease, (hsa_any_function *)set_index);
}

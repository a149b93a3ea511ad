#include "sources/hsa/operations/gaps.h"

#include "base/map.h"

#define BIT(gap) (1U << (gap))

static const struct {
    const char *reason;
    const char *remedy;
} explanations[PROF_HSA_GAP_LIMIT] = {
    [PROF_HSA_EARLY_QUEUE] = {"a queue was made before any session asked for GPU tracing, so its "
                              "kernels are missing",
                              "create the session before the first HIP call, or set PROF_GPU=on"},
    [PROF_HSA_UNINTERCEPTED_QUEUE] =
        {"a queue could not be intercepted, so its kernels are missing", NULL},
    [PROF_HSA_DMA_QUEUE] = {"the program drives a DMA engine itself, so those copies are missing",
                            NULL},
    [PROF_HSA_UNKNOWN_PACKET] = {"a queue got packets of a format that prof does not know, so any "
                                 "kernels that they launched are missing",
                                 "use a newer prof"},
    [PROF_HSA_OTHER_INTERCEPTOR] = {"another tool intercepts the same queues; while it traces too, "
                                    "kernels may seem shorter than they are",
                                    NULL},
    [PROF_HSA_UNKNOWN_FUNCTIONS] =
        {"this HSA runtime has functions that prof does not know, so any "
         "copies or allocations that they make are missing",
         NULL},
};

static _Atomic uint32_t gaps;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map gap_by_queue;

void prof_hsa_gaps_judge(struct prof_source_status *status)
{
    const uint32_t present = atomic_load(&gaps);
    const int first = present ? __builtin_ctz(present) : 0;
    if (first)
        prof_source_status_set(status, PROF_SOURCE_DEGRADED, explanations[first].reason,
                               explanations[first].remedy);
}

void prof_hsa_gap_note(enum prof_hsa_gap gap)
{
    const uint32_t as_grave = BIT(gap + 1) - 1;
    if (!prof_hsa_is_tracing() || atomic_load(&gaps) & as_grave ||
        atomic_fetch_or(&gaps, BIT(gap)) & as_grave)
        return;
    struct prof_source_status status;
    prof_hsa_gaps_judge(&status);
    prof_source_report("hsa", &status);
}

void prof_hsa_gap_add_queue(const struct hsa_queue *handle, enum prof_hsa_gap gap)
{
    prof_lock(&mutex);
    prof_map_set(&gap_by_queue, (uintptr_t)handle, gap);
    prof_unlock(&mutex);
    prof_hsa_gap_note(gap);
}

void prof_hsa_gap_remove_queue(const struct hsa_queue *handle)
{
    prof_lock(&mutex);
    prof_map_remove(&gap_by_queue, (uintptr_t)handle);
    prof_unlock(&mutex);
}

/* A queue that the host serves has an ordinary signal for a doorbell. */
void prof_hsa_gap_note_packet(const struct hsa_queue *handle)
{
    if (handle && handle->features & HSA_QUEUE_TAKES_KERNELS && handle->doorbell &&
        prof_hsa_signal_block(handle->doorbell)->kind != HSA_SIGNAL_KIND_USER)
        prof_hsa_gap_note(PROF_HSA_UNINTERCEPTED_QUEUE);
}

void prof_hsa_gaps_restart(void)
{
    const uint32_t known = PROF_HSA_FUNCTION_COUNT - PROF_HSA_FIRST_AMD_FUNCTION;
    uint32_t lasting = prof_hsa.layout.amd_slot_count > known ? BIT(PROF_HSA_UNKNOWN_FUNCTIONS) : 0;
    prof_lock(&mutex);
    for (size_t i = 0; i < gap_by_queue.capacity; i++)
        if (gap_by_queue.entries[i].key)
            lasting |= BIT(gap_by_queue.entries[i].value);
    atomic_store(&gaps, lasting);
    prof_unlock(&mutex);
}

void prof_hsa_gaps_clear(void)
{
    prof_lock(&mutex);
    prof_map_free(&gap_by_queue);
    prof_unlock(&mutex);
}

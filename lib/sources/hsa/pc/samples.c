#include "sources/hsa/pc/samples.h"

#include "sources/gpu/gpu.h"
#include "sources/hsa/code/executables.h"
#include "sources/hsa/operations/queues.h"
#include "sources/hsa/runtime/timeline.h"

static bool find_dispatch(const struct prof_hsa_raw_sample *raw, const prof_pc_sample *sample,
                          struct prof_hsa_sighting *found)
{
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        pthread_mutex_lock(&queue->pending.mutex);
        const struct prof_hsa_sighting *sighting =
            prof_hsa_history_find(&queue->history, raw, sample);
        if (sighting)
            *found = *sighting;
        pthread_mutex_unlock(&queue->pending.mutex);
        if (sighting)
            return true;
    }
    return false;
}

static void resolve_and_emit(const struct prof_hsa_raw_sample *raw, prof_pc_sample *sample)
{
    struct prof_hsa_sighting sighting = {0};
    if (find_dispatch(raw, sample, &sighting) && !sighting.dispatch)
        return;
    sample->header.thread = sighting.thread;
    sample->dispatch = sighting.dispatch;
    sample->region = sighting.region;
    sample->correlation = sighting.correlation;
    /* The dispatch's name stays for a sample in a function that the kernel called. */
    sample->name = sighting.name ? sighting.name : "(unknown kernel)";
    prof_hsa_executables_locate(raw->pc, sample);
    prof_capture_emit(&sample->header);
}

void prof_hsa_emit_samples(const struct prof_hsa_raw_sample *samples, size_t count, uint32_t agent,
                           uint32_t method)
{
    /* Collecting first tells the histories which dispatches have ended. */
    prof_hsa_pending_collect_all(PROF_HSA_ENDED, PROF_FOREVER);
    uint64_t invalid = 0;
    prof_hsa_executables_lock();
    for (const struct prof_hsa_raw_sample *raw = samples; raw < samples + count; raw++) {
        prof_pc_sample sample;
        if (!prof_hsa_decode_sample(raw, method, &sample)) {
            invalid++;
            continue;
        }
        sample.header.agent = agent;
        sample.time_ns = prof_hsa_timeline_ns(raw->system_tick);
        resolve_and_emit(raw, &sample);
    }
    prof_hsa_executables_unlock();
    prof_gpu_emit_loss(PROF_KIND_PC_SAMPLE, agent, PROF_LOSS_INVALID, invalid,
                       "the GPU marked them as invalid");
}

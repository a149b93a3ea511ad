#include "sources/sampling/target.h"

#include "base/map.h"

#include <stdlib.h>

struct moment {
    uint64_t time_ns;
    const char *region;
    uint64_t correlation;
};

static struct shared {
    pthread_mutex_t mutex;
    struct prof_map target_by_thread;
} shared;

static struct moment *moments_of(const struct prof_target *target)
{
    return target->moments.items;
}

/* Under the lock. Workers do this too: they may pass a sample's time before the sampler wakes. */
static void notice(struct prof_target *target)
{
    uint64_t head = target->buffer.control ? prof_buffer_head(&target->buffer) : 0;
    while (target->noticed < head) {
        struct perf_event_header header = prof_buffer_header(&target->buffer, target->noticed);
        if (!header.size)
            return;
        if (header.type == PERF_RECORD_SAMPLE) {
            struct moment *moment = prof_list_append(&target->moments, sizeof *moment);
            if (!moment)
                return;
            moment->time_ns = prof_buffer_word(&target->buffer, target->noticed + sizeof header);
        }
        target->noticed += header.size;
    }
}

static struct prof_target *find(uint32_t thread)
{
    return (struct prof_target *)(uintptr_t)prof_map_get(&shared.target_by_thread, thread);
}

static uint64_t oldest_ns(uint32_t thread)
{
    uint64_t time_ns = UINT64_MAX;
    prof_lock(&shared.mutex);
    struct prof_target *target = find(thread);
    if (target) {
        notice(target);
        target->is_asked = target->answered < target->moments.count;
        if (target->is_asked)
            time_ns = moments_of(target)[target->answered].time_ns;
    }
    prof_unlock(&shared.mutex);
    return time_ns;
}

static void answer(uint32_t thread, const struct prof_context *context)
{
    prof_lock(&shared.mutex);
    struct prof_target *target = find(thread);
    if (target && target->is_asked) {
        struct moment *moment = &moments_of(target)[target->answered++];
        moment->region = context->region;
        moment->correlation = context->correlation;
        target->is_asked = false;
    }
    prof_unlock(&shared.mutex);
}

const struct prof_sample_questions prof_target_questions = {oldest_ns, answer};

bool prof_target_enlist(struct prof_target *target)
{
    prof_lock(&shared.mutex);
    bool is_listed = prof_map_set(&shared.target_by_thread, target->thread, (uintptr_t)target);
    prof_unlock(&shared.mutex);
    return is_listed;
}

void prof_target_search(struct prof_target *target, struct prof_mappings *mappings)
{
    prof_lock(&shared.mutex);
    notice(target);
    uint64_t end = target->buffer.control ? target->noticed : 0;
    prof_unlock(&shared.mutex);
    while (target->searched < end) {
        struct perf_event_header header = prof_buffer_header(&target->buffer, target->searched);
        struct prof_perf_mapping mapping;
        if (header.type == PERF_RECORD_MMAP2 &&
            prof_perf_read_mapping(&target->buffer, target->searched, &mapping))
            prof_mappings_add(mappings, prof_mapping_of(&mapping), mapping.path);
        target->searched += header.size;
    }
}

/* Appends a record and its frames to `unwound`, which has room. One without frames only keeps that
 * in step with `moments`. */
static void take_sample(struct prof_target *target, uint64_t time_ns,
                        struct prof_mappings *mappings, const struct prof_sample_observer *observer)
{
    struct prof_unwound_sample unwound;
    prof_cpu_sample *sample = &unwound.record;
    if ((target->end_ns && time_ns > target->end_ns) ||
        !prof_unwind_sample(&target->buffer, target->taken, mappings, &unwound))
        *sample = (prof_cpu_sample){.time_ns = time_ns};
    sample->header.thread = target->thread;
    prof_bytes_put(&target->unwound, sample, sizeof *sample);
    prof_bytes_put(&target->unwound, sample->frames, sample->frame_count * sizeof *sample->frames);
    if (observer && sample->frame_count)
        observer->taken(&(struct prof_taken_sample){target->tid, time_ns, sample->period_ns,
                                                    sample->frames, sample->frame_count});
}

void prof_target_take(struct prof_target *target, struct prof_mappings *mappings, uint64_t until_ns,
                      const struct prof_sample_observer *observer)
{
    const size_t largest = sizeof(prof_cpu_sample) + PROF_MOST_FRAMES * sizeof(uint64_t);
    uint64_t losses = target->timer ? prof_timer_take_losses(target->timer) : 0;
    while (target->buffer.control && target->taken < target->searched) {
        struct perf_event_header header = prof_buffer_header(&target->buffer, target->taken);
        if (header.type == PERF_RECORD_SAMPLE) {
            uint64_t time_ns = prof_buffer_word(&target->buffer, target->taken + sizeof header);
            if (time_ns > until_ns || !prof_bytes_room(&target->unwound, largest))
                break;
            take_sample(target, time_ns, mappings, observer);
            target->active_ns = until_ns;
        } else if (header.type == PERF_RECORD_LOST) {
            losses += prof_raw_loss_count(&target->buffer, target->taken);
        }
        target->taken += header.size;
        prof_buffer_release(&target->buffer, target->taken);
    }
    prof_loss loss = prof_sample_loss(target->thread, losses);
    if (losses)
        prof_capture_emit(&loss.header);
}

void prof_target_give_up(struct prof_target *target, uint64_t until_ns)
{
    prof_lock(&shared.mutex);
    while (target->answered < target->moments.count &&
           moments_of(target)[target->answered].time_ns <= until_ns) {
        target->answered++;
        target->is_asked = false;
    }
    prof_unlock(&shared.mutex);
}

static prof_cpu_sample *sample_at(const struct prof_target *target, size_t offset)
{
    return (void *)(target->unwound.data + offset);
}

static size_t size_with_frames(const prof_cpu_sample *sample)
{
    return sizeof *sample + sample->frame_count * sizeof(uint64_t);
}

/* Moves answers into their samples. Returns the bytes of `unwound` that are then ready. */
static size_t match_answers(struct prof_target *target)
{
    size_t ready = 0;
    uint32_t count = 0;
    prof_lock(&shared.mutex);
    for (; count < target->answered && ready < target->unwound.size; count++) {
        prof_cpu_sample *sample = sample_at(target, ready);
        sample->region = moments_of(target)[count].region;
        sample->correlation = moments_of(target)[count].correlation;
        ready += size_with_frames(sample);
    }
    target->moments.count -= count;
    if (count)
        memmove(moments_of(target), moments_of(target) + count,
                target->moments.count * sizeof(struct moment));
    target->answered -= count;
    prof_unlock(&shared.mutex);
    return ready;
}

uint64_t prof_target_deliver(struct prof_target *target, bool emits)
{
    size_t ready = target->unwound.size ? match_answers(target) : 0;
    for (size_t offset = 0; emits && offset < ready;) {
        prof_cpu_sample *sample = sample_at(target, offset);
        sample->frames = (const uint64_t *)(sample + 1);
        if (sample->frame_count)
            prof_capture_emit(&sample->header);
        offset += size_with_frames(sample);
    }
    prof_bytes_remove(&target->unwound, ready, ready);
    return target->unwound.size ? sample_at(target, 0)->time_ns : UINT64_MAX;
}

void prof_target_close_buffer(struct prof_target *target)
{
    prof_lock(&shared.mutex);
    struct prof_perf_buffer buffer = target->buffer;
    target->buffer.control = NULL;
    prof_unlock(&shared.mutex);
    if (target->timer)
        prof_timer_close(target->timer);
    else if (buffer.control)
        prof_perf_buffer_unmap(&buffer);
    target->timer = NULL;
}

void prof_target_destroy(struct prof_target *target)
{
    prof_target_close_buffer(target);
    prof_lock(&shared.mutex);
    if (find(target->thread) == target)
        prof_map_remove(&shared.target_by_thread, target->thread);
    prof_unlock(&shared.mutex);
    prof_list_free(&target->moments);
    prof_bytes_free(&target->unwound);
    free(target);
}

void prof_targets_forget(void)
{
    /* Another thread may have been half-way through it, so it is kept, never freed. */
    static void *volatile inherited;
    if (!inherited)
        inherited = shared.target_by_thread.entries;
    shared = (struct shared){0};
}

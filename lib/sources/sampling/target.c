#include "sources/sampling/target.h"

#include "base/clock.h"
#include "base/map.h"
#include "sources/sampling/perf.h"

#include <limits.h>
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
    return (void *)target->moments.data;
}

static size_t moment_count(const struct prof_target *target)
{
    return target->moments.size / sizeof(struct moment);
}

static void drop_front(struct prof_bytes *bytes, size_t size)
{
    if (!size)
        return;
    bytes->size -= size;
    memmove(bytes->data, bytes->data + size, bytes->size);
}

/* Under the lock. Workers do this too: they may pass a sample's time before the sampler wakes. */
static void notice(struct prof_target *target)
{
    uint64_t head = target->buffer.control ? prof_buffer_head(&target->buffer) : 0;
    while (target->noticed < head) {
        struct perf_event_header header = prof_buffer_header(&target->buffer, target->noticed);
        struct moment moment = {0};
        if (!header.size || !prof_bytes_room(&target->moments, sizeof moment))
            return;
        if (header.type == PERF_RECORD_SAMPLE) {
            moment.time_ns = prof_buffer_word(&target->buffer, target->noticed + sizeof header);
            prof_bytes_put(&target->moments, &moment, sizeof moment);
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
        target->is_asked = target->answered < moment_count(target);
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

static void add_mapping(const struct prof_target *target, size_t size,
                        struct prof_mappings *mappings)
{
    struct prof_raw_mapping raw;
    char path[PATH_MAX + 16];
    size_t length = size - sizeof raw - sizeof(uint64_t);
    if (length >= sizeof path)
        return;
    prof_buffer_read(&target->buffer, target->searched, &raw, sizeof raw);
    prof_buffer_read(&target->buffer, target->searched + sizeof raw, path, length);
    path[length] = '\0';
    struct prof_mapping mapping = {
        .start = raw.start,
        .end = raw.start + raw.size,
        .file_offset = raw.file_offset,
        .inode = raw.inode,
        .since_ns = prof_buffer_word(&target->buffer, target->searched + sizeof raw + length)};
    prof_mappings_add(mappings, mapping, path);
}

void prof_target_search(struct prof_target *target, struct prof_mappings *mappings)
{
    prof_lock(&shared.mutex);
    notice(target);
    uint64_t end = target->buffer.control ? target->noticed : 0;
    prof_unlock(&shared.mutex);
    while (target->searched < end) {
        struct perf_event_header header = prof_buffer_header(&target->buffer, target->searched);
        if (header.type == PERF_RECORD_MMAP2)
            add_mapping(target, header.size, mappings);
        target->searched += header.size;
    }
}

static void report_loss(const struct prof_target *target, uint64_t count)
{
    prof_loss loss = {
        .header = {.size = sizeof loss, .kind = PROF_KIND_LOSS, .thread = target->thread},
        .time_ns = prof_local_now(),
        .count = count,
        .cause = PROF_LOSS_FULL,
        .lost_kind = PROF_KIND_CPU_SAMPLE,
        .detail = "the thread's sample buffer was full"};
    if (count)
        prof_capture_emit(&loss.header);
}

/* False if the sample has no registers, as when the thread was exiting. */
static bool load_machine(const struct prof_target *target, const struct prof_raw_sample *raw,
                         struct prof_machine *machine)
{
    if (raw->abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    for (size_t i = 0; i < PROF_REGISTER_COUNT; i++)
        machine->registers[prof_register_at(i)] = raw->registers[i];
    machine->buffer = &target->buffer;
    machine->stack_position = target->taken + sizeof *raw;
    machine->stack_address = machine->registers[PROF_REGISTER_SP];
    machine->stack_size =
        raw->stack_room
            ? prof_buffer_word(&target->buffer, machine->stack_position + raw->stack_room)
            : 0;
    return true;
}

/* Appends a record and its frames to `unwound`, which has room. One without frames only keeps that
 * in step with `moments`. */
static void take_sample(struct prof_target *target, const struct prof_raw_sample *raw,
                        struct prof_mappings *mappings, const struct prof_sample_observer *observer)
{
    prof_cpu_sample sample = {
        .header = {.size = sizeof sample, .kind = PROF_KIND_CPU_SAMPLE, .thread = target->thread},
        .time_ns = raw->time_ns,
        .period_ns = raw->period_ns,
        .in_kernel = (raw->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL};
    struct prof_machine machine;
    if ((target->end_ns && raw->time_ns > target->end_ns) || !load_machine(target, raw, &machine)) {
        prof_bytes_put(&target->unwound, &sample, sizeof sample);
        return;
    }
    uint64_t instruction_pointer = machine.registers[PROF_REGISTER_IP];
    struct prof_call_stack stack;
    prof_unwind(mappings, raw->time_ns, &machine, &stack);
    sample.name = stack.module_name;
    sample.truncated = stack.is_truncated;
    sample.frame_count = stack.count;
    prof_bytes_put(&target->unwound, &sample, sizeof sample);
    prof_bytes_put(&target->unwound, stack.frames, stack.count * sizeof *stack.frames);
    if (observer)
        observer->taken(&(struct prof_taken_sample){target->thread, target->tid, raw->time_ns,
                                                    raw->period_ns, instruction_pointer,
                                                    stack.frames, stack.count});
}

void prof_target_take(struct prof_target *target, struct prof_mappings *mappings, uint64_t until_ns,
                      const struct prof_sample_observer *observer)
{
    const size_t largest = sizeof(prof_cpu_sample) + PROF_MOST_FRAMES * sizeof(uint64_t);
    uint64_t losses = target->timer ? prof_timer_take_losses(target->timer) : 0;
    while (target->buffer.control && target->taken < target->searched) {
        struct prof_raw_sample raw = {.header = prof_buffer_header(&target->buffer, target->taken)};
        if (raw.header.type == PERF_RECORD_SAMPLE) {
            prof_buffer_read(&target->buffer, target->taken, &raw,
                             raw.header.size < sizeof raw ? raw.header.size : sizeof raw);
            if (raw.time_ns > until_ns || !prof_bytes_room(&target->unwound, largest))
                break;
            take_sample(target, &raw, mappings, observer);
            target->active_ns = until_ns;
        } else if (raw.header.type == PERF_RECORD_LOST) {
            losses += prof_buffer_word(&target->buffer,
                                       target->taken + offsetof(struct prof_raw_loss, count));
        }
        target->taken += raw.header.size;
        prof_buffer_release(&target->buffer, target->taken);
    }
    report_loss(target, losses);
}

void prof_target_give_up(struct prof_target *target, uint64_t until_ns)
{
    prof_lock(&shared.mutex);
    while (target->answered < moment_count(target) &&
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
    size_t count = 0;
    prof_lock(&shared.mutex);
    for (; count < target->answered && ready < target->unwound.size; count++) {
        prof_cpu_sample *sample = sample_at(target, ready);
        sample->region = moments_of(target)[count].region;
        sample->correlation = moments_of(target)[count].correlation;
        ready += size_with_frames(sample);
    }
    drop_front(&target->moments, count * sizeof(struct moment));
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
    drop_front(&target->unwound, ready);
    return target->unwound.size ? sample_at(target, 0)->time_ns : UINT64_MAX;
}

void prof_target_close_buffer(struct prof_target *target)
{
    prof_lock(&shared.mutex);
    struct prof_sample_buffer buffer = target->buffer;
    target->buffer.control = NULL;
    prof_unlock(&shared.mutex);
    if (target->timer)
        prof_timer_close(target->timer);
    else if (buffer.control)
        prof_perf_buffer_close(&buffer);
    target->timer = NULL;
}

void prof_target_destroy(struct prof_target *target)
{
    prof_target_close_buffer(target);
    prof_lock(&shared.mutex);
    if (find(target->thread) == target)
        prof_map_remove(&shared.target_by_thread, target->thread);
    prof_unlock(&shared.mutex);
    prof_bytes_free(&target->moments);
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

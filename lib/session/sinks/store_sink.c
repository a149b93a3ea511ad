#include "session/sinks/store_sink.h"

#include "session/sinks/store_queue.h"

#include <stdlib.h>

enum {
    /* Summary mode must not grow with the number of threads that come and go. */
    MOST_SUMMARY_THREADS = 4096,
    /* A description may end up alone in a frame, on a half-empty page. */
    DESCRIPTION_OVERHEAD = 128,
    /* So many bytes of descriptions gather only behind a disk that is stuck. */
    MOST_WAITING_DESCRIPTIONS = 4 << 20
};

struct store_input {
    struct prof_chunk chunk;
    struct prof_losses losses; /* to go into the next chunk that gets through */
    uint64_t saved_position;
    bool was_inside;
};

static struct prof_store_queue *queue_of(struct prof_sink *sink)
{
    return ((struct prof_store_sink *)sink)->queue;
}

static struct prof_chunk *chunk_of(struct prof_sink_input input)
{
    struct prof_chunk *chunk = &((struct store_input *)input.memory)->chunk;
    chunk->header.thread = input.origin->thread;
    return chunk;
}

static void count_loss(struct prof_store_queue *queue, struct store_input *input,
                       struct prof_loss_total loss)
{
    prof_lock(&queue->mutex);
    prof_stats_add_loss(&queue->stats, loss.cause, loss.count);
    prof_unlock(&queue->mutex);
    if (!queue->is_summary) {
        prof_losses_add(&input->losses, loss);
        return;
    }
    prof_lock(&queue->summary_mutex);
    prof_summary_add_loss(&queue->summary, loss);
    prof_unlock(&queue->summary_mutex);
}

static void count_summarised(struct prof_store_queue *queue, struct prof_sink_input input,
                             size_t count, size_t lost)
{
    prof_lock(&queue->mutex);
    *(queue->error ? &queue->stats.dropped : &queue->stats.delivered) += count - lost;
    prof_unlock(&queue->mutex);
    if (lost)
        count_loss(queue, input.memory,
                   (struct prof_loss_total){lost, .cause = PROF_LOSS_NO_MEMORY});
}

static void take_spans(struct prof_sink *sink, struct prof_sink_input input,
                       const struct prof_span *spans, size_t count)
{
    struct prof_store_queue *queue = queue_of(sink);
    if (!queue->is_summary) {
        prof_chunk_add_spans(chunk_of(input), spans, count);
        return;
    }
    prof_lock(&queue->summary_mutex);
    size_t lost = prof_summary_add_spans(&queue->summary, spans, count, input.origin->stack);
    prof_unlock(&queue->summary_mutex);
    count_summarised(queue, input, count, lost);
}

static void take_event(struct prof_sink *sink, struct prof_sink_input input,
                       const prof_record *record)
{
    struct prof_store_queue *queue = queue_of(sink);
    if (!queue->is_summary) {
        prof_chunk_add_record(chunk_of(input), record);
        return;
    }
    prof_lock(&queue->summary_mutex);
    size_t lost = prof_summary_add_event(&queue->summary, record, input.origin->stack);
    prof_unlock(&queue->summary_mutex);
    count_summarised(queue, input, 1, lost);
}

static void take_loss(struct prof_sink *sink, struct prof_sink_input input, const prof_loss *loss,
                      const char *category)
{
    (void)category;
    count_loss(queue_of(sink), input.memory, prof_sink_loss(loss));
}

/* The chunk, the losses and the thread's stack as one frame. NULL if memory ran out. */
static struct prof_frame *seal(const struct prof_store_queue *queue, struct prof_sink_input input,
                               enum prof_urgency urgency)
{
    struct store_input *own = input.memory;
    struct prof_chunk *chunk = chunk_of(input);
    for (size_t i = 0; i < own->losses.count; i++) {
        prof_loss loss = prof_losses_record(&own->losses, i);
        prof_chunk_add_record(chunk, &loss.header);
    }
    /* When an input ends, its open regions have been given to it as records. */
    bool ends = urgency > PROF_URGENCY_FLUSH;
    struct prof_assembler ended = {.position = input.origin->position,
                                   .last_ns = input.origin->last_ns};
    struct prof_bytes state = {0};
    prof_assembler_save(ends ? &ended : input.origin, queue->is_crash_safe, &state);
    chunk->header.flags |= PROF_FRAME_HAS_STATE;
    if (input.origin->depth && urgency != PROF_URGENCY_THREAD_EXIT)
        chunk->header.flags |= ends ? PROF_FRAME_STOPPED : PROF_FRAME_INSIDE;
    chunk->others.failed |= state.failed;
    struct prof_frame *frame =
        prof_chunk_seal(chunk, PROF_FRAME_EVENTS, prof_input_of(state.data, state.size));
    prof_bytes_free(&state);
    return frame;
}

static enum prof_when_full when_full(const struct prof_sink *sink,
                                     const struct prof_store_queue *queue,
                                     const struct prof_checkpoint *checkpoint, uint32_t events)
{
    enum prof_urgency urgency = checkpoint->urgency;
    /* Crash-safe frames are bounded by the rings that they hold up. One without events is small,
     * and may be the last chance to tell of losses. */
    if (queue->is_crash_safe || (!events && urgency >= PROF_URGENCY_FLUSH))
        return PROF_WHEN_FULL_TAKE;
    if (sink->is_lossless)
        return checkpoint->never_waits ? PROF_WHEN_FULL_OVERFILL : PROF_WHEN_FULL_WAIT;
    return urgency >= PROF_URGENCY_FLUSH ? PROF_WHEN_FULL_STRETCH : PROF_WHEN_FULL_DROP;
}

static uint32_t only_kind(uint64_t kinds)
{
    kinds &= PROF_KINDS_EVENTS;
    return __builtin_popcountll(kinds) == 1 ? (uint32_t)__builtin_ctzll(kinds) : 0;
}

static bool pass_on(struct prof_sink *sink, struct prof_sink_input input,
                    const struct prof_checkpoint *checkpoint)
{
    struct prof_store_queue *queue = queue_of(sink);
    struct store_input *own = input.memory;
    struct prof_frame_header held = own->chunk.header;
    struct prof_frame *frame = seal(queue, input, checkpoint->urgency);
    uint32_t cause = PROF_LOSS_NO_MEMORY;
    bool is_inside = frame && frame->header.flags & PROF_FRAME_INSIDE;
    if (frame) {
        frame->done = checkpoint->on_stored;
        frame->context = checkpoint->context;
        frame->position = input.origin->position;
        cause =
            prof_store_queue_push(queue, frame, when_full(sink, queue, checkpoint, held.events));
    }
    if (cause) {
        free(frame);
        count_loss(queue, own,
                   (struct prof_loss_total){held.events, input.origin->thread,
                                            only_kind(held.kinds), cause, NULL});
        return false;
    }
    own->losses.count = 0;
    own->saved_position = input.origin->position;
    own->was_inside = is_inside;
    return true;
}

static bool has_news(struct prof_sink_input input, enum prof_urgency urgency)
{
    const struct store_input *own = input.memory;
    bool stack_matters = own->was_inside || input.origin->depth;
    return !prof_chunk_is_empty(&own->chunk) || own->losses.count ||
           (stack_matters &&
            (own->saved_position != input.origin->position || urgency > PROF_URGENCY_FLUSH));
}

static void leave_drops_to_status(struct prof_store_queue *queue, struct prof_losses *losses)
{
    prof_lock(&queue->mutex);
    for (size_t i = 0; i < losses->count; i++)
        if (PROF_LOSS_IS_DROP(losses->totals[i].cause))
            queue->unframed_drops += losses->totals[i].count;
    prof_unlock(&queue->mutex);
    losses->count = 0;
}

static bool take_checkpoint(struct prof_sink *sink, struct prof_sink_input input,
                            const struct prof_checkpoint *checkpoint)
{
    struct store_input *own = input.memory;
    enum prof_urgency urgency = checkpoint->urgency;
    bool is_due = checkpoint->on_stored ||
                  prof_chunk_is_full(&own->chunk, ((struct prof_store_sink *)sink)->chunk_target) ||
                  (urgency && has_news(input, urgency));
    bool passed = !is_due || pass_on(sink, input, checkpoint);
    /* The events are lost, but a frame that only says so may still get through. */
    if (!passed && (urgency >= PROF_URGENCY_FLUSH || checkpoint->on_stored))
        passed = pass_on(sink, input, checkpoint);
    if (!passed && urgency >= PROF_URGENCY_FLUSH)
        leave_drops_to_status(queue_of(sink), &own->losses);
    if (!passed && checkpoint->on_stored)
        checkpoint->on_stored(checkpoint->context, 0);
    /* A thread that has gone quiet should not keep the memory of a full chunk. */
    if (urgency)
        prof_chunk_release(&own->chunk);
    return !passed || own->losses.count;
}

static void add_description(struct prof_store_sink *store, const prof_record *record)
{
    struct prof_store_queue *queue = store->queue;
    struct prof_chunk *chunk = &queue->descriptions;
    if (record->kind == PROF_KIND_THREAD || record->kind == PROF_KIND_METADATA) {
        uint64_t size = prof_record_deep_size(record) + DESCRIPTION_OVERHEAD;
        queue->description_allowance = prof_floored_difference(queue->description_allowance, size);
        if (!queue->description_allowance)
            chunk = &queue->late_descriptions;
    }
    prof_chunk_add_record(chunk, record);
    if (prof_chunk_is_full(chunk, store->chunk_target))
        prof_store_queue_request(queue);
}

/* Adds the postponed descriptions if there is room again. False if there is none. */
static bool catch_up_on_descriptions(struct prof_store_sink *store)
{
    const struct prof_store_queue *queue = store->queue;
    if (queue->descriptions.others.size + queue->late_descriptions.others.size >
        MOST_WAITING_DESCRIPTIONS)
        return false;
    for (const prof_record *record; (record = prof_postponed_first(&store->postponed));) {
        add_description(store, record);
        prof_postponed_remove_first(&store->postponed);
    }
    return true;
}

static void describe(struct prof_sink *sink, const prof_record *record)
{
    struct prof_store_sink *store = (struct prof_store_sink *)sink;
    struct prof_store_queue *queue = store->queue;
    if (queue->is_summary && record->kind == PROF_KIND_THREAD &&
        prof_description_id(record) > MOST_SUMMARY_THREADS)
        return;
    prof_lock(&queue->mutex);
    if (catch_up_on_descriptions(store))
        add_description(store, record);
    else
        queue->stats.truncated += !prof_postponed_add(&store->postponed, record);
    prof_unlock(&queue->mutex);
}

static void publish(struct prof_sink *sink)
{
    struct prof_store_queue *queue = queue_of(sink);
    prof_lock(&queue->mutex);
    catch_up_on_descriptions((struct prof_store_sink *)sink);
    uint64_t seen = queue->stats.delivered + queue->stats.dropped + queue->stats.extra_ends +
                    queue->stats.missing_ends + queue->stats.truncated;
    queue->wants_summary |= queue->is_summary && seen != queue->summarised;
    queue->summarised = seen;
    if (queue->wants_summary || !prof_chunk_is_empty(&queue->descriptions) ||
        !prof_chunk_is_empty(&queue->late_descriptions))
        prof_store_queue_request(queue);
    prof_store_queue_beat(queue);
    prof_unlock(&queue->mutex);
}

static bool is_full(struct prof_sink *sink)
{
    return sink->is_lossless && prof_store_queue_is_full(queue_of(sink));
}

static int settle(struct prof_sink *sink, bool is_stopping)
{
    (void)is_stopping;
    struct prof_store_queue *queue = queue_of(sink);
    prof_lock(&queue->mutex);
    bool has_postponed = ((struct prof_store_sink *)sink)->postponed.count;
    prof_unlock(&queue->mutex);
    if (has_postponed && !prof_store_queue_wait(queue, false))
        publish(sink);
    return prof_store_queue_wait(queue, true);
}

static void destroy(struct prof_sink *sink)
{
    struct prof_store_sink *store = (struct prof_store_sink *)sink;
    prof_store_queue_destroy(store->queue, !store->was_ever_used);
    prof_postponed_free(&store->postponed);
    free(store);
}

static const struct prof_sink_ops ops = {.input_size = sizeof(struct store_input),
                                         .spans = take_spans,
                                         .event = take_event,
                                         .loss = take_loss,
                                         .checkpoint = take_checkpoint,
                                         .describe = describe,
                                         .publish = publish,
                                         .is_full = is_full,
                                         .settle = settle,
                                         .destroy = destroy};

int prof_store_sink_create(const char *path, const struct prof_settings *settings,
                           struct prof_names *names, const struct prof_part_subject *subject,
                           struct prof_store_sink **result)
{
    struct prof_store_sink *store = calloc(1, sizeof *store);
    if (!store)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create the store %s", path);
    store->sink.ops = &ops;
    store->sink.is_lossless =
        prof_own_setting(settings, PROF_SETTING_STORE_POLICY) == PROF_POLICY_LOSSLESS;
    store->chunk_target =
        prof_retention_chunk_target(prof_own_setting(settings, PROF_SETTING_DISK_BUDGET));
    struct prof_part_opts opts = {
        .store = path,
        .layout = (uint32_t)prof_own_setting(settings, PROF_SETTING_STORE_LAYOUT),
        .flags = (prof_own_setting(settings, PROF_SETTING_CRASH_SAFE) && !subject
                      ? PROF_SESSION_CRASH_SAFE
                      : 0) |
                 (prof_own_setting(settings, PROF_SETTING_SUMMARY) ? PROF_SESSION_SUMMARY : 0),
        .disk_budget = prof_own_setting(settings, PROF_SETTING_DISK_BUDGET),
        .names = names,
        .subject = subject};
    int error = prof_store_queue_create(&opts, prof_own_setting(settings, PROF_SETTING_TIMEOUT),
                                        &store->queue);
    if (error)
        free(store);
    else
        *result = store;
    return error;
}

void prof_store_sink_set_running(struct prof_store_sink *store, bool is_running)
{
    struct prof_store_queue *queue = store->queue;
    prof_lock(&queue->mutex);
    if (queue->is_running != is_running) {
        queue->is_running = is_running;
        queue->wants_summary = queue->is_summary;
        prof_store_queue_request(queue);
    }
    prof_unlock(&queue->mutex);
}

void prof_store_sink_end_at(struct prof_store_sink *store, uint64_t end_ns)
{
    prof_lock(&store->queue->mutex);
    store->queue->end_ns = end_ns;
    prof_unlock(&store->queue->mutex);
    prof_store_sink_set_running(store, false);
}

void prof_store_sink_resume(struct prof_store_sink *store)
{
    /* A failed store does not keep the session's buffers from starting. */
    if (store->queue->is_crash_safe)
        prof_store_queue_wait(store->queue, false);
    prof_store_sink_set_running(store, true);
    prof_store_queue_wait(store->queue, false);
}

bool prof_store_sink_forgets(struct prof_store_sink *store)
{
    prof_lock(&store->queue->mutex);
    bool forgets = !store->queue->description_allowance;
    prof_unlock(&store->queue->mutex);
    return forgets;
}

const char *prof_store_sink_directory(const struct prof_store_sink *store)
{
    return store->queue->part.directory;
}

int prof_store_sink_pin(struct prof_store_sink *store, uint64_t from_ns, uint64_t to_ns)
{
    struct prof_store_queue *queue = store->queue;
    struct prof_period window = {from_ns, to_ns};
    int error = 0;
    prof_lock(&queue->mutex);
    if (queue->pins_are_full)
        error = PROF_FAIL(ENOSPC, "pinned events already fill half the disk budget");
    else if (queue->pins.count == PROF_MAX_PINS)
        error = PROF_FAIL(ENOSPC, "a session takes %d pins at most", PROF_MAX_PINS);
    else if (!prof_list_push(&queue->pins, &window, sizeof window))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot keep the pin");
    prof_unlock(&queue->mutex);
    return error;
}

prof_stats prof_store_sink_stats(struct prof_store_sink *store)
{
    prof_lock(&store->queue->mutex);
    prof_stats stats = store->queue->stats;
    prof_unlock(&store->queue->mutex);
    return stats;
}

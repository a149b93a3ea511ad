#include "session/sinks/buffer.h"

#include "base/error.h"
#include "base/sanitizers.h"
#include "capture/consumer.h"
#include "session/process.h"

#include <stdlib.h>

#define DEFAULT_CAPACITY ((size_t)1 << 20)
#define SMALLEST_CAPACITY ((size_t)4096)
#define LARGEST_CAPACITY ((size_t)4 << 30)
/* Beyond the watermark, so that the record that crosses it usually still fits. */
#define BLOCK_SLACK ((size_t)1024)
/* Descriptions and losses may exceed the capacity by this much before they are postponed. */
#define MOST_EXCESS_BYTES ((size_t)1 << 20)
/* Blocks are kept for reuse up to the capacity and this, which covers a slice of a ring. */
#define EXTRA_SPARE_BYTES ((size_t)1 << 20)

static void lock(struct prof_buffer_state *buffer)
{
    prof_lock(&buffer->runner->mutex);
}

static void unlock(struct prof_buffer_state *buffer)
{
    prof_unlock(&buffer->runner->mutex);
}

static size_t usual_block_size(const struct prof_buffer_state *buffer)
{
    size_t slack = buffer->watermark + PROF_MAX_STRUCT;
    return buffer->watermark + (slack < BLOCK_SLACK ? slack : BLOCK_SLACK);
}

static bool start_block(struct prof_buffer_state *buffer, size_t size)
{
    size_t usual = usual_block_size(buffer);
    size_t capacity = size > usual ? size : usual;
    struct prof_block *block = capacity == usual ? buffer->spare : NULL;
    if (block) {
        buffer->spare = block->next;
        buffer->spare_bytes -= capacity;
    } else {
        block = malloc(sizeof *block + capacity);
    }
    if (block)
        *block = (struct prof_block){.buffer = buffer, .capacity = capacity};
    buffer->filling = block;
    return block != NULL;
}

static void recycle(struct prof_block *block)
{
    struct prof_buffer_state *buffer = block->buffer;
    if (block->capacity != usual_block_size(buffer) ||
        buffer->spare_bytes > buffer->capacity + EXTRA_SPARE_BYTES) {
        free(block);
        return;
    }
    block->next = buffer->spare;
    buffer->spare = block;
    buffer->spare_bytes += block->capacity;
}

static void hand_over(struct prof_buffer_state *buffer)
{
    struct prof_callback_runner *runner = buffer->runner;
    if (!buffer->filling)
        return;
    *runner->end = buffer->filling;
    runner->end = &buffer->filling->next;
    buffer->filling = NULL;
    buffer->blocks_queued++;
    prof_event_wake_one(&runner->work);
}

static bool has_waiting_blocks(const struct prof_buffer_state *buffer)
{
    return buffer->blocks_queued - buffer->blocks_finished > (buffer->runner->running == buffer);
}

/* Also an empty batch, if that is the only way to tell of drops. */
static void hand_over_all(struct prof_buffer_state *buffer)
{
    if (!buffer->filling && buffer->unreported_drops && !has_waiting_blocks(buffer))
        start_block(buffer, 0);
    hand_over(buffer);
    buffer->is_due = false;
}

static bool is_stalled(const struct prof_buffer_state *buffer)
{
    return buffer->runner->never_returns || buffer->stalled_at == buffer->runner->batches_done + 1;
}

static void give_up(struct prof_buffer_state *buffer)
{
    buffer->stalled_at = buffer->runner->batches_done + 1;
    buffer->must_shed = buffer->is_overfull;
}

/* False once no callback on the thread has returned for the timeout, and until one does. */
static bool wait_for_callback(struct prof_buffer_state *buffer, struct prof_watchdog *watchdog)
{
    struct prof_callback_runner *runner = buffer->runner;
    if (is_stalled(buffer))
        return false;
    if (prof_watchdog_wait(watchdog, runner->batches_done, &runner->progressed, &runner->mutex))
        return true;
    give_up(buffer);
    return false;
}

/* A record larger than the whole capacity passes when it is alone. */
static bool has_room(const struct prof_buffer_state *buffer, size_t size)
{
    return buffer->held_bytes + size <= buffer->capacity || !buffer->held_bytes;
}

/* Space for a record, whatever the capacity says. NULL if out of memory. */
static inline void *reserve(struct prof_buffer_state *buffer, size_t size)
{
    if (buffer->filling && buffer->filling->capacity - buffer->filling->bytes < size)
        hand_over(buffer);
    if (!buffer->filling && !start_block(buffer, size))
        return NULL;
    return (char *)buffer->filling->records + buffer->filling->bytes;
}

static inline void commit(struct prof_buffer_state *buffer, size_t size, bool is_event)
{
    struct prof_block *block = buffer->filling;
    block->bytes += size;
    block->count++;
    block->events += is_event;
    buffer->held_bytes += size;
    if (block->bytes >= buffer->watermark)
        hand_over(buffer);
}

static bool append(struct prof_buffer_state *buffer, const prof_record *record, size_t size)
{
    void *space = reserve(buffer, size);
    if (!space)
        return false;
    prof_record_deep_copy(record, size, space);
    commit(buffer, size, prof_kind_is_event(record->kind));
    return true;
}

static void count_loss(struct prof_buffer_state *buffer, struct prof_losses *losses,
                       struct prof_loss_total loss)
{
    prof_stats_add_loss(&buffer->stats, loss.cause, loss.count);
    if (PROF_LOSS_IS_DROP(loss.cause))
        buffer->unreported_drops += loss.count;
    if (prof_buffer_filter_takes_kind(&buffer->filter, PROF_KIND_LOSS))
        prof_losses_add(losses, loss);
}

static void append_losses(struct prof_buffer_state *buffer, struct prof_losses *losses)
{
    for (; losses->count; losses->count--) {
        prof_loss loss = prof_losses_record(losses, losses->count - 1);
        if (!append(buffer, &loss.header, prof_record_deep_size(&loss.header)))
            return;
    }
}

static bool has_postponed(const struct prof_buffer_state *buffer)
{
    return buffer->postponed.count || buffer->postponed.losses.count;
}

static void append_postponed(struct prof_buffer_state *buffer)
{
    for (const prof_record *record; (record = prof_postponed_first(&buffer->postponed));) {
        if (!append(buffer, record, prof_record_deep_size(record)))
            buffer->stats.truncated++;
        prof_postponed_remove_first(&buffer->postponed);
    }
    append_losses(buffer, &buffer->postponed.losses);
}

/* Whether descriptions or losses of that size may be appended. None may overtake postponed ones. */
static bool admit_excess(struct prof_buffer_state *buffer, size_t size)
{
    if (has_postponed(buffer))
        return false;
    if (has_room(buffer, size))
        return true;
    buffer->excess_bytes += size;
    return buffer->excess_bytes <= MOST_EXCESS_BYTES;
}

static void report_losses(struct prof_buffer_state *buffer, struct prof_losses *losses)
{
    if (admit_excess(buffer, losses->count * sizeof(prof_loss))) {
        append_losses(buffer, losses);
        return;
    }
    for (; losses->count; losses->count--)
        prof_losses_add(&buffer->postponed.losses, losses->totals[losses->count - 1]);
}

/* Takes the buffer's blocks off the runner's queue, and returns them in order. */
static struct prof_block *withdraw_blocks(struct prof_buffer_state *buffer)
{
    struct prof_callback_runner *runner = buffer->runner;
    hand_over(buffer);
    struct prof_block *withdrawn = NULL;
    struct prof_block **withdrawn_end = &withdrawn;
    runner->end = &runner->first;
    for (struct prof_block *block = runner->first; block; block = block->next) {
        struct prof_block ***end = block->buffer == buffer ? &withdrawn_end : &runner->end;
        **end = block;
        *end = &block->next;
        buffer->blocks_queued -= block->buffer == buffer;
    }
    *runner->end = NULL;
    *withdrawn_end = NULL;
    buffer->held_bytes = 0;
    return withdrawn;
}

static void drop_events_of(struct prof_block *block, struct prof_losses *losses)
{
    struct prof_buffer_state *buffer = block->buffer;
    prof_batch batch = {.records = block->records, .bytes = block->bytes};
    PROF_BATCH_FOREACH (record, &batch) {
        if (prof_kind_is_event(record->kind))
            count_loss(
                buffer, losses,
                (struct prof_loss_total){1, record->thread, record->kind, PROF_LOSS_STALLED, NULL});
        else
            append(buffer, record, record->size);
        if (losses->count == PROF_DETAILED_LOSSES)
            report_losses(buffer, losses);
    }
    recycle(block);
}

/* Drops the waiting events but for the oldest `kept_bytes`. Other records go on waiting. */
static void drop_waiting_events(struct prof_buffer_state *buffer, size_t kept_bytes)
{
    struct prof_losses losses = {0};
    for (struct prof_block *block = withdraw_blocks(buffer), *next; block; block = next) {
        next = block->next;
        if (buffer->held_bytes < kept_bytes) {
            block->next = NULL;
            buffer->filling = block;
            buffer->held_bytes += block->bytes;
            hand_over(buffer);
        } else {
            kept_bytes = 0;
            drop_events_of(block, &losses);
        }
    }
    report_losses(buffer, &losses);
    hand_over_all(buffer);
    buffer->must_shed = false;
}

static void warn_of_stall(struct prof_buffer_state *buffer)
{
    if (buffer->warned_at == buffer->stalled_at)
        return;
    buffer->warned_at = buffer->stalled_at;
    unlock(buffer);
    prof_warn("a buffer's callback has not returned for %ju ms; dropping its events until it does",
              (uintmax_t)(buffer->timeout_ns / PROF_MILLISECOND));
    lock(buffer);
}

/* For an event that there is no room for: returns 0 if it is taken all the same, or the cause for
 * dropping it. */
static uint32_t overfill(struct prof_buffer_state *buffer)
{
    if (!has_waiting_blocks(buffer))
        hand_over(buffer);
    if (!buffer->sink.is_lossless)
        return PROF_LOSS_FULL;
    /* A timeout lets the threads refill their rings. Without this drop, every timeout would add
     * those rings' contents to the waiting events. */
    if (buffer->must_shed) {
        drop_waiting_events(buffer, buffer->capacity);
        warn_of_stall(buffer);
    }
    if (is_stalled(buffer)) {
        warn_of_stall(buffer);
        return PROF_LOSS_STALLED;
    }
    buffer->is_overfull = true;
    return 0;
}

/* Returns 0, or the cause for dropping an event of that size. */
static inline uint32_t admit_event(struct prof_buffer_state *buffer, size_t size)
{
    uint32_t cause = has_room(buffer, size) ? 0 : overfill(buffer);
    /* The event may refer to them. */
    if (!cause && has_postponed(buffer))
        append_postponed(buffer);
    return cause;
}

static void take_spans(struct prof_sink *sink, struct prof_sink_input input,
                       const struct prof_span *spans, size_t count)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    if (!prof_buffer_filter_takes_kind(&buffer->filter, PROF_KIND_REGION) ||
        buffer->filter.agent_count)
        return;
    uint32_t thread = input.origin->thread;
    /* After one drop the rest go too, since room comes only when the lock is let go of. */
    uint32_t cause = 0;
    uint64_t dropped = 0;
    lock(buffer);
    for (const struct prof_span *span = spans; span < spans + count; span++) {
        const struct prof_site *site = prof_site_by_id(input.origin->names, span->site);
        if (!prof_buffer_filter_takes_category(&buffer->filter, site->category))
            continue;
        if (!cause)
            cause = admit_event(buffer, sizeof(prof_region));
        prof_region *region = cause ? NULL : reserve(buffer, sizeof *region);
        if (region) {
            prof_span_expand(span, site, thread, region);
            commit(buffer, sizeof *region, true);
        } else {
            cause = cause ? cause : PROF_LOSS_NO_MEMORY;
            dropped++;
        }
    }
    if (dropped)
        count_loss(buffer, input.memory,
                   (struct prof_loss_total){dropped, thread, PROF_KIND_REGION, cause, NULL});
    unlock(buffer);
}

static void take_event(struct prof_sink *sink, struct prof_sink_input input,
                       const prof_record *record)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    if (!prof_buffer_filter_takes_event(&buffer->filter, record))
        return;
    size_t size = prof_record_deep_size(record);
    lock(buffer);
    uint32_t cause = admit_event(buffer, size);
    if (!cause && !append(buffer, record, size))
        cause = PROF_LOSS_NO_MEMORY;
    if (cause)
        count_loss(buffer, input.memory,
                   (struct prof_loss_total){1, record->thread, record->kind, cause, NULL});
    unlock(buffer);
}

static void take_loss(struct prof_sink *sink, struct prof_sink_input input, const prof_loss *loss,
                      const char *category)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    if (!prof_buffer_filter_misses(&buffer->filter, loss, category))
        return;
    const struct prof_loss_total total = prof_sink_loss(loss);
    lock(buffer);
    count_loss(buffer, input.memory, total);
    unlock(buffer);
}

static bool take_checkpoint(struct prof_sink *sink, struct prof_sink_input input,
                            const struct prof_checkpoint *checkpoint)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    struct prof_losses *losses = input.memory;
    if (!losses->count || !checkpoint->urgency)
        return losses->count > 0;
    lock(buffer);
    /* Behind a stuck callback, repeated flushes would pile up loss records. */
    bool must = checkpoint->urgency > PROF_URGENCY_FLUSH ||
                (checkpoint->urgency == PROF_URGENCY_FLUSH && !is_stalled(buffer));
    if (must || has_room(buffer, sizeof(prof_loss)))
        report_losses(buffer, losses);
    unlock(buffer);
    return losses->count > 0;
}

static void describe(struct prof_sink *sink, const prof_record *record)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    if (!prof_buffer_filter_takes_kind(&buffer->filter, record->kind))
        return;
    size_t size = prof_record_deep_size(record);
    lock(buffer);
    bool is_kept = admit_excess(buffer, size) ? append(buffer, record, size)
                                              : prof_postponed_add(&buffer->postponed, record);
    buffer->stats.truncated += !is_kept;
    unlock(buffer);
}

static bool is_full(struct prof_sink *sink)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    lock(buffer);
    if (buffer->is_overfull && !is_stalled(buffer) &&
        prof_stall_timer_expired(&buffer->stall_timer, buffer->runner->batches_done,
                                 buffer->timeout_ns))
        give_up(buffer);
    bool holds_back = buffer->is_overfull && !is_stalled(buffer);
    unlock(buffer);
    return holds_back;
}

/* Behind a slow callback, each tick would otherwise queue another nearly empty block. */
static void publish(struct prof_sink *sink)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    lock(buffer);
    buffer->is_due = true;
    if (!has_waiting_blocks(buffer))
        hand_over_all(buffer);
    unlock(buffer);
}

static int settle(struct prof_sink *sink, bool is_stopping)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    struct prof_watchdog watchdog = {.timeout_ns = buffer->timeout_ns};
    lock(buffer);
    buffer->is_due = true;
    if (!is_stalled(buffer) || !has_waiting_blocks(buffer)) {
        append_postponed(buffer);
        hand_over_all(buffer);
    }
    uint64_t goal = buffer->blocks_queued;
    /* Another thread's stop may withdraw blocks meanwhile. */
    bool is_waiting;
    while ((is_waiting = buffer->blocks_finished < goal &&
                         buffer->blocks_finished < buffer->blocks_queued) &&
           wait_for_callback(buffer, &watchdog))
        continue;
    /* So that the counts are final when a stop times out. */
    if (is_waiting && is_stopping) {
        drop_waiting_events(buffer, 0);
        buffer->is_overfull = false;
    }
    unlock(buffer);
    if (!is_waiting)
        return 0;
    return PROF_FAIL(ETIMEDOUT, "a buffer's callback has not returned for %ju ms%s",
                     (uintmax_t)(buffer->timeout_ns / PROF_MILLISECOND),
                     is_stopping ? "; the events that waited for it are counted as dropped" : "");
}

static void free_blocks(struct prof_block *block)
{
    while (block) {
        struct prof_block *next = block->next;
        free(block);
        block = next;
    }
}

static void free_buffer(struct prof_buffer_state *buffer)
{
    if (buffer->runner)
        prof_callback_runner_unassign(buffer->runner);
    free_blocks(buffer->spare);
    prof_postponed_free(&buffer->postponed);
    prof_buffer_filter_free(&buffer->filter);
    free(buffer);
}

static void destroy(struct prof_sink *sink)
{
    struct prof_buffer_state *buffer = (struct prof_buffer_state *)sink;
    struct prof_callback_runner *runner = buffer->runner;
    lock(buffer);
    free_blocks(withdraw_blocks(buffer));
    bool is_orphan = buffer->is_orphan = runner->running == buffer;
    prof_unlock(&runner->mutex);
    if (is_orphan)
        prof_callback_runner_retire(runner);
    else
        free_buffer(buffer);
}

/* After a block has left the queue. True if the recording threads may go on now. */
static bool use_new_room(struct prof_buffer_state *buffer)
{
    if (buffer->held_bytes >= buffer->capacity)
        return false;
    bool was_overfull = buffer->is_overfull;
    buffer->is_overfull = false;
    buffer->must_shed = false;
    buffer->excess_bytes = 0;
    buffer->is_due |= has_postponed(buffer);
    append_postponed(buffer);
    return was_overfull;
}

void prof_buffer_deliver(struct prof_block *block)
{
    struct prof_buffer_state *buffer = block->buffer;
    struct prof_callback_runner *runner = buffer->runner;
    prof_batch batch = {.size = sizeof batch,
                        .records = block->records,
                        .bytes = block->bytes,
                        .count = block->count,
                        .dropped = buffer->unreported_drops};
    buffer->unreported_drops = 0;
    buffer->held_bytes -= block->bytes;
    buffer->stats.delivered += block->events;
    runner->running = buffer;
    bool is_muted = buffer->is_muted;
    /* A callback tends to make its static objects in its first calls. So the exit handler is
     * renewed after batches 1, 2, 4 and so on, and then runs before those objects are destroyed. */
    uint64_t nth = block->events ? ++buffer->batches_with_events : 0;
    bool may_make_statics = nth && !(nth & (nth - 1));
    bool eases = use_new_room(buffer);
    unlock(buffer);

    if (eases)
        prof_backpressure_ease();
    prof_sanitizer_publish(&batch, sizeof batch);
    prof_sanitizer_publish(batch.records, batch.bytes);
    if (!is_muted)
        PROF_CALL_HOST(buffer->callback(&batch, buffer->user));
    if (may_make_statics)
        prof_process_renew_exit_watch();
    atomic_fetch_add(&prof_capture.progress, 1);

    lock(buffer);
    runner->running = NULL;
    runner->batches_done++;
    buffer->blocks_finished++;
    recycle(block);
    prof_event_wake_all(&runner->progressed);
    if (buffer->is_orphan) {
        prof_unlock(&runner->mutex);
        free_buffer(buffer);
        prof_lock(&runner->mutex);
    } else if (buffer->is_due && !has_waiting_blocks(buffer)) {
        hand_over_all(buffer);
    }
}

static const struct prof_sink_ops ops = {.input_size = sizeof(struct prof_losses),
                                         .spans = take_spans,
                                         .event = take_event,
                                         .loss = take_loss,
                                         .checkpoint = take_checkpoint,
                                         .describe = describe,
                                         .publish = publish,
                                         .is_full = is_full,
                                         .settle = settle,
                                         .destroy = destroy};

struct prof_buffer_state *prof_sink_as_buffer(struct prof_sink *sink)
{
    return sink->ops == &ops ? (struct prof_buffer_state *)sink : NULL;
}

static int check_opts(const prof_buffer_opts *opts, size_t capacity)
{
    if (!opts->callback)
        return PROF_FAIL(EINVAL, "prof_buffer_opts.callback is NULL");
    if (opts->policy > PROF_POLICY_DROP || opts->reserved)
        return PROF_FAIL(EINVAL, "prof_buffer_opts has an unknown policy, or sets `reserved`");
    if (capacity < SMALLEST_CAPACITY || capacity > LARGEST_CAPACITY)
        return PROF_FAIL(EINVAL, "a buffer's capacity is %zu bytes, but must be 4 KiB to 4 GiB",
                         capacity);
    if (opts->watermark > capacity)
        return PROF_FAIL(EINVAL, "a buffer's watermark (%zu) is above its capacity (%zu)",
                         opts->watermark, capacity);
    return 0;
}

int prof_buffer_state_create(const prof_buffer_opts *opts, uint64_t timeout_ns,
                             struct prof_buffer_state **result)
{
    size_t capacity = opts->capacity ? opts->capacity : DEFAULT_CAPACITY;
    int error = check_opts(opts, capacity);
    if (error)
        return error;
    struct prof_buffer_state *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a buffer");
    *buffer = (struct prof_buffer_state){
        .sink = {.ops = &ops, .is_lossless = opts->policy == PROF_POLICY_LOSSLESS},
        .callback = opts->callback,
        .user = opts->user,
        .capacity = capacity,
        .watermark = opts->watermark ? opts->watermark : capacity / 4,
        .timeout_ns = timeout_ns};
    error = prof_buffer_filter_init(&buffer->filter, opts);
    if (!error)
        error = prof_callback_runner_assign(opts->thread, &buffer->runner);
    if (error)
        free_buffer(buffer);
    else
        *result = buffer;
    return error;
}

void prof_buffer_mute(struct prof_buffer_state *buffer)
{
    struct prof_watchdog watchdog = {.timeout_ns = buffer->timeout_ns};
    lock(buffer);
    buffer->is_muted = true;
    while (buffer->runner->running == buffer && wait_for_callback(buffer, &watchdog))
        continue;
    unlock(buffer);
}

bool prof_buffer_is_idle(struct prof_buffer_state *buffer)
{
    lock(buffer);
    bool is_idle = buffer->blocks_finished == buffer->blocks_queued && !buffer->filling;
    unlock(buffer);
    return is_idle;
}

prof_stats prof_buffer_state_stats(struct prof_buffer_state *buffer)
{
    lock(buffer);
    prof_stats stats = buffer->stats;
    unlock(buffer);
    return stats;
}

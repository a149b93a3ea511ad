#include "session/sinks/store_queue.h"

#include "base/isolation.h"
#include "capture/consumer.h"
#include "session/engine/crash_safe.h"

#include <stdio.h>
#include <stdlib.h>

#define QUEUE_BYTES ((size_t)2 << 20)
/* A flush that had gigabytes to sync would look like a disk that does not answer. */
#define WRITEBACK_STEP (UINT64_C(16) << 20)
#define SUMMARY_ALLOWANCE (UINT64_C(2) << 20)
/* Too large for the allocator's cache of each thread, which may hold blocks of other arenas. */
#define DESCRIPTION_BYTES 4096
#define HEARTBEAT PROF_SECOND
/* Recovery converts ticks by the clock line in the status, which should be recent. */
#define CRASH_SAFE_HEARTBEAT (100 * PROF_MILLISECOND)

/* What one round of writing takes from the queue. */
struct round {
    struct prof_frame *frames;
    size_t bytes;
    uint64_t number;
    uint64_t end_ns;
    bool is_running;
    bool syncs;
    bool summarises;
    bool renews_summary;
};

/* The host's threads add descriptions too. If one of them allocated the chunk's memory, this thread
 * would need that thread's arena to free it, which an exit from a signal handler may leave locked.
 */
static void renew_memory(struct prof_chunk *chunk)
{
    prof_chunk_release(chunk);
    if (!prof_bytes_room(&chunk->others, DESCRIPTION_BYTES))
        prof_chunk_release(chunk);
}

static void lead_with(struct prof_store_queue *queue, struct round *round, struct prof_chunk *chunk,
                      enum prof_frame_type type)
{
    if (prof_chunk_is_empty(chunk))
        return;
    struct prof_frame *frame = prof_chunk_seal(chunk, type, (struct prof_input){0});
    renew_memory(chunk);
    if (frame) {
        frame->next = round->frames;
        round->frames = frame;
    } else {
        prof_part_fail(&queue->part, -ENOMEM);
    }
}

static struct round take_round(struct prof_store_queue *queue)
{
    struct round round = {.frames = queue->frames,
                          .bytes = queue->queued_bytes,
                          .number = queue->requested,
                          .end_ns = queue->end_ns,
                          .is_running = queue->is_running,
                          .syncs = queue->wants_sync,
                          .summarises = queue->wants_summary};
    queue->frames = NULL;
    queue->frames_end = &queue->frames;
    queue->part.status.unstored += queue->unframed_drops;
    queue->unframed_drops = 0;
    queue->wants_sync = false;
    queue->wants_summary = false;

    struct prof_list *pins = &queue->part.retention.pins;
    const struct prof_period *given = queue->pins.items;
    for (uint32_t i = pins->count; i < queue->pins.count; i++)
        if (!prof_list_push(pins, &given[i], sizeof *given))
            break;
    /* Only a new summary lets older volumes go. */
    round.renews_summary = queue->is_summary && !prof_chunk_is_empty(&queue->late_descriptions);
    lead_with(queue, &round, &queue->late_descriptions, PROF_FRAME_EVENTS);
    lead_with(queue, &round, &queue->descriptions, PROF_FRAME_DESCRIPTIONS);
    return round;
}

static void add_summary(struct prof_store_queue *queue, struct round *round)
{
    prof_lock(&queue->summary_mutex);
    bool changed = queue->summary.changed || round->renews_summary;
    struct prof_frame *frame = changed ? prof_summary_snapshot(&queue->summary) : NULL;
    prof_unlock(&queue->summary_mutex);
    if (changed && !frame)
        prof_part_fail(&queue->part, -ENOMEM);
    struct prof_frame **end = &round->frames;
    while (*end)
        end = &(*end)->next;
    *end = frame;
}

static void write_round(struct prof_store_queue *queue, struct round *round)
{
    struct prof_part_writer *part = &queue->part;
    bool was_running = part->status.state != PROF_PART_COMPLETE;
    if (round->summarises || round->renews_summary)
        add_summary(queue, round);
    if (round->is_running || was_running)
        part->status.last_ns = round->end_ns ? round->end_ns : prof_local_now();
    part->status.state = round->is_running ? PROF_PART_RUNNING : PROF_PART_COMPLETE;
    if (queue->is_crash_safe)
        part->status.clock = prof_clock_snapshot();
    prof_part_write(part, round->frames);

    for (const struct prof_frame *frame = round->frames; frame; frame = frame->next)
        if (frame->done)
            frame->done(frame->context, frame->position);
    if (queue->is_crash_safe && !round->is_running && was_running)
        prof_crash_safe_remove_files(part->directory);
    if (round->syncs)
        prof_part_sync(part);
    else
        prof_volume_start_writeback(&part->permanent, WRITEBACK_STEP);
}

static void account_for_round(struct prof_store_queue *queue, const struct round *round)
{
    for (const struct prof_frame *frame = round->frames; frame; frame = frame->next) {
        *(frame->stored ? &queue->stats.delivered : &queue->stats.dropped) += frame->header.events;
    }
    queue->queued_bytes -= round->bytes;
    queue->pins_are_full = queue->part.retention.pins_are_full;
    queue->error = queue->part.error;
    queue->finished = round->number;
    queue->rounds++;
    prof_event_wake_all(&queue->progressed);
}

static void free_queue(struct prof_store_queue *queue)
{
    prof_frames_free(queue->frames);
    prof_chunk_release(&queue->descriptions);
    prof_chunk_release(&queue->late_descriptions);
    prof_list_free(&queue->pins);
    prof_summary_free(&queue->summary);
    free(queue);
}

static void run_round(struct prof_store_queue *queue)
{
    bool had_failed = queue->error != 0;
    bool pins_were_full = queue->pins_are_full;
    struct round round = take_round(queue);
    prof_unlock(&queue->mutex);
    write_round(queue, &round);
    if (queue->part.error && !had_failed)
        prof_warn("%s", queue->part.message);
    if (queue->part.retention.pins_are_full && !pins_were_full)
        prof_warn("pinned events fill half the disk budget of %s; further ones are evicted",
                  queue->part.directory);
    atomic_fetch_add(&prof_capture.progress, round.frames != NULL);
    prof_lock(&queue->mutex);
    bool was_full = queue->queued_bytes >= QUEUE_BYTES;
    account_for_round(queue, &round);
    prof_unlock(&queue->mutex);
    if (was_full)
        prof_backpressure_ease();
    prof_frames_free(round.frames);
    prof_lock(&queue->mutex);
}

static void write_until_ended(struct prof_store_queue *queue)
{
    uint64_t heartbeat_ns = queue->is_crash_safe ? CRASH_SAFE_HEARTBEAT : HEARTBEAT;
    prof_lock(&queue->mutex);
    while (!queue->is_ending || queue->finished != queue->requested) {
        uint64_t silence_ns = prof_local_now() - queue->part.status.last_ns;
        if (queue->finished != queue->requested ||
            (queue->is_running && silence_ns >= heartbeat_ns))
            run_round(queue);
        else
            prof_event_wait(&queue->work, &queue->mutex,
                            queue->is_running ? heartbeat_ns - silence_ns : PROF_FOREVER);
    }
    prof_unlock(&queue->mutex);
}

static bool create_part(struct prof_store_queue *queue)
{
    int error = prof_part_create(&queue->part, queue->opts);
    if (error)
        snprintf(queue->part.message, sizeof queue->part.message, "%s", prof_local_last_error());
    prof_lock(&queue->mutex);
    queue->error = error;
    queue->opts = NULL;
    if (!error) {
        renew_memory(&queue->descriptions);
        renew_memory(&queue->late_descriptions);
    }
    prof_event_wake_all(&queue->progressed);
    prof_unlock(&queue->mutex);
    return !error;
}

static void close_part(struct prof_store_queue *queue)
{
    if (queue->discards)
        prof_part_discard(&queue->part);
    else
        prof_part_close(&queue->part);
}

/* The part's descriptors are good only on this thread, so it opens and closes them too. */
static void write_in_background(void *argument)
{
    struct prof_store_queue *queue = argument;
    if (!create_part(queue))
        return;
    write_until_ended(queue);
    close_part(queue);
    if (queue->is_abandoned)
        free_queue(queue);
}

static void write_in_turn(void *argument)
{
    struct prof_store_queue *queue = argument;
    prof_lock(&queue->mutex);
    run_round(queue);
    queue->is_posted = queue->finished != queue->requested;
    if (queue->is_posted)
        prof_store_pool_post(&queue->job);
    bool closes = queue->is_abandoned && !queue->is_posted;
    prof_event_wake_all(&queue->progressed);
    prof_unlock(&queue->mutex);
    if (closes) {
        close_part(queue);
        free_queue(queue);
    }
}

static int join_pool(struct prof_store_queue *queue)
{
    queue->job = (struct prof_store_job){.run = write_in_turn, .argument = queue};
    return create_part(queue) ? 0 : PROF_FAIL(-queue->error, "%s", queue->part.message);
}

static int start_thread(struct prof_store_queue *queue)
{
    int error = prof_spawn_isolated(&queue->thread, "prof-store", write_in_background, queue);
    if (error)
        return error;
    prof_lock(&queue->mutex);
    while (queue->opts)
        prof_event_wait(&queue->progressed, &queue->mutex, PROF_FOREVER);
    error = queue->error;
    prof_unlock(&queue->mutex);
    if (!error)
        return 0;
    pthread_join(queue->thread, NULL);
    return PROF_FAIL(-error, "%s", queue->part.message);
}

int prof_store_queue_create(const struct prof_part_opts *opts, uint64_t timeout_ns,
                            struct prof_store_queue **result)
{
    struct prof_store_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create the store %s", opts->store);
    queue->timeout_ns = timeout_ns;
    queue->is_summary = opts->flags & PROF_SESSION_SUMMARY;
    queue->is_crash_safe = opts->flags & PROF_SESSION_CRASH_SAFE;
    queue->frames_end = &queue->frames;
    queue->is_running = true;
    queue->description_allowance =
        opts->disk_budget ? prof_retention_catalogue_share(opts->disk_budget) : UINT64_MAX;
    if (queue->is_summary)
        queue->description_allowance = SUMMARY_ALLOWANCE;
    queue->summary.names = opts->names;
    queue->opts = opts;

    int error = opts->subject ? join_pool(queue) : start_thread(queue);
    if (error)
        free(queue);
    else
        *result = queue;
    return error;
}

static bool is_stalled(const struct prof_store_queue *queue)
{
    return queue->stalled_at == queue->rounds + 1;
}

void prof_store_queue_destroy(struct prof_store_queue *queue, bool discard)
{
    prof_lock(&queue->mutex);
    pthread_t thread = queue->thread;
    bool has_thread = !queue->job.run;
    bool abandons = is_stalled(queue) && (has_thread || queue->is_posted);
    queue->is_ending = true;
    queue->is_abandoned = abandons;
    queue->discards = discard && !abandons;
    prof_event_wake_all(&queue->work);
    while (queue->is_posted && !abandons)
        prof_event_wait(&queue->progressed, &queue->mutex, PROF_FOREVER);
    prof_unlock(&queue->mutex);
    if (abandons) {
        if (has_thread)
            pthread_detach(thread);
        return;
    }
    if (has_thread)
        pthread_join(thread, NULL);
    else
        close_part(queue);
    free_queue(queue);
}

uint64_t prof_store_queue_request(struct prof_store_queue *queue)
{
    if (queue->finished == queue->requested)
        prof_event_wake_one(&queue->work);
    if (queue->job.run && !queue->is_posted) {
        queue->is_posted = true;
        queue->requested_ns = prof_local_now();
        prof_store_pool_post(&queue->job);
    }
    return ++queue->requested;
}

void prof_store_queue_beat(struct prof_store_queue *queue)
{
    if (queue->job.run && prof_local_now() - queue->requested_ns >= HEARTBEAT)
        prof_store_queue_request(queue);
}

/* A part that waits for its turn is not stuck while others are being written. */
static uint64_t progress_of(const struct prof_store_queue *queue)
{
    return queue->job.run ? prof_store_pool_progress() : queue->rounds;
}

/* False once the disk has been silent for the timeout, and from then on until it answers. */
static bool wait_for_round(struct prof_store_queue *queue, struct prof_watchdog *watchdog)
{
    if (!is_stalled(queue) &&
        prof_watchdog_wait(watchdog, progress_of(queue), &queue->progressed, &queue->mutex))
        return true;
    queue->stalled_at = queue->rounds + 1;
    return false;
}

/* As wait_for_round(), for those who do not wait. */
static bool has_timed_out(struct prof_store_queue *queue)
{
    if (prof_stall_timer_expired(&queue->stall_timer, progress_of(queue), queue->timeout_ns))
        queue->stalled_at = queue->rounds + 1;
    return is_stalled(queue);
}

bool prof_store_queue_is_full(struct prof_store_queue *queue)
{
    prof_lock(&queue->mutex);
    bool is_full = queue->queued_bytes >= QUEUE_BYTES && !has_timed_out(queue);
    prof_unlock(&queue->mutex);
    return is_full;
}

static uint32_t make_room(struct prof_store_queue *queue, enum prof_when_full when_full)
{
    struct prof_watchdog watchdog = {.timeout_ns = queue->timeout_ns};
    size_t limit = when_full == PROF_WHEN_FULL_STRETCH ? 2 * QUEUE_BYTES : QUEUE_BYTES;
    if (when_full == PROF_WHEN_FULL_TAKE)
        limit = 4 * QUEUE_BYTES;
    while (queue->queued_bytes >= limit) {
        if (when_full == PROF_WHEN_FULL_OVERFILL || when_full == PROF_WHEN_FULL_TAKE)
            return has_timed_out(queue) ? PROF_LOSS_STALLED : 0;
        if (when_full != PROF_WHEN_FULL_WAIT)
            return PROF_LOSS_FULL;
        if (!wait_for_round(queue, &watchdog))
            return PROF_LOSS_STALLED;
    }
    return 0;
}

uint32_t prof_store_queue_push(struct prof_store_queue *queue, struct prof_frame *frame,
                               enum prof_when_full when_full)
{
    prof_lock(&queue->mutex);
    uint32_t cause = make_room(queue, when_full);
    bool warns = cause == PROF_LOSS_STALLED && queue->warned_at != queue->stalled_at;
    if (warns)
        queue->warned_at = queue->stalled_at;
    if (!cause) {
        *queue->frames_end = frame;
        queue->frames_end = &frame->next;
        queue->queued_bytes += sizeof *frame + frame->header.payload_size;
        prof_store_queue_request(queue);
    }
    prof_unlock(&queue->mutex);
    if (warns)
        prof_warn("the store %s does not answer; dropping events until it does",
                  queue->part.directory);
    return cause;
}

int prof_store_queue_wait(struct prof_store_queue *queue, bool durably)
{
    struct prof_watchdog watchdog = {.timeout_ns = queue->timeout_ns};
    prof_lock(&queue->mutex);
    queue->wants_sync |= durably;
    queue->wants_summary = queue->is_summary;
    uint64_t round = prof_store_queue_request(queue);
    while (queue->finished < round && wait_for_round(queue, &watchdog))
        continue;
    bool timed_out = queue->finished < round;
    int error = queue->error;
    prof_unlock(&queue->mutex);
    if (error)
        return PROF_FAIL(-error, "%s", queue->part.message);
    if (timed_out)
        return PROF_FAIL(ETIMEDOUT, "the store %s has not answered for %ju ms",
                         queue->part.directory, (uintmax_t)(queue->timeout_ns / PROF_MILLISECOND));
    return 0;
}

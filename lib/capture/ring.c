#include "capture/ring.h"

#include "base/clock.h"
#include "capture/client.h"
#include "capture/consumer.h"

#include <prof/record.h>

enum {
    /* Kept for ends, so that a region whose begin was recorded is rarely lost after all. */
    END_RESERVE = 4096,
    NOTICE_INTERVAL = PROF_RING_SLOTS / 4,
    NOTICE_RETRY = 256,
    /* A thread that had to wait sleeps until it can go on for a while. */
    RESUME_MARGIN = PROF_RING_SLOTS / 8,
    ATTACH_BACKOFF = 1000
};

void prof_capture_interrupt(struct prof_thread *thread)
{
    /* Sequentially consistent with set_limit(): either this store comes last, or that function
     * sees the new generation. */
    __atomic_store_n(&thread->producer->limit, 0, __ATOMIC_SEQ_CST);
}

void prof_capture_release(struct prof_thread *thread, uint64_t position)
{
    /* Release pairs with the acquire in prof_thread_tail(): we have finished reading those slots.
     */
    atomic_store_explicit(&thread->tail, position, memory_order_release);
    prof_event_wake_all(&thread->room);
}

void prof_ring_count(struct prof_thread *thread, struct prof_loss_key key)
{
    prof_loss_counts_add(thread && thread->ring ? &thread->losses : &prof_capture.stray_losses,
                         key);
    struct prof_link *link = prof_client_link();
    if (link)
        prof_loss_counts_add(
            thread && thread->shared ? &thread->shared->losses : &link->stray_losses, key);
}

static uint64_t own_head(const struct prof_thread *thread)
{
    return thread->producer->head;
}

static uint64_t free_slots(const struct prof_thread *thread)
{
    return prof_thread_tail(thread) + PROF_RING_SLOTS - own_head(thread);
}

/* Asks both consumers to drain the ring. Unless `may_wait`, false if that cannot be done at once.
 */
static bool notice(struct prof_thread *thread, bool may_wait)
{
    if (!thread->shared)
        return prof_consumer()->notice(thread, may_wait);
    prof_client_notice(thread->shared);
    if (prof_capture_is_enabled(PROF_ENABLED_FOR_SESSIONS))
        return prof_consumer()->notice(thread, may_wait);
    prof_consumer()->skip(thread);
    return true;
}

/* How long the consumers together want a thread to wait for room while nothing moves. */
static uint64_t room_timeout_ns(void)
{
    const struct prof_link *link = prof_client_link();
    uint64_t total;
    return __builtin_add_overflow(atomic_load(&prof_capture.longest_wait_ns),
                                  link ? link->ring_timeout_ns : 0, &total)
               ? PROF_FOREVER
               : total;
}

static bool has_ring(struct prof_thread *thread)
{
    uint32_t generation = atomic_load(&prof_capture.generation);
    if (thread->ring && thread->generation == generation)
        return true;
    if (thread->attach_backoff) {
        thread->attach_backoff--;
        return false;
    }
    thread->generation = generation;
    if (!prof_consumer()->place_ring(thread))
        thread->attach_backoff = ATTACH_BACKOFF;
    return thread->ring != NULL;
}

/* Returns 0 once there is room, or the cause for dropping. */
static uint8_t wait_for_room(struct prof_thread *thread, uint64_t needed)
{
    if (!room_timeout_ns())
        return PROF_LOSS_FULL;
    if (thread->gave_up_at == prof_thread_tail(thread) + 1)
        return PROF_LOSS_STALLED;
    notice(thread, true);
    for (struct prof_watchdog watchdog = {0};;) {
        uint64_t tail = prof_thread_tail(thread);
        bool is_for_recorder = thread->shared && tail != atomic_load(&thread->tail);
        struct prof_event *room = is_for_recorder ? &thread->shared->room : &thread->room;
        uint32_t ticket = prof_event_ticket(room);
        /* The recorder may have died meanwhile, and a session that was stopping may be done. */
        if (thread->shared)
            notice(thread, true);
        if (free_slots(thread) >= needed + RESUME_MARGIN)
            return 0;
        watchdog.timeout_ns = room_timeout_ns();
        if (!watchdog.timeout_ns)
            return PROF_LOSS_FULL;
        if (tail == prof_thread_tail(thread) &&
            !prof_watchdog_sleep(&watchdog, tail + atomic_load(&prof_capture.progress), room,
                                 ticket)) {
            thread->gave_up_at = tail + 1;
            return PROF_LOSS_STALLED;
        }
    }
}

static void publish(struct prof_thread *thread, const struct prof_entry *entry)
{
    struct prof_ring *ring = thread->ring;
    uint64_t head = own_head(thread);
    size_t size = entry->payload_size;
    ring->slots[head % PROF_RING_SLOTS] =
        (prof_inline_slot){prof_slot_tag(entry->type, entry->operand, size), entry->value};
    if (size) {
        size_t before_wrap = prof_bytes_before_wrap(head + 1, size);
        memcpy(&ring->slots[(head + 1) % PROF_RING_SLOTS], entry->payload, before_wrap);
        memcpy(ring->slots, (const char *)entry->payload + before_wrap, size - before_wrap);
    }
    thread->producer->head = head + prof_slots_needed(size);
    /* Release shows the entry to the acquire in prof_ring_head(). */
    __atomic_store_n(&ring->head, own_head(thread), __ATOMIC_RELEASE);
}

static void close_gap(struct prof_thread *thread)
{
    publish(thread, &(struct prof_entry){.type = PROF_SLOT_GAP,
                                         .value = atomic_load(&thread->correlation),
                                         .payload = &thread->gap,
                                         .payload_size = sizeof thread->gap});
    thread->has_gap = false;
    thread->gap = (struct prof_slot_gap){0};
}

static void drop(struct prof_thread *thread, const struct prof_entry *entry, uint8_t cause)
{
    struct prof_loss_key key = entry->counted_as;
    key.cause = entry->type == PROF_SLOT_ARGS ? PROF_LOSS_TRUNCATED : cause;
    if (key.kind || entry->type == PROF_SLOT_ARGS)
        prof_ring_count(thread, key);
    if (!thread)
        return;
    thread->has_gap = true;
    thread->gap.begins += entry->type == PROF_SLOT_BEGIN;
    /* A gap can only end the innermost regions, so those inside an outer one are lost with it. */
    if (entry->type == PROF_SLOT_END) {
        thread->gap.ends += entry->operand - thread->gap.begins + 1;
        thread->gap.begins = entry->operand;
    }
}

/* An end or argument of a region whose begin was dropped goes the same way, uncounted. */
static bool belongs_to_gap(struct prof_thread *thread, const struct prof_entry *entry)
{
    uint32_t epoch = atomic_load_explicit(&prof_capture.epoch, memory_order_relaxed);
    /* For the recorder, recording never pauses. */
    if (thread->epoch != epoch && !thread->shared) {
        thread->epoch = epoch;
        thread->gap = (struct prof_slot_gap){0};
    }
    if (thread->gap.begins <= entry->operand ||
        (entry->type != PROF_SLOT_END && entry->type != PROF_SLOT_ARGS))
        return false;
    thread->gap.begins -= entry->type == PROF_SLOT_END;
    return true;
}

/* Tells the inline path how far it may go. */
static void set_limit(struct prof_thread *thread)
{
    uint64_t head = own_head(thread);
    if (head >= thread->next_notice) {
        thread->next_notice = head + (notice(thread, false) ? NOTICE_INTERVAL : NOTICE_RETRY);
        prof_shadow_catch_up(thread);
    }
    uint64_t limit = head + free_slots(thread) - END_RESERVE;
    if (limit > thread->next_notice)
        limit = thread->next_notice;
    if (thread->has_gap || !prof_clock_uses_counter() || atomic_load(&prof_capture.observer_count))
        limit = 0;

    uint64_t *shared = &thread->producer->limit;
    if (limit == __atomic_load_n(shared, __ATOMIC_RELAXED))
        return;
    /* Sequentially consistent with prof_capture_interrupt(). */
    __atomic_store_n(shared, limit, __ATOMIC_SEQ_CST);
    if (thread->generation != atomic_load(&prof_capture.generation))
        __atomic_store_n(shared, 0, __ATOMIC_RELAXED);
}

static void finish_waiting(const struct prof_entry *entry)
{
    /* Release pairs with the acquire in free_cell(), in ranges.c. */
    if (entry->then_clear)
        atomic_store_explicit(entry->then_clear, 0, memory_order_release);
}

void prof_ring_write(struct prof_thread *thread, struct prof_entry *entry)
{
    if (thread && belongs_to_gap(thread, entry))
        return;
    if (!thread || !has_ring(thread)) {
        finish_waiting(entry);
        drop(thread, entry, PROF_LOSS_NO_MEMORY);
        return;
    }
    uint64_t needed = prof_slots_needed(entry->payload_size);
    if (thread->has_gap)
        needed += prof_slots_needed(sizeof thread->gap);
    if (entry->type != PROF_SLOT_END)
        needed += END_RESERVE;

    uint8_t cause = free_slots(thread) < needed ? wait_for_room(thread, needed) : 0;
    finish_waiting(entry);
    if (cause) {
        drop(thread, entry, cause);
        /* The head stands still now, so it will not reach the next notice by itself. */
        if (thread->next_notice != own_head(thread) + 1 && notice(thread, false))
            thread->next_notice = own_head(thread) + 1;
    } else {
        if (thread->has_gap)
            close_gap(thread);
        if (entry->type == PROF_SLOT_BEGIN)
            entry->value = prof_clock_ticks();
        publish(thread, entry);
    }
    set_limit(thread);
}

#include "session/engine/drain.h"

#include "base/sanitizers.h"
#include "model/losses.h"
#include "session/engine/feeds.h"
#include "session/engine/lifecycle.h"
#include "session/engine/tap.h"

enum {
    /* After this many slots, the thread gets them back. */
    SLICE_SLOTS = 4096
};

struct pass {
    struct prof_feed *feed;
    struct prof_tap *taps;
    const prof_inline_slot *slots;
    uint64_t head;
    const struct prof_sample_questions *questions;
    uint64_t head_ns; /* samples up to this time lie before the head */
    /* In crash-safe mode, slots are given back only when the store has what they held. */
    bool holds_slots;
    /* A flush, a sampler or a new tap needs it to reach the head, even if every sink is full. */
    bool must_finish;
};

static bool takes_records(const struct prof_tap *tap)
{
    return tap->is_active && !tap->is_closed;
}

static void fan_out_spans(void *context, const struct prof_span *spans, size_t count)
{
    for (struct prof_tap *tap = context; tap; tap = tap->next_in_pass)
        if (takes_records(tap))
            prof_tap_spans(tap, spans, count);
}

static void fan_out_event(void *context, const prof_record *record)
{
    for (struct prof_tap *tap = context; tap; tap = tap->next_in_pass)
        if (takes_records(tap))
            prof_tap_event(tap, record);
}

static void fan_out_loss(void *context, const prof_loss *loss, const char *category)
{
    for (struct prof_tap *tap = context; tap; tap = tap->next_in_pass)
        if (takes_records(tap))
            prof_tap_loss(tap, loss, category);
}

static bool is_crash_safe(const struct prof_tap *tap)
{
    return prof_session_setting(tap->session, PROF_SETTING_CRASH_SAFE) && tap->feed->thread;
}

/* The orders and the head are read under one lock, so no later stop can lie before this head. */
static struct pass take_orders(struct prof_feed *feed)
{
    struct pass pass = {.feed = feed, .taps = feed->taps};
    pass.questions = feed->thread ? prof_sources_questions() : NULL;
    pass.head_ns = pass.questions ? prof_local_now() : 0;
    pass.head = prof_feed_head(feed);
    /* A callback may read what the thread wrote before an event, be that recorded inline or not. */
    prof_sanitizer_acquire(&prof_capture);
    if (feed->thread)
        prof_sanitizer_acquire(&feed->thread->ring->head);
    pass.slots = feed->thread ? feed->thread->ring->slots : NULL;
    pass.must_finish = pass.questions;
    for (struct prof_tap *tap = feed->taps; tap; tap = tap->next) {
        prof_tap_apply_cutoff(tap);
        tap->next_in_pass = tap->next;
        tap->pass = tap->orders;
        pass.must_finish |=
            tap->pass.urgency >= PROF_URGENCY_FLUSH || tap->from > feed->assembler.position;
        tap->orders.urgency = PROF_URGENCY_NONE;
        prof_tap_count_losses(tap);
        uint64_t end = tap->pass.until < pass.head ? tap->pass.until : pass.head;
        if (!tap->is_described && (end > tap->from || is_crash_safe(tap)))
            prof_tap_describe_thread(tap);
        feed->unstored_passes += is_crash_safe(tap);
    }
    pass.holds_slots = feed->unstored_passes > 0;
    return pass;
}

static void activate(struct prof_tap *tap)
{
    struct prof_feed *feed = tap->feed;
    /* While nothing was recording, ends went unseen. */
    if (feed->epoch != tap->epoch)
        prof_assembler_reset(&feed->assembler, tap->first_correlation);
    feed->epoch = tap->epoch;
    tap->inherited_depth = feed->assembler.depth;
    tap->is_active = true;
}

static void finish_pass(struct prof_tap *tap, enum prof_urgency urgency)
{
    prof_tap_report_losses(tap);
    struct prof_checkpoint checkpoint = {.urgency = urgency, .never_waits = true};
    if (is_crash_safe(tap)) {
        checkpoint.on_stored = prof_feed_note_stored;
        checkpoint.context = tap->feed;
    }
    prof_tap_checkpoint(tap, &checkpoint);
}

static void emit_open_ranges(struct prof_tap *tap)
{
    const struct prof_bytes *records = &tap->session->open_ranges;
    const prof_range_record *ranges = (const void *)records->data;
    for (size_t i = 0; i < records->size / sizeof *ranges; i++) {
        prof_tap_event(tap, &ranges[i].header);
        prof_loss loss = prof_missing_end_of(&ranges[i]);
        prof_tap_loss(tap, &loss, ranges[i].category);
    }
}

static void close_tap(struct prof_tap *tap)
{
    struct prof_assembler_output output = prof_tap_output(tap);
    prof_assembler_emit_open(&tap->feed->assembler, tap->pass.end_ns, &output);
    if (!tap->feed->thread)
        emit_open_ranges(tap);
    finish_pass(tap, tap->pass.urgency);
    tap->is_closed = true;
}

/* Starts and ends the taps that do so at the present position, oldest first, and returns the
 * position of the next such change. */
static uint64_t cross_boundaries(const struct pass *pass, bool *any_listener)
{
    uint64_t position = pass->feed->assembler.position;
    uint64_t boundary = pass->head;
    *any_listener = false;
    uint32_t floor_depth = 0;
    for (struct prof_tap *tap = pass->taps; tap; tap = tap->next_in_pass) {
        if (!tap->is_active && tap->from <= position)
            activate(tap);
        if (takes_records(tap) && tap->pass.until <= position)
            close_tap(tap);
        if (tap->is_closed)
            continue;
        uint64_t change = tap->is_active ? tap->pass.until : tap->from;
        boundary = change < boundary ? change : boundary;
        *any_listener |= tap->is_active;
        floor_depth = tap->inherited_depth > floor_depth ? tap->inherited_depth : floor_depth;
    }
    pass->feed->assembler.floor_depth = floor_depth;
    return boundary;
}

/* Answers the samples that lie at the present position, and returns how far the assembler may go
 * towards `goal` before the next one. */
static uint64_t answer_samples(const struct pass *pass, uint64_t goal)
{
    struct prof_assembler *assembler = &pass->feed->assembler;
    for (;;) {
        uint64_t sample_ns = pass->questions->oldest_ns(assembler->thread);
        if (sample_ns == UINT64_MAX)
            return goal;
        uint64_t position = prof_assembler_find_time(assembler, pass->slots, goal, sample_ns);
        if (position > assembler->position || (position >= pass->head && sample_ns > pass->head_ns))
            return position;
        struct prof_context context = prof_context_of(assembler);
        pass->questions->answer(assembler->thread, &context);
    }
}

struct fullness {
    bool any;
    bool all;
};

static struct fullness look_at_sinks(const struct pass *pass)
{
    bool any_is_full = false;
    bool any_has_room = false;
    for (const struct prof_tap *tap = pass->taps; tap; tap = tap->next_in_pass) {
        if (tap->is_closed)
            continue;
        for (struct prof_sink *sink = tap->session->sinks; sink; sink = sink->next)
            *(sink->ops->is_full(sink) ? &any_is_full : &any_has_room) = true;
    }
    return (struct fullness){any_is_full, any_is_full && !any_has_room};
}

/* While every sink is full it stops early, since the ring is the cheapest place to wait in. */
static void drain_to_head(const struct pass *pass)
{
    struct prof_assembler *assembler = &pass->feed->assembler;
    const struct prof_assembler_output output = {fan_out_spans, fan_out_event, fan_out_loss,
                                                 pass->taps};
    struct fullness full = look_at_sinks(pass);
    for (;;) {
        bool any_listener;
        uint64_t boundary = cross_boundaries(pass, &any_listener);
        uint64_t goal = assembler->position + SLICE_SLOTS;
        goal = goal < boundary ? goal : boundary;
        if (pass->questions)
            goal = answer_samples(pass, goal);
        if (assembler->position >= boundary || (full.all && !pass->must_finish))
            return;
        if (any_listener)
            prof_assembler_feed(assembler, pass->slots, goal, boundary, &output);
        else
            assembler->position = boundary;
        for (struct prof_tap *tap = pass->taps; tap; tap = tap->next_in_pass)
            if (takes_records(tap))
                prof_tap_checkpoint(tap, &(struct prof_checkpoint){.never_waits = true});
        full = look_at_sinks(pass);
        if (!pass->holds_slots && !full.any)
            prof_capture_release(pass->feed->thread, assembler->position);
    }
}

static void report_back(const struct pass *pass, struct prof_tap *tap)
{
    struct prof_session_state *session = tap->session;
    bool was_ordered = tap->pass.urgency != PROF_URGENCY_NONE;
    tap->has_backlog = tap->inputs_have_backlog || !was_ordered;
    if (was_ordered) {
        tap->flushed_position = pass->feed->drained_position;
        tap->flushed_ticket = tap->pass.flush_ticket;
        session->taps_to_flush--;
    }
    bool was_periodic = tap->pass.urgency == PROF_URGENCY_PERIODIC;
    if (tap->is_closed) {
        if (tap->is_described && tap->pass.urgency == PROF_URGENCY_THREAD_EXIT)
            prof_tap_describe_thread(tap);
        prof_tap_destroy(tap);
        prof_lifecycle_tap_closed(session);
    }
    if (was_periodic && !session->taps_to_flush)
        prof_lifecycle_publish(session);
    if (was_ordered && !session->taps_to_flush)
        prof_event_wake_all(&prof_engine.changed);
}

void prof_drain(struct prof_feed *feed)
{
    struct pass pass = take_orders(feed);
    prof_engine_unlock();

    drain_to_head(&pass);
    for (struct prof_tap *tap = pass.taps; tap; tap = tap->next_in_pass)
        if (!tap->is_closed)
            finish_pass(tap, tap->pass.urgency);

    prof_engine_lock();
    atomic_fetch_add(&prof_capture.progress, feed->drained_position != feed->assembler.position);
    feed->drained_position = feed->assembler.position;
    feed->was_cut_short = feed->drained_position < pass.head;
    for (struct prof_tap *tap = pass.taps, *next; tap; tap = next) {
        next = tap->next_in_pass;
        report_back(&pass, tap);
    }
}

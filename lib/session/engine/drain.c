#include "session/engine/drain.h"

#include "base/sanitizers.h"
#include "model/losses.h"
#include "session/engine/feeds.h"
#include "session/engine/lifecycle.h"
#include "session/engine/subscription.h"

enum {
    /* After this many slots, the thread gets them back. */
    SLICE_SLOTS = 4096
};

struct pass {
    struct prof_feed *feed;
    struct prof_subscription *subscriptions;
    const prof_inline_slot *slots;
    uint64_t head;
    const struct prof_sample_questions *questions;
    uint64_t head_ns; /* samples up to this time lie before the head */
    /* In crash-safe mode, slots are given back only when the store has what they held. */
    bool holds_slots;
    /* A flush, a sampler or a new subscription needs it to reach the head, even if every sink is
     * full. */
    bool must_finish;
};

static bool takes_records(const struct prof_subscription *subscription)
{
    return subscription->is_active && !subscription->is_closed;
}

static void fan_out_spans(void *context, const struct prof_span *spans, size_t count)
{
    for (struct prof_subscription *subscription = context; subscription;
         subscription = subscription->next_in_pass)
        if (takes_records(subscription))
            prof_subscription_spans(subscription, spans, count);
}

static void fan_out_event(void *context, const prof_record *record)
{
    for (struct prof_subscription *subscription = context; subscription;
         subscription = subscription->next_in_pass)
        if (takes_records(subscription))
            prof_subscription_event(subscription, record);
}

static void fan_out_loss(void *context, const prof_loss *loss, const char *category)
{
    for (struct prof_subscription *subscription = context; subscription;
         subscription = subscription->next_in_pass)
        if (takes_records(subscription))
            prof_subscription_loss(subscription, loss, category);
}

static bool is_crash_safe(const struct prof_subscription *subscription)
{
    return prof_session_setting(subscription->session, PROF_SETTING_CRASH_SAFE) &&
           subscription->feed->thread;
}

/* The orders and the head are read under one lock, so no later stop can lie before this head. */
static struct pass take_orders(struct prof_feed *feed)
{
    struct pass pass = {.feed = feed, .subscriptions = feed->subscriptions};
    pass.questions = feed->thread ? prof_sources_questions() : NULL;
    pass.head_ns = pass.questions ? prof_local_now() : 0;
    pass.head = prof_feed_head(feed);
    /* A callback may read what the thread wrote before an event, be that recorded inline or not. */
    prof_sanitizer_acquire(&prof_capture);
    if (feed->thread)
        prof_sanitizer_acquire(&feed->thread->ring->head);
    pass.slots = feed->thread ? feed->thread->ring->slots : NULL;
    pass.must_finish = pass.questions;
    for (struct prof_subscription *subscription = feed->subscriptions; subscription;
         subscription = subscription->next) {
        prof_subscription_apply_cutoff(subscription);
        subscription->next_in_pass = subscription->next;
        subscription->pass = subscription->orders;
        pass.must_finish |= subscription->pass.urgency >= PROF_URGENCY_FLUSH ||
                            subscription->from > feed->assembler.position;
        subscription->orders.urgency = PROF_URGENCY_NONE;
        prof_subscription_count_losses(subscription);
        uint64_t end = prof_lesser(subscription->pass.until, pass.head);
        if (!subscription->is_described &&
            (end > subscription->from || is_crash_safe(subscription)))
            prof_subscription_describe_thread(subscription);
        feed->unstored_passes += is_crash_safe(subscription);
    }
    pass.holds_slots = feed->unstored_passes > 0;
    return pass;
}

static void activate(struct prof_subscription *subscription)
{
    struct prof_feed *feed = subscription->feed;
    /* Ends went unseen while nothing was recording, so the stack of open regions starts afresh. */
    if (feed->epoch != subscription->epoch)
        prof_assembler_reset(&feed->assembler, subscription->first_correlation);
    feed->epoch = subscription->epoch;
    subscription->inherited_depth = feed->assembler.depth;
    subscription->is_active = true;
}

static void finish_pass(struct prof_subscription *subscription, enum prof_urgency urgency)
{
    prof_subscription_report_losses(subscription);
    struct prof_checkpoint checkpoint = {.urgency = urgency, .never_waits = true};
    if (is_crash_safe(subscription)) {
        checkpoint.on_stored = prof_feed_note_stored;
        checkpoint.context = subscription->feed;
    }
    prof_subscription_checkpoint(subscription, &checkpoint);
}

static void emit_open_ranges(struct prof_subscription *subscription)
{
    const struct prof_bytes *records = &subscription->session->open_ranges;
    const prof_range_record *ranges = (const void *)records->data;
    for (size_t i = 0; i < records->size / sizeof *ranges; i++) {
        prof_subscription_event(subscription, &ranges[i].header);
        prof_loss loss = prof_missing_end_of(&ranges[i]);
        prof_subscription_loss(subscription, &loss, ranges[i].category);
    }
}

static void close_subscription(struct prof_subscription *subscription)
{
    struct prof_assembler_output output = prof_subscription_output(subscription);
    prof_assembler_emit_open(&subscription->feed->assembler, subscription->pass.end_ns, &output);
    if (!subscription->feed->thread)
        emit_open_ranges(subscription);
    finish_pass(subscription, subscription->pass.urgency);
    subscription->is_closed = true;
}

/* Starts and ends the subscriptions that do so at the present position, oldest first, and returns
 * the position of the next such change. */
static uint64_t cross_boundaries(const struct pass *pass, bool *any_listener)
{
    uint64_t position = pass->feed->assembler.position;
    uint64_t boundary = pass->head;
    *any_listener = false;
    uint32_t floor_depth = 0;
    for (struct prof_subscription *subscription = pass->subscriptions; subscription;
         subscription = subscription->next_in_pass) {
        if (!subscription->is_active && subscription->from <= position)
            activate(subscription);
        if (takes_records(subscription) && subscription->pass.until <= position)
            close_subscription(subscription);
        if (subscription->is_closed)
            continue;
        uint64_t change = subscription->is_active ? subscription->pass.until : subscription->from;
        boundary = change < boundary ? change : boundary;
        *any_listener |= subscription->is_active;
        floor_depth = subscription->inherited_depth > floor_depth ? subscription->inherited_depth
                                                                  : floor_depth;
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
    for (const struct prof_subscription *subscription = pass->subscriptions; subscription;
         subscription = subscription->next_in_pass) {
        if (subscription->is_closed)
            continue;
        for (struct prof_sink *sink = subscription->session->sinks; sink; sink = sink->next)
            *(sink->ops->is_full(sink) ? &any_is_full : &any_has_room) = true;
    }
    return (struct fullness){any_is_full, any_is_full && !any_has_room};
}

/* While every sink is full it stops early, since the ring is the cheapest place to wait in. */
static void drain_to_head(const struct pass *pass)
{
    struct prof_assembler *assembler = &pass->feed->assembler;
    const struct prof_assembler_output output = {fan_out_spans, fan_out_event, fan_out_loss,
                                                 pass->subscriptions};
    struct fullness full = look_at_sinks(pass);
    for (;;) {
        bool any_listener;
        uint64_t boundary = cross_boundaries(pass, &any_listener);
        uint64_t goal = prof_lesser(assembler->position + SLICE_SLOTS, boundary);
        if (pass->questions)
            goal = answer_samples(pass, goal);
        if (assembler->position >= boundary || (full.all && !pass->must_finish))
            return;
        if (any_listener)
            prof_assembler_feed(assembler, pass->slots, goal, boundary, &output);
        else
            assembler->position = boundary;
        for (struct prof_subscription *subscription = pass->subscriptions; subscription;
             subscription = subscription->next_in_pass)
            if (takes_records(subscription))
                prof_subscription_checkpoint(subscription,
                                             &(struct prof_checkpoint){.never_waits = true});
        full = look_at_sinks(pass);
        if (!pass->holds_slots && !full.any)
            prof_capture_release(pass->feed->thread, assembler->position);
    }
}

static void report_back(const struct pass *pass, struct prof_subscription *subscription)
{
    struct prof_session_state *session = subscription->session;
    bool was_ordered = subscription->pass.urgency != PROF_URGENCY_NONE;
    subscription->has_backlog = subscription->inputs_have_backlog || !was_ordered;
    if (was_ordered) {
        subscription->flushed_position = pass->feed->drained_position;
        subscription->flushed_ticket = subscription->pass.flush_ticket;
        session->subscriptions_to_flush--;
    }
    bool was_periodic = subscription->pass.urgency == PROF_URGENCY_PERIODIC;
    if (subscription->is_closed) {
        if (subscription->is_described && subscription->pass.urgency == PROF_URGENCY_THREAD_EXIT)
            prof_subscription_describe_thread(subscription);
        prof_subscription_destroy(subscription);
        prof_lifecycle_subscription_closed(session);
    }
    if (was_periodic && !session->subscriptions_to_flush)
        prof_lifecycle_publish(session);
    if (was_ordered && !session->subscriptions_to_flush)
        prof_event_wake_all(&prof_engine.changed);
}

void prof_drain(struct prof_feed *feed)
{
    struct pass pass = take_orders(feed);
    prof_engine_unlock();

    drain_to_head(&pass);
    for (struct prof_subscription *subscription = pass.subscriptions; subscription;
         subscription = subscription->next_in_pass)
        if (!subscription->is_closed)
            finish_pass(subscription, subscription->pass.urgency);

    prof_engine_lock();
    atomic_fetch_add(&prof_capture.progress, feed->drained_position != feed->assembler.position);
    feed->drained_position = feed->assembler.position;
    feed->was_cut_short = feed->drained_position < pass.head;
    for (struct prof_subscription *subscription = pass.subscriptions, *next; subscription;
         subscription = next) {
        next = subscription->next_in_pass;
        report_back(&pass, subscription);
    }
}

#include "session/engine/lifecycle.h"

#include "base/error.h"
#include "capture/ranges.h"
#include "session/engine/backpressure.h"
#include "session/engine/catalogue.h"
#include "session/engine/crash_safe.h"
#include "session/engine/subscription.h"
#include "session/engine/workers.h"
#include "session/sinks/store_sink.h"

static uint64_t longest_wait_of(const struct prof_session_state *session)
{
    uint64_t lossless_sinks = 0;
    for (const struct prof_sink *sink = session->sinks; sink; sink = sink->next)
        lossless_sinks += sink->is_lossless;
    uint64_t total;
    /* Each sink may use up its timeout in turn, and should be the first to give up. */
    if (__builtin_mul_overflow(prof_session_setting(session, PROF_SETTING_TIMEOUT),
                               2 * lossless_sinks, &total))
        return PROF_FOREVER;
    return total;
}

static void update_capture(void)
{
    uint64_t longest_wait_ns = 0;
    for (const struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next)
        if (session->phase == PROF_PHASE_STARTED)
            prof_capped_add(&longest_wait_ns, longest_wait_of(session));
    atomic_store(&prof_capture.longest_wait_ns, longest_wait_ns);
    prof_capture_enable(PROF_ENABLED_FOR_SESSIONS, prof_engine.started_count > 0);
}

static void interrupt_all(void)
{
    atomic_fetch_add(&prof_capture.generation, 1);
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next)
        if (feed->thread)
            prof_capture_interrupt(feed->thread);
}

void prof_lifecycle_interrupt_all(void)
{
    prof_engine_lock();
    interrupt_all();
    prof_engine_unlock();
}

static void move_rings(uint32_t ring_generation)
{
    prof_engine.ring_generation = ring_generation;
    interrupt_all();
}

static void begin_epoch(void)
{
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next)
        if (feed->thread)
            atomic_store(&feed->thread->epoch_position, prof_feed_head(feed));
    atomic_fetch_add(&prof_capture.epoch, 1);
}

static void lay_out_inputs(struct prof_session_state *session)
{
    size_t size = 0;
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next) {
        sink->input_offset = size;
        size += (sink->ops->input_size + 15) / 16 * 16;
    }
    session->subscription_size = sizeof(struct prof_subscription) + size;
}

static bool open_subscriptions(struct prof_session_state *session)
{
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        if (feed->exit_ns)
            continue;
        struct prof_subscription *subscription = prof_subscription_create(session, feed);
        if (!subscription)
            return false;
        if (!feed->thread)
            session->last_subscription = subscription;
    }
    return true;
}

static bool any_session_follows_the_host(void)
{
    for (const struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next)
        if (session->phase == PROF_PHASE_STARTED && !session->cutoff_ns)
            return true;
    return false;
}

int prof_lifecycle_start(struct prof_session_state *session, uint32_t ring_generation)
{
    if (!any_session_follows_the_host())
        begin_epoch();
    prof_capture_claim_process();
    lay_out_inputs(session);
    session->start_ns = prof_local_now();
    if (!open_subscriptions(session)) {
        for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
            struct prof_subscription *subscription = prof_subscription_find(feed, session);
            if (subscription)
                prof_subscription_destroy(subscription);
        }
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot start the session");
    }
    session->phase = PROF_PHASE_STARTED;
    session->next_tick_ns = 0;
    prof_engine.started_count++;
    atomic_fetch_add(&prof_capture.starts, 1);
    if (session->store)
        prof_store_sink_set_running(session->store, true);
    prof_catalogue_catch_up(session);
    if (ring_generation)
        move_rings(ring_generation);
    update_capture();
    return 0;
}

void prof_lifecycle_publish(struct prof_session_state *session)
{
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next)
        sink->ops->publish(sink);
}

void prof_lifecycle_subscription_closed(struct prof_session_state *session)
{
    if (session->phase != PROF_PHASE_STOPPING)
        return;
    if (session->subscription_count == 1)
        prof_subscription_order(session->last_subscription, PROF_URGENCY_STOP, prof_local_now());
    if (session->subscription_count)
        return;
    prof_bytes_free(&session->open_ranges);
    if (prof_engine.crash_safe_session == session) {
        prof_crash_safe_end();
        prof_engine.crash_safe_session = NULL;
    }
    if (session->store && prof_store_sink_forgets(session->store))
        prof_catalogue_repeat_metadata(&session->store->sink);
    prof_lifecycle_publish(session);
    if (session->store)
        prof_store_sink_set_running(session->store, false);
    session->phase = PROF_PHASE_STOPPED;
    session->stops_finished++;
    prof_event_wake_all(&prof_engine.changed);
}

void prof_lifecycle_cut_off(struct prof_session_state *session)
{
    if (session->cutoff_ns)
        return;
    session->cutoff_ns = prof_local_now();
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        struct prof_subscription *subscription = prof_subscription_find(feed, session);
        if (subscription && prof_feed_is_of_host(feed))
            prof_subscription_order(subscription, PROF_URGENCY_STOP, session->cutoff_ns);
    }
    /* After the subscriptions' ends are fixed, so that no range is delivered both as ended and as
     * open. */
    prof_ranges_collect_open(session->cutoff_ns, &session->open_ranges);
}

void prof_lifecycle_begin_stop(struct prof_session_state *session)
{
    if (session->phase != PROF_PHASE_STARTED)
        return;
    prof_lifecycle_cut_off(session);
    session->phase = PROF_PHASE_STOPPING;
    prof_engine.started_count--;
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        struct prof_subscription *subscription = prof_subscription_find(feed, session);
        if (subscription && subscription != session->last_subscription)
            prof_subscription_order(subscription, PROF_URGENCY_STOP, session->cutoff_ns);
    }
    session->cutoff_ns = 0;
    prof_backpressure_review_soon();
    update_capture();
    if (prof_engine.crash_safe_session == session)
        move_rings(0);
    prof_lifecycle_subscription_closed(session);
}

/* A subscription that is closing counts until it is gone, since its thread's last records are in
 * it. */
static bool is_drained(const struct prof_session_state *session, uint64_t ticket)
{
    for (const struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        const struct prof_subscription *subscription = prof_subscription_find(feed, session);
        if (subscription && subscription->flushed_ticket < ticket)
            return false;
    }
    return true;
}

int prof_lifecycle_drain(struct prof_session_state *session)
{
    uint64_t ticket = ++session->flush_ticket;
    for (struct prof_feed *feed = prof_engine.feeds; feed && session->phase == PROF_PHASE_STARTED;
         feed = feed->next) {
        struct prof_subscription *subscription = prof_subscription_find(feed, session);
        if (!subscription)
            continue;
        if (!feed->is_draining && !feed->exit_ns && !prof_subscription_has_news(subscription))
            subscription->flushed_ticket = subscription->orders.flush_ticket = ticket;
        else
            prof_subscription_order(subscription, PROF_URGENCY_FLUSH, 0);
    }
    uint64_t timeout_ns = prof_capped_sum(longest_wait_of(session),
                                          prof_session_setting(session, PROF_SETTING_TIMEOUT));
    struct prof_watchdog watchdog = {.timeout_ns = prof_greater(timeout_ns, PROF_SECOND)};
    while (!is_drained(session, ticket))
        if (!prof_watchdog_wait(&watchdog, atomic_load(&prof_capture.progress),
                                &prof_engine.changed, &prof_engine.mutex))
            return PROF_FAIL(ETIMEDOUT, "the flush timed out: the threads' rings are not drained");
    return 0;
}

void prof_lifecycle_tick(struct prof_session_state *session)
{
    bool flushes = prof_session_setting(session, PROF_SETTING_FLUSH_INTERVAL) != PROF_FOREVER;
    /* A busy input must not hold back what the others have passed on since the last tick. */
    bool was_behind = session->subscriptions_to_flush > 0;
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        struct prof_subscription *subscription = prof_subscription_find(feed, session);
        if (!subscription || !prof_subscription_has_news(subscription))
            continue;
        /* Without periodic flushes, records must still reach the buffers' watermarks. */
        if (flushes)
            prof_subscription_order(subscription, PROF_URGENCY_PERIODIC, 0);
        else if (feed->drained_position != prof_feed_head(feed))
            prof_workers_request(feed);
    }
    if (flushes && (was_behind || !session->subscriptions_to_flush))
        prof_lifecycle_publish(session);
}

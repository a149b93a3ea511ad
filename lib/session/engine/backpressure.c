#include "session/engine/backpressure.h"

#include "session/engine/feeds.h"
#include "session/engine/workers.h"

/* Sinks say when they have room, but they time out only when they are looked at. */
#define REVIEW_INTERVAL (10 * PROF_MILLISECOND)
#define LONGEST_COUNTED_GAP (5 * REVIEW_INTERVAL)

/* Under the engine's lock. */
static struct prof_feed *held_feeds;
static uint64_t next_review_ns;

static bool any_sink_is_full(void)
{
    bool is_full = false;
    for (const struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next) {
        if (session->phase != PROF_PHASE_STARTED)
            continue;
        /* Every sink is asked, even after one was full, so that their timeouts run at the same
         * time. */
        for (struct prof_sink *sink = session->sinks; sink; sink = sink->next)
            is_full |= sink->ops->is_full(sink);
    }
    return is_full;
}

void prof_backpressure_apply(struct prof_feed *feed)
{
    if (!feed->thread || feed->is_held)
        return;
    if (any_sink_is_full()) {
        feed->is_held = true;
        feed->next_held = held_feeds;
        held_feeds = feed;
        return;
    }
    prof_feed_release_stored(feed);
    if (feed->was_cut_short)
        prof_workers_request(feed);
}

static void release(struct prof_feed *feed)
{
    feed->is_held = false;
    /* The worker that is draining this feed calls prof_backpressure_apply() afterwards. */
    if (feed->is_draining)
        return;
    prof_feed_release_stored(feed);
    if (feed->was_cut_short)
        prof_workers_request(feed);
    prof_feed_came_free(feed);
}

uint64_t prof_backpressure_review(void)
{
    if (!held_feeds)
        return PROF_FOREVER;
    uint64_t now_ns = prof_local_now();
    if (now_ns < next_review_ns)
        return next_review_ns - now_ns;
    next_review_ns = now_ns + REVIEW_INTERVAL;
    if (any_sink_is_full())
        return REVIEW_INTERVAL;

    /* Other workers may start a new list while a feed of this one is being freed. */
    struct prof_feed *feed = held_feeds;
    held_feeds = NULL;
    for (struct prof_feed *next; feed; feed = next) {
        next = feed->next_held;
        release(feed);
    }
    return 0;
}

void prof_backpressure_forget(void)
{
    held_feeds = NULL;
}

void prof_backpressure_review_soon(void)
{
    next_review_ns = 0;
    if (held_feeds)
        prof_workers_wake();
}

void prof_backpressure_ease(void)
{
    prof_engine_lock();
    prof_backpressure_review_soon();
    prof_engine_unlock();
}

bool prof_stall_timer_expired(struct prof_stall_timer *timer, uint64_t progress,
                              uint64_t timeout_ns)
{
    uint64_t now_ns = prof_local_now();
    if (!timer->looked_ns || timer->progress != progress)
        *timer = (struct prof_stall_timer){.progress = progress, .looked_ns = now_ns};
    uint64_t gap_ns = now_ns > timer->looked_ns ? now_ns - timer->looked_ns : 0;
    timer->spent_ns += gap_ns < LONGEST_COUNTED_GAP ? gap_ns : LONGEST_COUNTED_GAP;
    timer->looked_ns = now_ns;
    return timer->spent_ns >= timeout_ns;
}

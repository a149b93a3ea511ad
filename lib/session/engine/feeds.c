#include "session/engine/feeds.h"

#include "base/error.h"
#include "capture/client.h"
#include "session/engine/crash_safe.h"
#include "session/engine/subscription.h"
#include "session/engine/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* With this many rings of exited threads still to drain, new threads wait under lossless. */
    MOST_EXITED_FEEDS = 32
};

/* It has no thread. It reports the losses of threads without a feed, and the ranges still open. */
static struct prof_feed own_feed = {.previous_next = &prof_engine.feeds,
                                    .losses = &prof_capture.stray_losses,
                                    .assembler.names = &prof_process_names};

struct prof_engine prof_engine = {.mutex = PTHREAD_MUTEX_INITIALIZER, .feeds = &own_feed};

/* Where a ring lives. Without a path, in anonymous memory, or in what the thread shares with the
 * recorder of `prof run` for as long as it lives. */
struct ring_location {
    struct prof_ring *ring;
    char *path;
    uint32_t generation;
};

static bool is_shared(const struct prof_thread *thread, const struct prof_ring *ring)
{
    return thread->shared && ring == &thread->shared->ring;
}

static void free_location(const struct prof_thread *thread, struct ring_location location)
{
    if (location.ring && !is_shared(thread, location.ring))
        munmap(location.ring, sizeof *location.ring);
    free(location.path);
}

static struct ring_location make_location(const struct prof_thread *thread, uint32_t generation)
{
    struct ring_location location = {.generation = generation};
    if (generation)
        location.ring = prof_crash_safe_map_ring(thread->id, generation, &location.path);
    if (!location.ring && thread->shared) {
        location.ring = &thread->shared->ring;
    } else if (!location.ring) {
        void *memory = mmap(NULL, sizeof *location.ring, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        location.ring = memory == MAP_FAILED ? NULL : memory;
    }
    if (location.ring) {
        location.ring->thread = thread->id;
        location.ring->tid = thread->tid;
        location.ring->start_ns = thread->start_ns;
    }
    return location;
}

static void unlink_feed(struct prof_feed *feed)
{
    prof_workers_withdraw(feed);
    *feed->previous_next = feed->next;
    if (feed->next)
        feed->next->previous_next = feed->previous_next;
}

static bool add_feed(struct prof_feed *feed)
{
    for (struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next) {
        if (session->phase == PROF_PHASE_STARTED && !prof_subscription_create(session, feed)) {
            while (feed->subscriptions)
                prof_subscription_destroy(feed->subscriptions);
            return false;
        }
    }
    feed->next = prof_engine.feeds;
    feed->previous_next = &prof_engine.feeds;
    feed->next->previous_next = &feed->next;
    prof_engine.feeds = feed;
    prof_workers_share_affinity();
    return true;
}

/* Swaps `location` with the thread's present one, taking along what has not been drained. */
static void move_ring(struct prof_feed *feed, struct ring_location *location)
{
    struct prof_thread *thread = feed->thread;
    struct ring_location old = {thread->ring, feed->ring_path, feed->ring_generation};
    /* A thread that records again while it exits gets the shared ring that it had before. */
    const struct prof_ring *from = old.ring || !thread->shared ? old.ring : &thread->shared->ring;
    uint64_t head = from ? prof_ring_head(from) : 0;
    if (!old.ring)
        thread->tail = feed->drained_position = feed->assembler.position = head;
    prof_shadow_catch_up(thread);
    for (uint64_t position = prof_thread_tail(thread); from != location->ring && position < head;
         position++)
        location->ring->slots[position % PROF_RING_SLOTS] = from->slots[position % PROF_RING_SLOTS];
    if (from != location->ring)
        location->ring->head = head;
    location->ring->first_position = head;
    location->ring->first_correlation = atomic_load(&thread->correlation);
    snprintf(location->ring->name, sizeof location->ring->name, "%s",
             thread->name ? thread->name : feed->system_name);
    prof_thread_use_ring(thread, location->ring);
    feed->ring_path = location->path;
    feed->ring_generation = location->generation;
    *location = old;
}

static void wait_for_exited_feeds(void)
{
    struct prof_watchdog watchdog = {.timeout_ns = atomic_load(&prof_capture.longest_wait_ns)};
    while (prof_engine.exited_feeds >= MOST_EXITED_FEEDS &&
           prof_watchdog_wait(&watchdog, atomic_load(&prof_capture.progress), &prof_engine.changed,
                              &prof_engine.mutex))
        continue;
}

/* On return, `location` is what is left over. */
static void attach(struct prof_thread *thread, struct ring_location *location)
{
    struct prof_feed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return;
    feed->thread = thread;
    feed->start_ns = thread->start_ns;
    feed->losses = &thread->losses;
    feed->assembler.names = &prof_process_names;
    feed->assembler.thread = thread->id;
    prctl(PR_GET_NAME, feed->system_name);
    move_ring(feed, location);
    prof_engine_lock();
    bool added = add_feed(feed);
    prof_engine_unlock();
    if (added) {
        thread->feed = feed;
        thread->next_notice = thread->producer->head + PROF_RING_SLOTS / 4;
        return;
    }
    *location = (struct ring_location){thread->ring, feed->ring_path, 0};
    thread->ring = NULL;
    free(feed);
}

static void place_ring(struct prof_thread *thread)
{
    struct prof_feed *feed = thread->feed;
    prof_engine_lock();
    if (!feed)
        wait_for_exited_feeds();
    uint32_t generation = prof_engine.ring_generation;
    prof_engine_unlock();
    if (feed && feed->ring_generation == generation)
        return;

    if (!thread->shared && prof_client_link()) {
        /* Without it the recorder would miss the thread's events, and not know. */
        if (!(thread->shared = prof_client_map_ring()) && prof_client_link())
            return;
    }
    struct ring_location location = make_location(thread, generation);
    if (!location.ring)
        return;
    const struct prof_ring *wanted = location.ring;
    if (feed) {
        prof_engine_lock();
        while (feed->is_draining)
            prof_engine_wait(PROF_MILLISECOND);
        move_ring(feed, &location);
        prof_engine_unlock();
    } else {
        attach(thread, &location);
    }
    bool moved_in = thread->feed && thread->ring == wanted;
    const char *path = moved_in ? thread->feed->ring_path : location.path;
    if (path)
        prof_crash_safe_publish_ring(path, moved_in);
    if (moved_in && thread->shared && (path || location.path))
        prof_client_move_ring(path);
    free_location(thread, location);
}

bool prof_feeds_place_ring(struct prof_thread *thread)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    place_ring(thread);
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!thread->ring && !atomic_flag_test_and_set(&warned))
        prof_warn("out of memory for a thread's ring; its events are counted as dropped");
    pthread_setcancelstate(cancel_state, NULL);
    return thread->ring != NULL;
}

void prof_feeds_skip(struct prof_thread *thread)
{
    struct prof_feed *feed = thread->feed;
    prof_engine_lock();
    if (!feed->subscriptions && !feed->is_draining && !feed->unstored_passes) {
        feed->drained_position = feed->assembler.position = prof_feed_head(feed);
        prof_capture_release(thread, feed->drained_position);
    }
    prof_engine_unlock();
}

void prof_feed_came_free(struct prof_feed *feed)
{
    if (!feed->exit_ns || feed->subscriptions || feed->is_draining || feed->unstored_passes ||
        feed->is_held)
        return;
    unlink_feed(feed);
    if (prof_engine.exited_feeds-- == MOST_EXITED_FEEDS)
        prof_event_wake_all(&prof_engine.changed);
    atomic_fetch_add(&prof_capture.progress, 1);
    prof_engine_unlock();
    if (feed->ring_path)
        unlink(feed->ring_path);
    free_location(feed->thread, (struct ring_location){feed->thread->ring, feed->ring_path, 0});
    prof_assembler_free(&feed->assembler);
    prof_thread_destroy(feed->thread);
    free(feed);
    prof_engine_lock();
}

void prof_feeds_thread_exits(struct prof_thread *thread)
{
    struct prof_feed *feed = thread->feed;
    prof_engine_lock();
    feed->exit_ns = prof_local_now();
    prof_engine.exited_feeds++;
    for (struct prof_subscription *subscription = feed->subscriptions; subscription;
         subscription = subscription->next)
        prof_subscription_order(subscription, PROF_URGENCY_THREAD_EXIT, feed->exit_ns);
    prof_feed_came_free(feed);
    prof_engine_unlock();
}

prof_thread_info prof_feed_thread_info(const struct prof_feed *feed)
{
    const struct prof_thread *thread = feed->thread;
    prof_thread_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_THREAD},
                             .id = thread->id,
                             .process = PROF_OWN_PROCESS,
                             .tid = thread->tid,
                             .parent = atomic_load(&thread->parent),
                             .name = thread->name ? thread->name : feed->system_name,
                             .start_ns = feed->start_ns,
                             .end_ns = feed->exit_ns};
    return info;
}

/* What the recorder of `prof run` cannot see from outside. */
static void tell_recorder(const struct prof_thread *thread, const char *name)
{
    prof_thread_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_THREAD},
                             .id = thread->id,
                             .parent = atomic_load(&thread->parent),
                             .name = name};
    if (name || info.parent)
        prof_client_describe(&info.header);
}

void prof_feeds_announce(struct prof_thread *thread)
{
    tell_recorder(thread, NULL);
    prof_engine_lock();
    for (struct prof_subscription *subscription = thread->feed->subscriptions; subscription;
         subscription = subscription->next)
        if (!subscription->is_described && subscription->orders.until == PROF_UNBOUNDED)
            prof_subscription_describe_thread(subscription);
    prof_engine_unlock();
}

void prof_feeds_rename(struct prof_thread *thread, char *name)
{
    prof_engine_lock();
    char *old = thread->name;
    thread->name = name;
    bool changed = !old || strcmp(old, name) != 0;
    for (struct prof_subscription *subscription = thread->feed ? thread->feed->subscriptions : NULL;
         subscription; subscription = subscription->next)
        if (changed && subscription->is_described && subscription->orders.until == PROF_UNBOUNDED)
            prof_subscription_describe_thread(subscription);
    prof_engine_unlock();
    if (thread->ring)
        snprintf(thread->ring->name, sizeof thread->ring->name, "%s", name);
    if (changed)
        tell_recorder(thread, name);
    free(old);
}

void prof_feed_release_stored(struct prof_feed *feed)
{
    struct prof_thread *thread = feed->thread;
    uint64_t position = feed->unstored_passes ? feed->stored_position : feed->drained_position;
    if (feed->is_held || position <= atomic_load(&thread->tail))
        return;
    if (position > thread->ring->first_position)
        thread->ring->first_position = position;
    prof_capture_release(thread, position);
}

void prof_feed_note_stored(void *context, uint64_t position)
{
    struct prof_feed *feed = context;
    prof_engine_lock();
    feed->unstored_passes--;
    if (position > feed->stored_position)
        feed->stored_position = position;
    /* If the worker has yet to report back, it will release the slots then. */
    prof_feed_release_stored(feed);
    prof_feed_came_free(feed);
    prof_engine_unlock();
}

void prof_feeds_forget(void)
{
    /* Another thread may have been half-way through any of it, so it is kept, never freed. */
    static struct prof_feed *volatile inherited_feeds;
    static struct prof_subscription *volatile inherited_subscriptions;
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        const struct prof_thread *thread = feed->thread;
        if (thread)
            munmap(thread->ring, sizeof *thread->ring);
        if (thread && thread->shared)
            munmap(thread->shared, sizeof *thread->shared);
    }
    *own_feed.previous_next = inherited_feeds;
    inherited_feeds = prof_engine.feeds;
    if (!inherited_subscriptions)
        inherited_subscriptions = own_feed.subscriptions;

    own_feed.previous_next = &prof_engine.feeds;
    own_feed.subscriptions = NULL;
    own_feed.is_queued = false;
    own_feed.is_draining = false;
    prof_engine.feeds = &own_feed;
    prof_engine.exited_feeds = 0;
}

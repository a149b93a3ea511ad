#include "session/engine/feeds.h"

#include "base/error.h"
#include "capture/client.h"
#include "session/engine/catalogue.h"
#include "session/engine/crash_safe.h"
#include "session/engine/tap.h"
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
struct home {
    struct prof_ring *ring;
    char *path;
    uint32_t generation;
};

static bool is_shared(const struct prof_thread *thread, const struct prof_ring *ring)
{
    return thread->shared && ring == &thread->shared->ring;
}

static void leave_home(const struct prof_thread *thread, struct home home)
{
    if (home.ring && !is_shared(thread, home.ring))
        munmap(home.ring, sizeof *home.ring);
    free(home.path);
}

static struct home find_home(const struct prof_thread *thread, uint32_t generation)
{
    struct home home = {.generation = generation};
    if (generation)
        home.ring = prof_crash_safe_map_ring(thread->id, generation, &home.path);
    if (!home.ring && thread->shared) {
        home.ring = &thread->shared->ring;
    } else if (!home.ring) {
        void *memory = mmap(NULL, sizeof *home.ring, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        home.ring = memory == MAP_FAILED ? NULL : memory;
    }
    if (home.ring) {
        home.ring->thread = thread->id;
        home.ring->tid = thread->tid;
        home.ring->start_ns = thread->start_ns;
    }
    return home;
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
        if (session->phase == PROF_PHASE_STARTED && !prof_tap_create(session, feed)) {
            while (feed->taps)
                prof_tap_destroy(feed->taps);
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

/* Swaps `home` with the thread's present one, taking along what has not been drained. */
static void move_ring(struct prof_feed *feed, struct home *home)
{
    struct prof_thread *thread = feed->thread;
    struct home old = {thread->ring, feed->ring_path, feed->ring_generation};
    /* A thread that records again while it exits gets the shared ring that it had before. */
    const struct prof_ring *from = old.ring || !thread->shared ? old.ring : &thread->shared->ring;
    uint64_t head = from ? prof_ring_head(from) : 0;
    if (!old.ring)
        thread->tail = feed->drained_position = feed->assembler.position = head;
    prof_shadow_catch_up(thread);
    for (uint64_t position = prof_thread_tail(thread); from != home->ring && position < head;
         position++)
        home->ring->slots[position % PROF_RING_SLOTS] = from->slots[position % PROF_RING_SLOTS];
    if (from != home->ring)
        home->ring->head = head;
    home->ring->first_position = head;
    home->ring->first_correlation = atomic_load(&thread->correlation);
    snprintf(home->ring->name, sizeof home->ring->name, "%s",
             thread->name ? thread->name : feed->system_name);
    prof_thread_use_ring(thread, home->ring);
    feed->ring_path = home->path;
    feed->ring_generation = home->generation;
    *home = old;
}

static void wait_for_exited_feeds(void)
{
    struct prof_watchdog watchdog = {.timeout_ns = atomic_load(&prof_capture.longest_wait_ns)};
    while (prof_engine.exited_feeds >= MOST_EXITED_FEEDS &&
           prof_watchdog_wait(&watchdog, atomic_load(&prof_capture.progress), &prof_engine.changed,
                              &prof_engine.mutex))
        continue;
}

/* On return, `home` is what is left over. */
static void attach(struct prof_thread *thread, struct home *home)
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
    move_ring(feed, home);
    prof_engine_lock();
    bool added = add_feed(feed);
    prof_engine_unlock();
    if (added) {
        thread->feed = feed;
        thread->next_notice = thread->producer->head + PROF_RING_SLOTS / 4;
        return;
    }
    *home = (struct home){thread->ring, feed->ring_path, 0};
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
    struct home home = find_home(thread, generation);
    if (!home.ring)
        return;
    const struct prof_ring *wanted = home.ring;
    if (feed) {
        prof_engine_lock();
        while (feed->is_draining)
            prof_engine_wait(PROF_MILLISECOND);
        move_ring(feed, &home);
        prof_engine_unlock();
    } else {
        attach(thread, &home);
    }
    bool moved_in = thread->feed && thread->ring == wanted;
    const char *path = moved_in ? thread->feed->ring_path : home.path;
    if (path)
        prof_crash_safe_publish_ring(path, moved_in);
    if (moved_in && thread->shared && (path || home.path))
        prof_client_move_ring(path);
    leave_home(thread, home);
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
    if (!feed->taps && !feed->is_draining && !feed->unstored_passes) {
        feed->drained_position = feed->assembler.position = prof_feed_head(feed);
        prof_capture_release(thread, feed->drained_position);
    }
    prof_engine_unlock();
}

void prof_feed_came_free(struct prof_feed *feed)
{
    if (!feed->exit_ns || feed->taps || feed->is_draining || feed->unstored_passes || feed->is_held)
        return;
    unlink_feed(feed);
    if (prof_engine.exited_feeds-- == MOST_EXITED_FEEDS)
        prof_event_wake_all(&prof_engine.changed);
    atomic_fetch_add(&prof_capture.progress, 1);
    prof_engine_unlock();
    if (feed->ring_path)
        unlink(feed->ring_path);
    leave_home(feed->thread, (struct home){feed->thread->ring, feed->ring_path, 0});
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
    for (struct prof_tap *tap = feed->taps; tap; tap = tap->next)
        prof_tap_order(tap, PROF_URGENCY_THREAD_EXIT, feed->exit_ns);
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
    for (struct prof_tap *tap = thread->feed->taps; tap; tap = tap->next)
        if (!tap->is_described && tap->orders.until == PROF_UNBOUNDED)
            prof_tap_describe_thread(tap);
    prof_engine_unlock();
}

void prof_feeds_rename(struct prof_thread *thread, char *name)
{
    prof_engine_lock();
    char *old = thread->name;
    thread->name = name;
    bool changed = !old || strcmp(old, name) != 0;
    for (struct prof_tap *tap = thread->feed ? thread->feed->taps : NULL; tap; tap = tap->next)
        if (changed && tap->is_described && tap->orders.until == PROF_UNBOUNDED)
            prof_tap_describe_thread(tap);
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
    static struct prof_tap *volatile inherited_taps;
    for (struct prof_feed *feed = prof_engine.feeds; feed; feed = feed->next) {
        const struct prof_thread *thread = feed->thread;
        if (thread)
            munmap(thread->ring, sizeof *thread->ring);
        if (thread && thread->shared)
            munmap(thread->shared, sizeof *thread->shared);
    }
    *own_feed.previous_next = inherited_feeds;
    inherited_feeds = prof_engine.feeds;
    if (!inherited_taps)
        inherited_taps = own_feed.taps;

    own_feed.previous_next = &prof_engine.feeds;
    own_feed.taps = NULL;
    own_feed.is_queued = false;
    own_feed.is_draining = false;
    prof_engine.feeds = &own_feed;
    prof_engine.exited_feeds = 0;
}

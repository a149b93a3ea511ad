/* The recorder's shared state, and the one lock over it.
 *
 * A feed is the consumer's side of one thread's ring. A subscription joins one feed to one started
 * session, from one ring position to another. Workers drain feeds, and give each record to every
 * subscription.
 *
 * Lock order: tools, background threads, connecting, engine, a sink, the names journal, ranges,
 * thread ids, the recorder's log, names, clock. Nothing that can take long happens under the
 * engine's lock, and no user code runs under it.
 */
#ifndef PROF_SESSION_ENGINE_ENGINE_H
#define PROF_SESSION_ENGINE_ENGINE_H

#include "capture/consumer.h"
#include "session/outside.h"
#include "session/sinks/sink.h"
#include "session/sources.h"

enum prof_session_phase {
    PROF_PHASE_STOPPED,
    PROF_PHASE_STARTED,
    PROF_PHASE_STOPPING /* its subscriptions are being drained and closed */
};

struct prof_session_state {
    struct prof_session_state *next;
    uint64_t handle;
    const void *owner; /* a tool, or NULL */
    struct prof_settings settings;
    struct prof_session_sources sources;
    enum prof_session_phase phase;
    enum prof_store_role role;
    bool is_left_out; /* by the setting `ranks`: it has no store, and never starts */
    bool is_destroyed;
    bool wants_stop;  /* a callback asked for it during a start */
    bool is_changing; /* a start or stop is under way, without the lock */
    unsigned callers; /* API calls that are using it */

    /* Fixed unless stopped, so workers read these without the lock. */
    struct prof_sink *sinks;
    struct prof_store_sink *store; /* also among the sinks */
    size_t subscription_size;
    uint64_t start_ns;

    /* When a callback stopped it, until its sources have followed; else 0. Meanwhile it is still
     * started, but takes records only from the sources' threads. */
    uint64_t cutoff_ns;
    size_t subscription_count;
    struct prof_subscription
        *last_subscription; /* on the engine's own feed; it closes after all others */
    size_t subscriptions_to_flush;
    uint64_t flush_ticket;
    uint64_t stops_finished;
    uint64_t next_tick_ns;
    uint64_t catalogue_version;
    struct prof_bytes open_ranges;
};

static inline uint64_t prof_session_setting(const struct prof_session_state *session,
                                            enum prof_own_setting index)
{
    return prof_own_setting(&session->settings, index);
}

struct prof_feed {
    struct prof_feed *next;
    struct prof_feed **previous_next;
    struct prof_feed *next_queued;
    struct prof_thread *thread; /* NULL for the engine's own feed, which has no ring */
    struct prof_loss_counts *losses;
    struct prof_subscription *subscriptions; /* oldest first */
    char system_name[16];
    uint64_t start_ns;
    uint64_t exit_ns;
    bool is_queued;
    bool is_pressing; /* its thread asked, so the ring is filling */
    bool is_draining;

    /* See backpressure.h. */
    struct prof_feed *next_held;
    bool is_held;
    bool was_cut_short; /* the last pass left entries in the ring */

    /* Crash-safe mode: the ring's file, and how far the store has made its slots dispensable. */
    char *ring_path;
    uint32_t ring_generation;
    unsigned unstored_passes;
    uint64_t stored_position;
    uint64_t drained_position;

    /* The draining worker's. */
    struct prof_assembler assembler;
    uint32_t epoch;
};

struct prof_engine {
    pthread_mutex_t mutex;
    struct prof_event
        changed; /* subscriptions were flushed or closed, a feed came free, a caller left */
    struct prof_session_state *sessions;
    struct prof_feed *feeds; /* the engine's own is always among them */
    size_t exited_feeds;
    unsigned started_count;
    struct prof_session_state *crash_safe_session;
    uint32_t ring_generation; /* the crash-safe start that rings should be files of, or 0 */
};

extern struct prof_engine prof_engine;

static inline void prof_engine_lock(void)
{
    prof_lock(&prof_engine.mutex);
}

static inline void prof_engine_unlock(void)
{
    prof_unlock(&prof_engine.mutex);
}

static inline void prof_engine_wait(uint64_t timeout_ns)
{
    prof_event_wait(&prof_engine.changed, &prof_engine.mutex, timeout_ns);
}

/* False for a thread that has only emitted the records of sources. */
static inline bool prof_feed_is_of_host(const struct prof_feed *feed)
{
    return feed->thread && !atomic_load(&feed->thread->is_proxy);
}

static inline uint64_t prof_feed_head(const struct prof_feed *feed)
{
    return feed->thread ? prof_ring_head(feed->thread->ring) : 0;
}

#endif

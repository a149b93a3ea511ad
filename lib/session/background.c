#include "session/background.h"

#include "base/file.h"
#include "base/isolation.h"
#include "session/lifecycle.h"
#include "session/workers.h"

#include <stdlib.h>

#define LONGEST_TICK (100 * PROF_MILLISECOND)
#define HOST_CHECK_INTERVAL PROF_SECOND

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned users;
static pthread_t timer_thread;

static struct prof_event timer_event;
static bool timer_is_ending; /* under the engine's lock */

/* Twice an interval, so that a record has reached the store by the time it is that old. */
static uint64_t tick_length(const struct prof_session_state *session)
{
    uint64_t interval_ns = prof_session_setting(session, PROF_SETTING_FLUSH_INTERVAL);
    return interval_ns == PROF_FOREVER ? LONGEST_TICK : interval_ns / 2;
}

/* Ticks fall on multiples of their length in calendar time. A job's ranks wait for each other, so
 * pauses that they all take at once cost it one pause, and scattered ones cost their sum. */
static uint64_t time_to_next_tick(const struct prof_session_state *session)
{
    const uint64_t length = tick_length(session);
    const bool is_first = !session->next_tick_ns;
    return is_first || !length ? length : length - prof_unix_now() % length;
}

/* Returns the time of the next tick, or `latest_ns` if that is sooner. */
static uint64_t tick_sessions(uint64_t now_ns, uint64_t latest_ns)
{
    for (struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next) {
        if (session->phase != PROF_PHASE_STARTED)
            continue;
        if (session->next_tick_ns <= now_ns) {
            if (session->next_tick_ns)
                prof_lifecycle_tick(session);
            /* The clocks are read in this order so that the tick cannot come early. */
            const uint64_t wait_ns = time_to_next_tick(session);
            session->next_tick_ns = prof_local_now() + wait_ns;
        }
        if (session->next_tick_ns < latest_ns)
            latest_ns = session->next_tick_ns;
    }
    return latest_ns;
}

/* When main() ends by pthread_exit(), libc calls exit(0) after the last thread. Ours would keep
 * that from ever happening. */
static bool only_our_threads_remain(void)
{
    unsigned ours = prof_own_thread_count();
    struct prof_process_state process;
    return prof_read_process_state(0, &process) == 0 && process.leader_exited &&
           process.thread_count <= ours + 1 && prof_own_thread_count() >= ours;
}

static void keep_time(void *unused)
{
    (void)unused;
    uint64_t host_check_ns = prof_local_now() + HOST_CHECK_INTERVAL;
    prof_engine_lock();
    while (!timer_is_ending) {
        uint64_t now_ns = prof_local_now();
        if (now_ns < host_check_ns) {
            prof_event_wait(&timer_event, &prof_engine.mutex,
                            tick_sessions(now_ns, host_check_ns) - now_ns);
            continue;
        }
        host_check_ns = now_ns + HOST_CHECK_INTERVAL;
        prof_engine_unlock();
        if (only_our_threads_remain())
            exit(0);
        prof_engine_lock();
    }
    prof_engine_unlock();
}

void prof_background_reschedule(void)
{
    prof_event_wake_all(&timer_event);
}

static void set_timer_ending(bool is_ending)
{
    prof_engine_lock();
    timer_is_ending = is_ending;
    prof_engine_unlock();
    prof_event_wake_all(&timer_event);
}

static int start_threads(void)
{
    int error = prof_workers_start();
    if (error)
        return error;
    set_timer_ending(false);
    /* It runs the host's exit handlers, which need the host's descriptors. */
    error = prof_spawn(&timer_thread, "prof-timer", keep_time, NULL);
    if (error)
        prof_workers_stop();
    return error;
}

static int start(void)
{
    int error = prof_isolation_retain();
    if (error)
        return error;
    error = start_threads();
    if (error)
        prof_isolation_release();
    return error;
}

int prof_background_retain(void)
{
    prof_lock(&mutex);
    int error = users ? 0 : start();
    users += !error;
    prof_unlock(&mutex);
    return error;
}

void prof_background_release(void)
{
    prof_lock(&mutex);
    if (--users == 0) {
        set_timer_ending(true);
        /* The timer thread gets here when it runs the exit handlers. */
        if (!pthread_equal(timer_thread, pthread_self()))
            pthread_join(timer_thread, NULL);
        prof_workers_stop();
        prof_isolation_release();
    }
    prof_unlock(&mutex);
}

void prof_background_lock(void)
{
    prof_lock(&mutex);
}

void prof_background_unlock(bool in_child)
{
    if (in_child)
        users = 0;
    prof_unlock(&mutex);
}

#include "session/engine/background.h"

#include "base/isolation.h"
#include "base/proc.h"
#include "base/sanitizers.h"
#include "session/engine/lifecycle.h"
#include "session/engine/workers.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_TICK (100 * PROF_MILLISECOND)
#define HOST_CHECK_INTERVAL PROF_SECOND
/* Once the main thread has gone, the process may be due to end at any moment. */
#define LEADERLESS_CHECK_INTERVAL (20 * PROF_MILLISECOND)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned users;
static pthread_t timer_thread;

static struct prof_request_queue timer_queue;
/* Set if the timer thread itself has released the last use, as it may at exit. */
static PROF_THREAD_LOCAL bool is_retired_timer;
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
    struct prof_proc_stat process;
    return prof_proc_read_stat(0, 0, &process) == 0 && process.has_exited &&
           process.thread_count <= ours + 1 && prof_own_thread_count() >= ours;
}

/* A cheap first look, which opens nothing: an exited thread has no working directory. */
static bool leader_may_have_exited(void)
{
    char first;
    return readlink("/proc/self/cwd", &first, 1) < 0 && access("/proc/self/task", F_OK) == 0;
}

static void keep_time(void *unused)
{
    (void)unused;
    for (uint64_t host_check_ns = 0, interval_ns = HOST_CHECK_INTERVAL; !is_retired_timer;) {
        uint32_t ticket = prof_event_ticket(&timer_queue.posted);
        uint64_t now_ns = prof_local_now();
        if (now_ns >= host_check_ns) {
            host_check_ns = now_ns + LEADERLESS_CHECK_INTERVAL;
            if (leader_may_have_exited())
                interval_ns = LEADERLESS_CHECK_INTERVAL;
            if (interval_ns == LEADERLESS_CHECK_INTERVAL && only_our_threads_remain())
                PROF_CALL_HOST(exit(0));
        }
        prof_engine_lock();
        bool is_ending = timer_is_ending;
        uint64_t wake_ns = tick_sessions(now_ns, now_ns + interval_ns);
        prof_engine_unlock();
        if (is_ending) {
            prof_requests_close(&timer_queue);
            return;
        }
        if (!prof_requests_are_waiting(&timer_queue))
            prof_event_sleep(&timer_queue.posted, ticket, wake_ns - now_ns);
        prof_requests_serve(&timer_queue);
    }
}

void prof_background_reschedule(void)
{
    prof_event_wake_all(&timer_queue.posted);
}

bool prof_background_post(struct prof_request *request)
{
    return prof_requests_post(&timer_queue, request);
}

static void set_timer_ending(bool is_ending)
{
    prof_engine_lock();
    timer_is_ending = is_ending;
    prof_engine_unlock();
    prof_event_wake_all(&timer_queue.posted);
}

static int start_threads(void)
{
    int error = prof_workers_start();
    if (error)
        return error;
    set_timer_ending(false);
    /* It is not isolated: it may run the host's exit handlers, and stops GPU runtimes at exit. */
    error = prof_spawn(&timer_thread, "prof-timer", keep_time, NULL);
    if (error)
        prof_workers_stop();
    else
        prof_requests_open(&timer_queue);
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

static void end_timer(void)
{
    if (!pthread_equal(timer_thread, pthread_self())) {
        pthread_join(timer_thread, NULL);
        return;
    }
    is_retired_timer = true;
    prof_requests_close(&timer_queue);
    pthread_detach(timer_thread);
}

void prof_background_release(void)
{
    prof_lock(&mutex);
    if (--users == 0) {
        set_timer_ending(true);
        end_timer();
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
    if (in_child) {
        users = 0;
        timer_queue = (struct prof_request_queue){.newest = NULL};
    }
    prof_unlock(&mutex);
}

/* Ending sessions, sources and tools at exit, and stopping a session before _exit() or an exec.
 *
 * exit() may come from a signal handler, on a thread that holds the allocator's lock or one of
 * ours. So that thread allocates nothing and takes no lock. It has the timer thread do each step,
 * and gives up on a step that cannot end. The store then holds what had been written so far.
 */
#include "session/process.h"

#include "base/allocator.h"
#include "base/sanitizers.h"
#include "capture/consumer.h"
#include "session/engine/background.h"
#include "session/engine/lifecycle.h"
#include "session/registered.h"
#include "session/session.h"
#include "session/sinks/buffer.h"
#include "session/tools/tools.h"

#include <errno.h>
#include <stdlib.h>

#define SLICE (10 * PROF_MILLISECOND)
/* Most steps are over before this, and then nobody need ask whether the allocator is locked. */
#define USUAL_STEP (50 * PROF_MILLISECOND)
/* For a thread that was interrupted inside prof, and so may hold what a step needs. */
#define INTERRUPTED_TIMEOUT (300 * PROF_MILLISECOND)
/* Beyond the sessions' own timeouts, which should be the first to pass. */
#define LEAST_TIMEOUT (60 * PROF_SECOND)

enum {
    /* Each renewal is an entry in libc's list of exit handlers, which cannot be removed. */
    MOST_EXIT_RENEWALS = 4096,
    /* A sink can time out in the drain, in the stop, and when it settles. */
    TIMEOUTS_PER_SINK = 4
};

typedef bool selector(const struct prof_session_state *session, const void *unused);

/* Static, since a step that was given up on may still end. */
static struct closing {
    atomic_bool is_taken; /* by the exiting thread whose step this is */
    struct prof_request step;
    selector *selects;
    struct prof_tool_ending tools;
    int (*change)(prof_session *);
    prof_session *session;
    _Atomic uint64_t timeouts_ns;
    atomic_bool was_given_up;
} closing;

static PROF_THREAD_LOCAL volatile bool has_turn;

static bool has_callbacks(const struct prof_session_state *session, const void *unused)
{
    (void)unused;
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next)
        if (prof_sink_as_buffer(sink))
            return true;
    return false;
}

static bool is_any(const struct prof_session_state *session, const void *unused)
{
    (void)session;
    (void)unused;
    return true;
}

/* ---- The steps. ---- */

static void add_up_timeouts(void)
{
    uint64_t total_ns = 0;
    prof_engine_lock();
    for (const struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next)
        for (const struct prof_sink *sink = session->sinks; sink; sink = sink->next)
            for (int i = 0; i < TIMEOUTS_PER_SINK; i++)
                prof_capped_add(&total_ns, prof_session_setting(session, PROF_SETTING_TIMEOUT));
    prof_engine_unlock();
    atomic_store(&closing.timeouts_ns, total_ns);
}

static int drain(prof_session *handle)
{
    struct prof_session_state *session;
    if (prof_session_enter(handle, &session))
        return 0;
    if (session->phase == PROF_PHASE_STARTED && session->store && !prof_lifecycle_drain(session))
        prof_lifecycle_publish(session);
    prof_session_leave(session);
    return 0;
}

/* Sends the events to the stores before any session is stopped. A stop frees what the host's
 * threads allocated, and so is likelier to hang on a locked allocator. */
static void save_events(void *unused)
{
    (void)unused;
    add_up_timeouts();
    prof_sessions_apply(is_any, NULL, drain);
}

static void advance_tools(void *unused)
{
    (void)unused;
    prof_tools_end_next(&closing.tools);
}

static void stop_sessions(void *unused)
{
    (void)unused;
    prof_sessions_apply(closing.selects, NULL, prof_local_session_stop);
}

static void change_session(void *unused)
{
    (void)unused;
    closing.change(closing.session);
}

/* ---- The exiting thread. ---- */

static bool was_interrupted_in_prof(void)
{
    return prof_holds_lock() || prof_is_in_session_call();
}

/* Time is counted in slices, so that what passes in a suspended job or a debugger is left out. */
static bool await_step(void)
{
    uint64_t progress = 0;
    for (uint64_t spent_ns = 0, idle_ns = 0; !prof_request_await(&closing.step, SLICE);) {
        uint64_t latest = atomic_load(&prof_capture.progress);
        idle_ns = latest == progress ? idle_ns + SLICE : 0;
        progress = latest;
        spent_ns += SLICE;
        if ((spent_ns == USUAL_STEP && prof_allocator_is_locked(&closing.step)) ||
            (spent_ns >= INTERRUPTED_TIMEOUT && was_interrupted_in_prof()) ||
            idle_ns >= prof_capped_sum(LEAST_TIMEOUT, atomic_load(&closing.timeouts_ns)))
            return prof_request_is_done(&closing.step);
    }
    return true;
}

/* False once a step has been given up on. */
static bool take_step(void (*run)(void *))
{
    if (atomic_load(&closing.was_given_up))
        return false;
    closing.step = (struct prof_request){.run = run};
    /* A thread of ours takes no signal, and may be the very one that a step would join. Without the
     * timer thread there is no session, and ending a tool frees nothing. */
    if (prof_is_own_thread() || !prof_background_post(&closing.step)) {
        atomic_store(&closing.step.is_done, true);
        if (was_interrupted_in_prof())
            return false;
        run(NULL);
        return true;
    }
    if (!await_step())
        atomic_store(&closing.was_given_up, true);
    return !atomic_load(&closing.was_given_up);
}

/* exit() may be called on several threads, and again from a handler or a tool's `finalize`. */
static bool take_turn(void)
{
    if (has_turn) {
        if (closing.step.run && !atomic_load(&closing.was_given_up) && !await_step())
            atomic_store(&closing.was_given_up, true);
        return true;
    }
    for (uint64_t spent_ns = 0; atomic_exchange(&closing.is_taken, true); spent_ns += SLICE) {
        /* The step under way may be waiting for this thread of ours. */
        if (prof_is_own_thread() || spent_ns >= LEAST_TIMEOUT)
            return false;
        prof_sleep(SLICE);
    }
    has_turn = true;
    return true;
}

/* Tools are finalized on the exiting thread, where the host's own exit handlers run. */
static void end_tools(void)
{
    closing.tools = (struct prof_tool_ending){.finalizer = pthread_self()};
    while (take_step(advance_tools) && closing.tools.tool) {
        if (prof_allocator_is_locked(NULL)) {
            atomic_store(&closing.was_given_up, true);
            return;
        }
        prof_tool_run_finalize(closing.tools.tool);
    }
}

/* Before the tools, which may own them and should see their last records. */
static void end_registered_sources(bool may_call_host)
{
    if (!prof_registered_have_work())
        return;
    if (may_call_host && !prof_allocator_is_locked(NULL))
        prof_registered_stop_for_good();
    else
        prof_registered_abandon();
}

static void end_turn(void)
{
    has_turn = false;
    atomic_store(&closing.is_taken, false);
}

/* A process goes on after an exec that has failed, and then so may a step that was given up on. */
static void forgive_late_step(void)
{
    if (closing.step.run == change_session && prof_request_is_done(&closing.step))
        atomic_store(&closing.was_given_up, false);
}

bool prof_process_change_session(int (*change)(prof_session *), prof_session *session)
{
    if (!prof_process_owns_recorder())
        return false;
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool had_turn = has_turn;
    bool is_done = false;
    if (take_turn()) {
        forgive_late_step();
        if (!atomic_load(&closing.was_given_up)) {
            closing.change = change;
            closing.session = session;
        }
        is_done = take_step(change_session);
        if (!had_turn)
            end_turn();
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return is_done;
}

static void wind_up(selector *selects)
{
    /* A child made without the fork handlers has none of our threads. */
    if (!prof_process_owns_recorder())
        return;
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_sanitizer_abandon_scopes();
    prof_sanitizer_enter();
    if (!prof_holds_lock())
        prof_callback_give_up_on_caller();
    if (take_turn()) {
        forgive_late_step();
        bool may_call_host = take_step(save_events) && !was_interrupted_in_prof();
        end_registered_sources(may_call_host);
        if (may_call_host)
            end_tools();
        if (!atomic_load(&closing.was_given_up))
            closing.selects = selects;
        take_step(stop_sessions);
        end_turn();
    }
    prof_sanitizer_leave();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* Callbacks may use the host's static objects, so they end before those do. */
static void at_exit(void)
{
    wind_up(has_callbacks);
}

/* A store needs nothing of the host, and so goes on to take what static destructors record. */
__attribute__((destructor(101))) static void after_destructors(void)
{
    wind_up(is_any);
}

void prof_process_watch_exit(void)
{
    static atomic_flag is_watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_watching))
        atexit(at_exit);
}

void prof_process_renew_exit_watch(void)
{
    static _Atomic unsigned renewals;
    if (atomic_fetch_add(&renewals, 1) < MOST_EXIT_RENEWALS)
        atexit(at_exit);
}

void prof_process_forget_exit(void)
{
    closing = (struct closing){0};
    has_turn = false;
    prof_allocator_forget();
}

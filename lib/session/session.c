#include "session/session.h"

#include "base/error.h"
#include "base/rank_list.h"
#include "base/sized.h"
#include "capture/client.h"
#include "session/engine/background.h"
#include "session/engine/catalogue.h"
#include "session/engine/crash_safe.h"
#include "session/engine/lifecycle.h"
#include "session/handles.h"
#include "session/process.h"
#include "session/registered.h"
#include "session/sinks/buffer.h"
#include "session/sinks/store_sink.h"
#include "session/tools/tools.h"

#include <stdio.h>
#include <stdlib.h>

static PROF_THREAD_LOCAL volatile unsigned calls_in_progress;

bool prof_is_in_session_call(void)
{
    return calls_in_progress > 0;
}

int prof_session_enter(prof_session *handle, struct prof_session_state **session)
{
    int error;
    prof_engine_lock();
    *session = prof_handle_object(PROF_HANDLE_SESSION, handle, &error);
    if (!*session) {
        prof_engine_unlock();
        return error < 0 ? error : -EBADF;
    }
    (*session)->callers++;
    calls_in_progress++;
    return 0;
}

void prof_session_leave(struct prof_session_state *session)
{
    session->callers--;
    calls_in_progress--;
    if (session->is_destroyed)
        prof_event_wake_all(&prof_engine.changed);
    prof_engine_unlock();
}

static void free_session(struct prof_session_state *session)
{
    prof_sources_destroy(&session->sources);
    while (session->sinks) {
        struct prof_sink *sink = session->sinks;
        session->sinks = sink->next;
        sink->ops->destroy(sink);
    }
    prof_settings_free(&session->settings);
    free(session);
    prof_background_release();
}

static bool add_session(struct prof_session_state *session, prof_session **handle)
{
    prof_engine_lock();
    session->handle = prof_handle_create(PROF_HANDLE_SESSION, session);
    *handle = (prof_session *)(uintptr_t)session->handle;
    if (*handle) {
        session->next = prof_engine.sessions;
        prof_engine.sessions = session;
        if (session->store)
            session->store->was_ever_used = true;
    }
    prof_engine_unlock();
    return *handle != NULL;
}

static int set_up(struct prof_session_state *session, const prof_session_opts *opts)
{
    session->owner = prof_initializing_tool();
    prof_clock_sync();
    int error = prof_settings_resolve(opts, &session->settings);
    if (!error)
        error = prof_sources_create(&session->sources, &session->settings);
    session->is_left_out =
        !error && prof_settings_leave_out_rank(&session->settings, prof_job_rank());
    if (session->is_left_out)
        return 0;
    session->role = prof_outside_role(opts->store, &session->settings);
    if (session->role == PROF_STORE_IS_BORROWED)
        session->settings.values[PROF_SETTING_CRASH_SAFE].number = 0;
    else if (!error && opts->store)
        error = prof_store_sink_create(opts->store, &session->settings, &prof_process_names, NULL,
                                       &session->store);
    session->sinks = session->store ? &session->store->sink : NULL;
    return error;
}

static int create(const prof_session_opts *given, prof_session **handle)
{
    prof_session_opts opts;
    int error = prof_sized_read(&opts, sizeof opts, given, "prof_session_opts");
    if (!error)
        error = prof_background_retain();
    if (error)
        return error;
    struct prof_session_state *session = calloc(1, sizeof *session);
    if (!session) {
        prof_background_release();
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a session");
    }
    error = set_up(session, &opts);
    if (!error && !add_session(session, handle))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot create a session");
    if (error)
        free_session(session);
    return error;
}

int prof_local_session_create(const prof_session_opts *opts, prof_session **handle)
{
    if (!handle)
        return PROF_FAIL(EINVAL, "prof_session_create needs a place for the session");
    *handle = NULL;
    if (prof_refuse_in_source("create a session"))
        return -EDEADLK;
    prof_process_prepare();
    prof_outside_connect();
    prof_tools_start_implicitly();
    prof_process_watch_exit();
    int error = create(opts, handle);
    /* Many programs go on without looking, and their users would wonder where the profile is. */
    if (error)
        prof_warn("%s", prof_local_last_error());
    return error;
}

/* So that readers do not take the other ranks for missing. */
static bool describe_ranks(const struct prof_session_state *session)
{
    prof_metadata_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_METADATA},
                               .key = PROF_RANKS_KEY,
                               .value = prof_settings_ranks(&session->settings)};
    return !info.value || prof_source_keep_description(&info.header) == 0;
}

/* The slow steps before a start. Lets go of the lock meanwhile. */
static int prepare_start(struct prof_session_state *session, uint32_t *ring_generation)
{
    prof_engine_unlock();
    prof_clock_sync();
    int error = 0;
    if (!prof_catalogue_describe_process() || !describe_ranks(session))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot start the session");
    if (!error && session->store)
        prof_store_sink_resume(session->store);
    if (!error && prof_session_setting(session, PROF_SETTING_CRASH_SAFE))
        error = prof_crash_safe_begin(prof_store_sink_directory(session->store), ring_generation);
    prof_engine_lock();
    return error;
}

/* Recovery can pair an end only with a begin that it knows. A region that began under another
 * session has its begin in no ring file, so the open regions are stored now. */
static void store_inherited_stacks(struct prof_session_state *session)
{
    if (prof_engine.started_count < 2 || prof_lifecycle_drain(session))
        return;
    prof_engine_unlock();
    prof_store_sink_resume(session->store);
    prof_engine_lock();
}

static int start(struct prof_session_state *session)
{
    while (session->is_changing || session->phase == PROF_PHASE_STOPPING) {
        if (prof_is_in_callback())
            return PROF_FAIL(
                EBUSY, "the session is still starting or stopping, and a callback cannot wait");
        prof_engine_wait(PROF_FOREVER);
    }
    if (session->is_destroyed)
        return PROF_FAIL(EBADF, "the session has been destroyed");
    if (session->phase == PROF_PHASE_STARTED || session->is_left_out)
        return 0;
    if (prof_session_setting(session, PROF_SETTING_CRASH_SAFE) && prof_engine.crash_safe_session)
        return PROF_FAIL(EBUSY, "another crash-safe session is running");
    if (prof_session_setting(session, PROF_SETTING_CRASH_SAFE))
        prof_engine.crash_safe_session = session;

    session->is_changing = true;
    session->wants_stop = false;
    uint32_t ring_generation = 0;
    int error = prepare_start(session, &ring_generation);
    if (!error)
        error = prof_lifecycle_start(session, ring_generation);
    if (error && prof_session_setting(session, PROF_SETTING_CRASH_SAFE)) {
        prof_crash_safe_end();
        prof_engine.crash_safe_session = NULL;
    }
    if (!error && prof_session_setting(session, PROF_SETTING_CRASH_SAFE) && !prof_is_in_callback())
        store_inherited_stacks(session);
    if (!error) {
        if (session->role == PROF_STORE_TAKES_OVER)
            prof_outside_leave_out(session->start_ns, PROF_FOREVER);
        prof_engine_unlock();
        if (prof_session_setting(session, PROF_SETTING_ARGUMENTS))
            prof_catalogue_give_arguments(session);
        prof_sources_start(&session->sources, session->sinks != NULL);
        prof_engine_lock();
    }
    session->is_changing = false;
    prof_event_wake_all(&prof_engine.changed);
    prof_background_reschedule();
    return error;
}

/* Settles all, and returns the first error. */
static int settle_sinks(struct prof_session_state *session, bool is_stopping)
{
    int error = 0;
    char message[PROF_MESSAGE_SIZE];
    prof_lifecycle_publish(session);
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next) {
        prof_engine_unlock();
        int result = sink->ops->settle(sink, is_stopping);
        if (result && !error) {
            error = result;
            snprintf(message, sizeof message, "%s", prof_local_last_error());
        }
        prof_engine_lock();
    }
    return error ? PROF_FAIL(-error, "%s", message) : 0;
}

static int flush(struct prof_session_state *session)
{
    if (prof_is_in_callback())
        return PROF_FAIL(EDEADLK, "a callback cannot flush: that would wait for callbacks");
    prof_engine_unlock();
    prof_sources_flush(&session->sources, prof_session_setting(session, PROF_SETTING_TIMEOUT));
    prof_engine_lock();
    int error = prof_lifecycle_drain(session);
    return error ? error : settle_sinks(session, false);
}

/* Runs `action`, and then flushes the part that the session borrows, if any. */
static int act_and_store(prof_session *handle, int (*action)(struct prof_session_state *))
{
    if (prof_handle_is_inherited(handle))
        return 0;
    if (prof_refuse_in_source("flush or stop a session"))
        return -EDEADLK;
    struct prof_session_state *session;
    int error = prof_session_enter(handle, &session);
    if (error)
        return error;
    error = action(session);
    bool borrows = session->role == PROF_STORE_IS_BORROWED && !prof_is_in_callback();
    prof_session_leave(session);
    return error || !borrows ? error : prof_outside_flush();
}

int prof_local_session_flush(prof_session *handle)
{
    return act_and_store(handle, flush);
}

/* The sources' last records must get in before their subscriptions close. */
static void stop_sources_then_subscriptions(struct prof_session_state *session)
{
    prof_engine_unlock();
    prof_sources_stop(&session->sources, prof_session_setting(session, PROF_SETTING_TIMEOUT));
    prof_engine_lock();
    if (session->role == PROF_STORE_TAKES_OVER)
        prof_outside_leave_out(session->start_ns,
                               session->cutoff_ns ? session->cutoff_ns : prof_local_now());
    prof_lifecycle_begin_stop(session);
    session->is_changing = false;
    prof_event_wake_all(&prof_engine.changed);
}

/* Nobody frees the session meanwhile: destroying it waits while it is changing. */
static void stop_in_background(void *session)
{
    prof_engine_lock();
    stop_sources_then_subscriptions(session);
    prof_engine_unlock();
}

static bool has_sources(const struct prof_session_state *session)
{
    for (int i = 0; i < PROF_MAX_SOURCES; i++)
        if (session->sources.states[i])
            return true;
    return prof_registered_have_work();
}

/* A source may take long to stop, and may be waiting for room that only the calling callback can
 * make. So a callback leaves the sources to a thread. */
static void begin_stop(struct prof_session_state *session)
{
    session->is_changing = true;
    if (prof_is_in_callback()) {
        prof_lifecycle_cut_off(session);
        pthread_t thread;
        if (has_sources(session) &&
            !prof_spawn(&thread, "prof-stop", stop_in_background, session)) {
            pthread_detach(thread);
            return;
        }
        /* With its subscriptions closed, the session at least holds no source back. */
        prof_lifecycle_begin_stop(session);
    }
    stop_sources_then_subscriptions(session);
}

static int stop(struct prof_session_state *session)
{
    /* The thread that is making the change may be waiting for this callback. */
    if (session->is_changing && prof_is_in_callback()) {
        session->wants_stop = true;
        return 0;
    }
    while (session->is_changing)
        prof_engine_wait(PROF_FOREVER);
    if (session->phase == PROF_PHASE_STARTED)
        begin_stop(session);
    /* One that was never started has a store that says "running" all the same. */
    if (session->phase == PROF_PHASE_STOPPED && session->store)
        prof_store_sink_set_running(session->store, false);
    if (prof_is_in_callback())
        return 0;
    uint64_t stops = session->stops_finished;
    while (session->phase == PROF_PHASE_STOPPING && session->stops_finished == stops)
        prof_engine_wait(PROF_FOREVER);
    return settle_sinks(session, true);
}

int prof_local_session_start(prof_session *handle)
{
    if (prof_refuse_in_source("start a session"))
        return -EDEADLK;
    struct prof_session_state *session;
    int error = prof_session_enter(handle, &session);
    if (error)
        return error;
    if (prof_client_link() && session->phase == PROF_PHASE_STOPPED && !prof_is_in_callback()) {
        prof_engine_unlock();
        prof_outside_make_way(handle, session->role, &session->settings);
        prof_engine_lock();
    }
    error = start(session);
    if (!error && session->wants_stop)
        stop(session);
    prof_session_leave(session);
    return error;
}

int prof_local_session_stop(prof_session *handle)
{
    return act_and_store(handle, stop);
}

static void remove_session(struct prof_session_state *session)
{
    for (struct prof_sink *sink = session->sinks; sink; sink = sink->next)
        if (prof_sink_as_buffer(sink))
            prof_handle_destroy(prof_sink_as_buffer(sink)->handle);
    prof_handle_destroy(session->handle);
    struct prof_session_state **link = &prof_engine.sessions;
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
}

int prof_local_session_destroy(prof_session *handle)
{
    if (!handle || prof_handle_is_inherited(handle))
        return 0;
    if (prof_refuse_in_source("destroy a session"))
        return -EDEADLK;
    struct prof_session_state *session;
    int error = prof_session_enter(handle, &session);
    if (error)
        return error;
    if (prof_is_in_callback() || session->is_destroyed) {
        error = prof_is_in_callback()
                    ? PROF_FAIL(EBUSY, "the session is busy: a callback cannot destroy it")
                    : PROF_FAIL(EBADF, "the session has been destroyed");
        prof_session_leave(session);
        return error;
    }
    /* The handles stay good meanwhile, for the last callbacks. */
    session->is_destroyed = true;
    error = stop(session);
    remove_session(session);
    while (session->callers > 1)
        prof_engine_wait(PROF_FOREVER);
    prof_session_leave(session);
    free_session(session);
    return error;
}

int prof_local_session_pin(prof_session *handle, uint64_t from_ns, uint64_t to_ns)
{
    struct prof_session_state *session;
    int error = prof_session_enter(handle, &session);
    if (error)
        return error;
    if (to_ns < from_ns)
        error = PROF_FAIL(EINVAL, "the window to pin ends before it starts");
    /* Without a budget, everything is kept anyway. */
    else if (session->store && prof_session_setting(session, PROF_SETTING_DISK_BUDGET))
        error = prof_store_sink_pin(session->store, from_ns, to_ns);
    bool borrows = session->role == PROF_STORE_IS_BORROWED;
    prof_session_leave(session);
    return error || !borrows ? error : prof_outside_pin(from_ns, to_ns);
}

int prof_local_session_stats(prof_session *handle, prof_stats *stats)
{
    struct prof_session_state *session;
    int error = prof_session_enter(handle, &session);
    if (error)
        return error;
    if (session->role == PROF_STORE_IS_BORROWED) {
        prof_session_leave(session);
        return prof_outside_stats(stats);
    }
    if (session->store || session->is_left_out) {
        prof_stats own = session->store ? prof_store_sink_stats(session->store) : (prof_stats){0};
        error = prof_sized_write(stats, &own, sizeof own, "prof_stats");
    } else {
        error = PROF_FAIL(ENOENT, "the session has no store; see prof_buffer_stats");
    }
    prof_session_leave(session);
    return error;
}

int prof_sessions_apply(bool (*selects)(const struct prof_session_state *session, const void *key),
                        const void *key, int (*action)(prof_session *handle))
{
    int first_error = 0;
    /* The list runs from the newest handle to the oldest, and may change during an action. */
    for (uint64_t below = UINT64_MAX;;) {
        prof_engine_lock();
        const struct prof_session_state *session = prof_engine.sessions;
        while (session && (session->handle >= below || !selects(session, key)))
            session = session->next;
        below = session ? session->handle : 0;
        prof_engine_unlock();
        if (!below)
            return first_error;
        int error = action((prof_session *)(uintptr_t)below);
        /* A store has already warned of its own failure. */
        if (error == -ETIMEDOUT)
            prof_warn("%s", prof_local_last_error());
        /* Another thread may have destroyed the session meanwhile. */
        if (!first_error && error != -EBADF)
            first_error = error;
    }
}

static bool is_started(const struct prof_session_state *session, const void *unused)
{
    (void)unused;
    return session->phase == PROF_PHASE_STARTED;
}

int prof_local_flush_all(void)
{
    /* From a signal handler that interrupted the library, its locks may be this thread's. */
    if (prof_holds_lock())
        return PROF_FAIL(EDEADLK, "cannot flush from inside the library");
    if (prof_refuse_in_source("flush"))
        return -EDEADLK;
    int error = prof_sessions_apply(is_started, NULL, prof_local_session_flush);
    /* Under `prof run`, registered sources run also without a session. */
    if (prof_client_link() && !prof_is_in_callback())
        prof_registered_flush(0);
    int recorders_error = prof_client_link() ? prof_outside_flush() : 0;
    return error ? error : recorders_error;
}

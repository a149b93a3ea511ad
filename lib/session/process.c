#include "session/process.h"

#include "base/isolation.h"
#include "base/module.h"
#include "base/sanitizers.h"
#include "capture/client.h"
#include "capture/ranges.h"
#include "capture/thread_ids.h"
#include "session/engine/background.h"
#include "session/engine/catalogue.h"
#include "session/engine/crash_safe.h"
#include "session/engine/feeds.h"
#include "session/engine/lifecycle.h"
#include "session/engine/workers.h"
#include "session/handles.h"
#include "session/inside.h"
#include "session/sinks/callback_thread.h"
#include "session/tools/tools.h"

#include <errno.h>
#include <unistd.h>

static pthread_once_t fork_once = PTHREAD_ONCE_INIT;
static atomic_bool is_pinned;
static _Atomic int recorder_pid;

/* A signal handler may fork while its thread holds one of our locks. Then we take none, and the
 * child, which may only exec or _exit anyway, must leave the recorder alone. */
static PROF_THREAD_LOCAL bool locked_for_fork;

static void before_fork(void)
{
    prof_capture_before_fork();
    locked_for_fork = !prof_holds_lock();
    if (!locked_for_fork)
        return;
    prof_tools_lock();
    prof_background_lock();
    prof_outside_lock();
    prof_engine_lock();
    prof_crash_safe_lock();
    prof_ranges_lock();
    prof_thread_ids_lock();
    prof_client_lock();
    prof_lock(&prof_process_names.texts.mutex);
    prof_lock(&prof_process_names.sites.mutex);
    prof_clock_lock();
}

/* The parent's sessions stay in memory, untouched: their threads and files are not ours. */
static void forget_parent(void)
{
    prof_handles_forget();
    prof_feeds_forget();
    prof_workers_forget();
    prof_callback_threads_forget();
    prof_own_threads_forget();
    prof_process_forget_exit();
    prof_inside_forget();
    prof_engine.sessions = NULL;
    prof_engine.started_count = 0;
    prof_engine.crash_safe_session = NULL;
    prof_engine.ring_generation = 0;
    atomic_store(&recorder_pid, getpid());
}

static void after_fork(bool in_child)
{
    int saved_errno = errno;
    if (in_child)
        prof_isolation_forget();
    if (locked_for_fork) {
        if (in_child)
            forget_parent();
        prof_clock_unlock();
        prof_unlock(&prof_process_names.sites.mutex);
        prof_unlock(&prof_process_names.texts.mutex);
        prof_client_unlock(in_child);
        prof_thread_ids_unlock(in_child);
        prof_ranges_unlock(in_child);
        prof_crash_safe_unlock(in_child);
        prof_engine_unlock();
        prof_outside_unlock(in_child);
        prof_background_unlock(in_child);
        prof_tools_unlock(in_child);
    }
    prof_capture_after_fork(in_child);
    prof_sanitizer_enter();
    if (in_child)
        prof_sources_forget();
    prof_sanitizer_leave();
    errno = saved_errno;
}

static void after_fork_in_parent(void)
{
    after_fork(false);
}

static void after_fork_in_child(void)
{
    after_fork(true);
}

static void watch_fork(void)
{
    atomic_store(&recorder_pid, getpid());
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void prof_process_prepare(void)
{
    /* Threads and thread-exit handlers will point into this code. Not under the once: a thread
     * that waits there may hold the loader's lock. */
    if (!atomic_exchange(&is_pinned, true))
        prof_pin_module(&is_pinned);
    pthread_once(&fork_once, watch_fork);
}

const struct prof_consumer prof_session_consumer = {
    .start_tools = prof_tools_start_implicitly,
    .connect = prof_outside_connect,
    .prepare = prof_process_prepare,
    .place_ring = prof_feeds_place_ring,
    .notice = prof_workers_notice,
    .skip = prof_feeds_skip,
    .thread_exits = prof_feeds_thread_exits,
    .announce = prof_feeds_announce,
    .interrupt_all = prof_lifecycle_interrupt_all,
    .rename = prof_feeds_rename,
    .describe = prof_catalogue_add,
    .journal_names = prof_crash_safe_journal_names,
};

bool prof_process_owns_recorder(void)
{
    return atomic_load(&recorder_pid) == getpid();
}

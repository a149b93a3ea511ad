#include "session/inside.h"

#include "base/module.h"
#include "base/sanitizers.h"
#include "capture/client.h"
#include "capture/consumer.h"
#include "session/outside.h"
#include "session/process.h"
#include "session/session.h"
#include "session/source.h"

#include <errno.h>
#include <stdlib.h>

enum reach {
    NO_PROCESS,
    GPU_USERS,
    ALL_PROCESSES
};

/* All accesses are sequentially consistent. The store to `session`, once it has started, pairs with
 * the loads by threads that end the process. */
static atomic_bool is_claimed;
static _Atomic(prof_session *) session;
static PROF_THREAD_LOCAL bool is_creating;
static PROF_THREAD_LOCAL bool is_called_by_cuda;

enum prof_inside_creation prof_inside_creation(void)
{
    if (!is_creating)
        return PROF_INSIDE_NOT_CREATING;
    return is_called_by_cuda ? PROF_INSIDE_CREATING_IN_CUDA_START : PROF_INSIDE_CREATING;
}

bool prof_inside_is_offered(const char *variable)
{
    const char *libraries = secure_getenv(variable);
    return libraries && strstr(libraries, "/" PROF_GPU_LIBRARY);
}

static enum reach reach(void)
{
    const char *value = secure_getenv(PROF_RUN_INSIDE_VARIABLE);
    /* A prof run inside another is about to start a recorder, which must not inherit a session. */
    if (!value || !prof_client_is_expected() || strcmp(program_invocation_short_name, "prof") == 0)
        return NO_PROCESS;
    /* If a script has overwritten a runtime's variable, nothing will tell of that one's start. */
    bool can_wait = strcmp(value, PROF_INSIDE_GPU_USERS) == 0 &&
                    prof_inside_is_offered(PROF_CUDA_INJECTION_VARIABLE) &&
                    prof_inside_is_offered(PROF_HSA_TOOLS_VARIABLE);
    return can_wait ? GPU_USERS : ALL_PROCESSES;
}

/* A failure is logged, and the program runs on without those sources. */
static void start(void)
{
    if (atomic_exchange(&is_claimed, true))
        return;
    /* There is no link in a launcher, nor in a rank that is left out. */
    prof_outside_connect();
    if (!prof_client_link())
        return;
    prof_session *created;
    is_creating = true;
    int error = prof_local_session_create(NULL, &created);
    is_creating = false;
    if (error || prof_local_session_start(created) != 0)
        return;
    prof_client_note_inside_session();
    session = created;
}

static void decline(const char *reason)
{
    prof_outside_connect();
    struct prof_source_status status;
    prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, reason, NULL);
    prof_source_report("preload", &status);
}

/* A sanitizer keeps the parent's threads on its list through a fork. With ours there, the child
 * would hang or die once it made a thread of its own. */
static void start_unless_sanitized(void)
{
    if (prof_has_thread_sanitizer() || prof_has_memory_sanitizer() || prof_has_leak_sanitizer())
        decline("the program was built with a sanitizer, which prof's threads would break");
    else
        start();
}

static void start_unless_loader_is_stuck(void)
{
    if (prof_loader_is_usable())
        start();
    else
        decline("the process was forked while another thread was inside the dynamic loader");
}

static void run_unnoticed(void (*run)(void))
{
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_sanitizer_enter();
    run();
    prof_sanitizer_leave();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

static void start_in_child(void)
{
    /* The recorder is unusable in the child if the fork came from a signal handler that had
     * interrupted prof. */
    if (prof_process_owns_recorder())
        run_unnoticed(start_unless_loader_is_stuck);
}

void prof_inside_on_load(void)
{
    if (reach() != ALL_PROCESSES)
        return;
    run_unnoticed(start_unless_sanitized);
    /* After the library's own handler, which makes it fit for use in the child. */
    if (session)
        pthread_atfork(NULL, NULL, start_in_child);
}

void prof_inside_on_gpu_start(bool is_in_cuda_start)
{
    is_called_by_cuda = is_in_cuda_start;
    if (reach() != NO_PROCESS)
        run_unnoticed(start);
    is_called_by_cuda = false;
}

void prof_inside_on_connect(void)
{
    /* A kernel belongs to its region also if that began before the runtime started. */
    if (reach() == GPU_USERS)
        atomic_fetch_add(&prof_capture.context_users, 1);
}

bool prof_inside_suspend(void)
{
    prof_session *own = session;
    return own && prof_process_change_session(prof_local_session_stop, own);
}

void prof_inside_resume(void)
{
    prof_process_change_session(prof_local_session_start, session);
}

void prof_inside_forget(void)
{
    is_claimed = false;
    session = NULL;
}

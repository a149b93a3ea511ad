#include "preload.h"

#include <prof/prof.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static prof_session *session;
static pid_t session_pid;

/* A handler's own signal is blocked while it runs. The interrupted code may hold malloc's lock. */
static bool may_be_in_signal_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

/* A failure is logged, and the program runs on without those sources. */
static void begin_session(void)
{
    int saved_errno = errno;
    session_pid = 0;
    /* Nothing records in a launcher, nor in a rank that is left out. */
    if (!may_be_in_signal_handler() && prof_is_recording() &&
        prof_session_create(NULL, &session) == 0 && prof_session_start(session) == 0)
        session_pid = getpid();
    errno = saved_errno;
}

/* The library itself stops the session at exit. */
__attribute__((constructor)) static void begin(void)
{
    /* A prof run inside another is about to start a recorder, which must not inherit a session. */
    if (!getenv("PROF_RUN_INSIDE") || !getenv("PROF_RUN_RECORDER") ||
        strcmp(program_invocation_short_name, "prof") == 0)
        return;
    begin_session();
    /* After the library's own handler, which makes it fit for use in the child. */
    if (session_pid)
        pthread_atfork(NULL, NULL, begin_session);
}

bool prof_preload_suspend(void)
{
    /* The child of a vfork shares these variables, but not the session's threads. */
    int saved_errno = errno;
    bool stops = session_pid == getpid() && !may_be_in_signal_handler();
    errno = saved_errno;
    if (stops)
        prof_session_stop(session);
    return stops;
}

void prof_preload_resume(void)
{
    prof_session_start(session);
}

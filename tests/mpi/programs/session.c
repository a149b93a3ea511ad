/* Gives a program that links the adapter a session on $TEST_STORE, which stops after MPI_Finalize.
 * Its settings are $TEST_SETTINGS. */
#include <prof/session.h>

#include <stdlib.h>

static prof_session *session;

static void end(void)
{
    prof_stats stats = {.size = sizeof stats};
    if (prof_session_stop(session) || prof_session_stats(session, &stats) || stats.dropped ||
        prof_session_destroy(session))
        _Exit(3);
}

__attribute__((constructor)) static void begin(void)
{
    prof_session_opts opts = {
        .size = sizeof opts, .store = getenv("TEST_STORE"), .settings = getenv("TEST_SETTINGS")};
    if (opts.store &&
        (prof_session_create(&opts, &session) || prof_session_start(session) || atexit(end)))
        _Exit(3);
}

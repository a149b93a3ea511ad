/* Programs that do ordinary things which a profiler could turn into harm. Usage: MODE STORE [ARG]
 */
#include <prof/prof.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static prof_session *new_session(const char *store, const char *settings)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
    if (prof_session_create(&opts, &session))
        exit(2);
    return session;
}

/* Closes everything, as a daemon does, and gives every number to one empty file of its own. */
static int reuse_descriptors(const char *store, const char *own_file)
{
    prof_session *session = new_session(store, "flush-interval = never");
    prof_session_start(session);
    int own = open(own_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (int number = 3; number < 64; number++)
        dup2(own, number);
    prof_mark("after the close");
    prof_session_destroy(session);
    for (int number = 3; number < 64; number++)
        if (fcntl(number, F_GETFD) < 0)
            return 3;
    return 0;
}

static void exit_now(int signal)
{
    (void)signal;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): jobs do this on SIGTERM */
}

/* The store's thread has to answer each start, so the signal nearly always interrupts a wait. */
static int exit_while_restarting(const char *store)
{
    prof_session *session = new_session(store, NULL);
    signal(SIGALRM, exit_now);
    ualarm(20000 + (useconds_t)getpid() % 997, 0);
    while (!prof_session_start(session) && !prof_session_stop(session))
        continue;
    return 3;
}

static _Atomic int batches;
static _Atomic int statics_are_gone;

static void destroy_statics(void)
{
    statics_are_gone = 1;
}

/* What a C++ compiler makes of a static object inside a function. */
static void use_statics(const prof_batch *batch, void *user)
{
    (void)batch;
    (void)user;
    if (statics_are_gone)
        abort();
    if (!batches++)
        atexit(destroy_statics);
}

static int make_statics_in_callback(void)
{
    prof_session *session = new_session(NULL, "flush-interval = never");
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = use_statics};
    prof_buffer_create(session, &buffer, NULL);
    prof_session_start(session);
    prof_mark("first");
    prof_session_flush(session);
    prof_mark("at exit");
    return 0;
}

static int repeat_metadata(const char *store, const char *settings)
{
    prof_session *session = new_session(store, settings);
    prof_session_start(session);
    for (int i = 0; i < 400000; i++) {
        char step[16];
        snprintf(step, sizeof step, "%d", i);
        prof_metadata("step", step);
    }
    return prof_session_destroy(session) ? 3 : 0;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "descriptors") == 0)
        return reuse_descriptors(argv[2], argv[3]);
    if (argc == 4 && strcmp(argv[1], "metadata") == 0)
        return repeat_metadata(argv[2], argv[3]);
    if (argc == 3 && strcmp(argv[1], "restarts") == 0)
        return exit_while_restarting(argv[2]);
    return argc == 2 ? make_statics_in_callback() : 2;
}

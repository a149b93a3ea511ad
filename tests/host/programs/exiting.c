/* Records, and then exits in some way. Usage: WAY STORE SETTINGS */
#include "exiting.h"

#include <prof/prof.h>

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t main_thread;

static void exit_now(int number)
{
    (void)number;
    exit(EXITING_STATUS); /* NOLINT(bugprone-signal-handler,cert-sig30-c): jobs do this */
}

static ssize_t raise_on_write(void *cookie, const char *data, size_t size)
{
    (void)cookie, (void)data;
    raise(SIGTERM);
    return (ssize_t)size;
}

/* malloc_stats() prints while it holds the lock of the main thread's arena. */
__attribute__((weak)) void raise_inside_malloc(void)
{
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = raise_on_write});
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
}

__attribute__((weak)) void forbid_allocation(void)
{
}

static void *record(void *unused)
{
    for (int i = 0; i < EXITING_REGIONS / 2; i++) {
        PROF_BEGIN("step");
        PROF_END();
    }
    return unused;
}

static void sleep_on_events(const prof_batch *batch, void *user)
{
    (void)user;
    PROF_BATCH_FOREACH (event, batch) {
        if (event->kind == PROF_KIND_MARK) {
            sleep(1);
            puts("delivered");
        }
    }
}

static int do_nothing(uint32_t version, void *user)
{
    (void)version, (void)user;
    return 0;
}

static void say_finalized(void *name)
{
    printf("%s %s\n", (const char *)name,
           pthread_equal(pthread_self(), main_thread) ? "here" : "away");
    if (strcmp(name, "exiting") == 0)
        exit(EXITING_STATUS);
}

static void add_tool(const char *name)
{
    prof_tool tool = {.size = sizeof tool,
                      .name = name,
                      .initialize = do_nothing,
                      .finalize = say_finalized,
                      .user = (void *)name};
    prof_tool_register(&tool);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *way = argv[1];
    main_thread = pthread_self();
    setvbuf(stdout, NULL, _IONBF, 0);
    /* As System V's signal() does, so that the mask tells nothing of the handler. */
    sigaction(SIGTERM,
              &(struct sigaction){.sa_handler = exit_now, .sa_flags = SA_NODEFER | SA_RESETHAND},
              NULL);
    add_tool("first");
    if (strcmp(way, "nested") == 0)
        add_tool("exiting");

    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[2], .settings = argv[3]};
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = sleep_on_events};
    pthread_t thread;
    if (prof_session_create(&opts, &session) ||
        (strcmp(way, "slowly") == 0 && prof_buffer_create(session, &buffer, NULL)) ||
        prof_session_start(session) || pthread_create(&thread, NULL, record, NULL))
        return 2;
    pthread_join(thread, NULL);
    record(NULL);
    prof_mark("last");

    forbid_allocation();
    if (strcmp(way, "in-malloc") == 0)
        raise_inside_malloc();
    if (strcmp(way, "in-handler") == 0)
        raise(SIGTERM);
    return EXITING_STATUS;
}

/* Records, and then ends without stopping its session. Usage: exiting ENDING STORE */
#include <prof/prof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHOSEN_STATUS = 7,
    REGIONS = 1000
};

static const char *ending;
static prof_session *session;
static atomic_uint heard;

static bool ends_by(const char *name)
{
    return strcmp(ending, name) == 0;
}

static void count_work(const prof_batch *batch, void *user)
{
    (void)user;
    PROF_BATCH_FOREACH (record, batch)
        heard += strcmp(((const prof_region *)record)->name, "work") == 0;
    if (ends_by("exit-from-callback"))
        exit(CHOSEN_STATUS);
}

/* Registered before prof's own handler, and so run after it. */
static void report(void)
{
    prof_mark("exit handler");
    if (ends_by("destroy-late"))
        printf("destroyed %d\n", prof_session_destroy(session));
    printf("heard %u\n", heard);
}

static void *mark(void *unused)
{
    prof_mark("other thread");
    return unused;
}

static void *call_exit(void *unused)
{
    (void)unused;
    exit(CHOSEN_STATUS);
}

static void *record_for_ever(void *unused)
{
    for (;;)
        prof_counter("busy", 1);
    return unused;
}

static pthread_t spawn(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL))
        abort();
    return thread;
}

static void start(const char *store)
{
    prof_session_opts opts = {.size = sizeof opts, .store = store, .flush_interval_ms = PROF_NEVER};
    prof_buffer_opts buffer = {
        .size = sizeof buffer, .callback = count_work, .kinds = PROF_KIND_BIT(PROF_KIND_REGION)};
    if (atexit(report) || prof_session_create(&opts, &session) ||
        (!ends_by("store-only") && prof_buffer_create(session, &buffer, NULL)) ||
        prof_session_start(session))
        abort();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    ending = argv[1];
    start(argv[2]);
    PROF_BEGIN("left open");
    for (int i = 0; i < REGIONS; i++) {
        PROF_SCOPE("work");
    }
    pthread_join(spawn(mark), NULL);

    if (ends_by("exit"))
        exit(CHOSEN_STATUS);
    if (ends_by("exit-from-thread"))
        pthread_join(spawn(call_exit), NULL);
    if (ends_by("pthread-exit"))
        pthread_exit(NULL);
    if (ends_by("busy-threads")) {
        pthread_detach(spawn(record_for_ever));
        pthread_detach(spawn(record_for_ever));
        usleep(5000);
    }
    if (ends_by("exit-from-callback")) {
        prof_session_flush(session);
        pause();
    }
    return 0;
}

#include "base/isolation.h"

#include "base/descriptor_table.h"
#include "base/error.h"

#include <stdio.h>

#define END_TIMEOUT (2 * PROF_SECOND)
#define END_SLICE (20 * PROF_MILLISECOND)

struct server {
    struct prof_request_queue queue;
    pthread_t thread;
    struct prof_request ping;
    bool is_ending; /* the thread's own */
};

static struct isolation {
    pthread_mutex_t mutex;
    unsigned users;
    struct server files;
    struct server log;
} isolation;

static atomic_bool is_disabled;

static void serve(void *argument)
{
    struct server *server = argument;
    for (server->is_ending = false; !server->is_ending;) {
        uint32_t ticket = prof_event_ticket(&server->queue.posted);
        if (!prof_requests_are_waiting(&server->queue))
            prof_event_sleep(&server->queue.posted, ticket, PROF_FOREVER);
        prof_requests_serve(&server->queue);
    }
    prof_requests_close(&server->queue);
}

static void serve_isolated(void *server)
{
    if (!atomic_load(&is_disabled))
        prof_descriptor_table_replace();
    prof_mark_isolated();
    serve(server);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

static void end_serving(void *argument)
{
    struct server *server = argument;
    server->is_ending = true;
}

static int start(struct server *server, const char *name, void (*run)(void *))
{
    int error = prof_spawn(&server->thread, name, run, server);
    if (!error)
        prof_requests_open(&server->queue);
    return error;
}

static void stop(struct server *server)
{
    prof_requests_call(&server->queue, end_serving, server);
    pthread_join(server->thread, NULL);
}

static int start_both(void)
{
    int error = start(&isolation.log, "prof-log", serve);
    if (error)
        return error;
    error = start(&isolation.files, "prof-files", serve_isolated);
    if (error)
        stop(&isolation.log);
    /* Until prof-files answers, the new table may hold copies of the host's pipes and locked files.
     */
    else
        prof_requests_call(&isolation.files.queue, do_nothing, NULL);
    return error;
}

int prof_isolation_retain(void)
{
    prof_lock(&isolation.mutex);
    int error = isolation.users ? 0 : start_both();
    isolation.users += !error;
    prof_unlock(&isolation.mutex);
    return error;
}

static bool answers(struct server *server)
{
    server->ping = (struct prof_request){.run = do_nothing};
    prof_requests_post(&server->queue, &server->ping);
    for (uint64_t spent_ns = 0; spent_ns < END_TIMEOUT; spent_ns += END_SLICE)
        if (prof_request_await(&server->ping, END_SLICE))
            return true;
    return false;
}

void prof_isolation_release(void)
{
    prof_lock(&isolation.mutex);
    /* If a disk or a logger holds up either thread, both stay for good. */
    if (isolation.users > 1 || (answers(&isolation.files) && answers(&isolation.log)))
        isolation.users--;
    if (!isolation.users) {
        stop(&isolation.files);
        stop(&isolation.log);
    }
    prof_unlock(&isolation.mutex);
}

bool prof_isolation_is_retained(void)
{
    return atomic_load(&isolation.files.queue.newest) != NULL;
}

void prof_isolation_disable(void)
{
    atomic_store(&is_disabled, true);
}

void prof_isolation_forget(void)
{
    isolation = (struct isolation){0};
}

void prof_run_isolated(void (*run)(void *), void *argument)
{
    if (prof_is_isolated() || !prof_requests_call(&isolation.files.queue, run, argument))
        run(argument);
}

struct attempt {
    int (*run)(void *);
    void *argument;
    int error;
    char message[PROF_MESSAGE_SIZE];
};

static void run_attempt(void *argument)
{
    struct attempt *attempt = argument;
    attempt->error = attempt->run(attempt->argument);
    if (attempt->error)
        snprintf(attempt->message, sizeof attempt->message, "%s", prof_local_last_error());
}

int prof_try_isolated(int (*run)(void *), void *argument)
{
    struct attempt attempt = {.run = run, .argument = argument};
    prof_run_isolated(run_attempt, &attempt);
    return attempt.error ? PROF_FAIL(-attempt.error, "%s", attempt.message) : 0;
}

struct spawning {
    pthread_t *thread;
    const char *name;
    void (*run)(void *);
    void *argument;
};

static int spawn(void *argument)
{
    const struct spawning *spawning = argument;
    return prof_spawn(spawning->thread, spawning->name, spawning->run, spawning->argument);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): spawn() writes to it */
int prof_spawn_isolated(pthread_t *thread, const char *name, void (*run)(void *), void *argument)
{
    return prof_try_isolated(spawn, &(struct spawning){thread, name, run, argument});
}

static void run_in_new_table(void *argument)
{
    const struct prof_request *request = argument;
    prof_descriptor_table_replace();
    request->run(request->argument);
}

void prof_run_apart(void (*run)(void *), void *argument)
{
    pthread_t thread;
    struct prof_request request = {.run = run, .argument = argument};
    if (prof_spawn(&thread, "prof-open", run_in_new_table, &request))
        run(argument);
    else
        pthread_join(thread, NULL);
}

void prof_run_unisolated(void (*run)(void *), void *argument)
{
    if (prof_is_isolated())
        prof_requests_call(&isolation.log.queue, run, argument);
    else
        run(argument);
}

struct prof_request_queue *prof_isolated_queue(void)
{
    return &isolation.files.queue;
}

struct prof_request_queue *prof_unisolated_queue(void)
{
    return &isolation.log.queue;
}

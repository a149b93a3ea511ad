/* A provider of counters: prof samples the program's work queue beside its CPU time.
 * Afterwards: prof report counter_provider.prof */
#include <prof/counters.h>
#include <prof/prof.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    JOBS = 200
};

/* Atomic, because the sampler's thread reads it. */
struct queue {
    _Atomic uint32_t waiting;
    _Atomic uint32_t done;
};

/* ---- The provider ---- */

enum key {
    WAITING,
    DONE
};

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    prof_counter_spec waiting = {.size = sizeof waiting,
                                 .name = "waiting",
                                 .unit = "jobs",
                                 .description = "Jobs in the queue",
                                 .key = WAITING};
    visit(&waiting, context);

    /* With `bits`, prof keeps counting when the 32 bits wrap around. */
    prof_counter_spec done = {.size = sizeof done,
                              .name = "done",
                              .unit = "jobs",
                              .description = "Jobs that have been finished",
                              .key = DONE,
                              .flags = PROF_COUNTER_CUMULATIVE,
                              .bits = 32};
    visit(&done, context);
}

static void read_counters(prof_counter_set *set)
{
    struct queue *queue = set->user;
    for (size_t i = 0; i < set->count; i++) {
        prof_counter_reading *reading = &set->readings[i];
        reading->type = PROF_ARG_UINT;
        reading->value.u = atomic_load(reading->key == WAITING ? &queue->waiting : &queue->done);
    }
}

/* ---- The program ---- */

static void do_job(struct queue *queue)
{
    PROF_SCOPE("job");
    atomic_fetch_sub(&queue->waiting, 1);
    nanosleep(&(struct timespec){.tv_nsec = 200 * 1000}, NULL);
    atomic_fetch_add(&queue->done, 1);
}

int main(void)
{
    static struct queue queue = {.waiting = JOBS};
    prof_counter_provider provider = {.size = sizeof provider,
                                      .name = "queue",
                                      .list = list_counters,
                                      .read = read_counters,
                                      .user = &queue};
    prof_session_opts opts = {.size = sizeof opts,
                              .store = "counter_provider.prof",
                              .settings =
                                  "counters = queue.*, process.cpu_time; counter-interval = 5 ms"};
    prof_session *session;
    if (prof_counter_provider_register(&provider) || prof_session_create(&opts, &session) ||
        prof_session_start(session)) {
        fprintf(stderr, "counter_provider: %s\n", prof_last_error());
        return 1;
    }

    for (int i = 0; i < JOBS; i++)
        do_job(&queue);
    return prof_session_destroy(session) ? 1 : 0;
}

#include "sources/threads/follow.h"

#include "base/error.h"
#include "base/isolation.h"
#include "sources/threads/roster.h"
#include "sources/threads/tasks.h"

/* A thread that does not report goes unsampled until it is found. */
#define INTERVAL_FOR_SAMPLER_NS (20 * PROF_MILLISECOND)
#define INTERVAL_NS (100 * PROF_MILLISECOND)
/* With very many threads, looking still takes no more than this part of the time. */
#define REST_PER_WORK 100

static struct poller {
    pthread_mutex_t control;
    unsigned users;
    struct prof_periodic periodic;
} poller;

static void run_poller(void *unused)
{
    (void)unused;
    uint64_t rest_ns = INTERVAL_FOR_SAMPLER_NS;
    while (prof_periodic_rest(&poller.periodic, rest_ns)) {
        uint64_t before = prof_thread_cpu_ns();
        prof_roster_poll();
        uint64_t earned_ns = (prof_thread_cpu_ns() - before) * REST_PER_WORK;
        rest_ns = prof_roster_has_listener() ? INTERVAL_FOR_SAMPLER_NS : INTERVAL_NS;
        rest_ns = earned_ns > rest_ns ? earned_ns : rest_ns;
    }
}

bool prof_threads_follow(struct prof_source_status *status)
{
    pthread_mutex_lock(&poller.control);
    int error = prof_roster_follow();
    const char *remedy = "mount /proc";
    if (!error && !poller.users) {
        error = prof_spawn_isolated(&poller.periodic.thread, "prof-threads", run_poller, NULL);
        remedy = "raise the limit on threads";
        if (error)
            prof_roster_unfollow();
    }
    poller.users += !error;
    pthread_mutex_unlock(&poller.control);
    if (error)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, prof_local_last_error(), remedy);
    return !error;
}

void prof_threads_unfollow(void)
{
    pthread_mutex_lock(&poller.control);
    if (--poller.users == 0)
        prof_periodic_stop(&poller.periodic);
    prof_roster_unfollow();
    pthread_mutex_unlock(&poller.control);
}

void prof_threads_forget_followers(void)
{
    poller = (struct poller){0};
}

#include "session/engine/workers.h"

#include "base/isolation.h"
#include "session/engine/backpressure.h"
#include "session/engine/drain.h"
#include "session/engine/feeds.h"

#include <sched.h>

enum {
    MOST_WORKERS = 256
};

static struct pool {
    struct prof_event work;
    struct prof_feed *first;
    struct prof_feed *last;
    size_t pressing; /* queued feeds whose rings are filling */
    pthread_t threads[MOST_WORKERS];
    int count;
    int idle;
    bool is_ending;
    cpu_set_t cpus;
    unsigned cpus_version;
} pool;

static void enqueue(struct prof_feed *feed)
{
    feed->next_queued = NULL;
    *(pool.first ? &pool.last->next_queued : &pool.first) = feed;
    pool.last = feed;
    pool.pressing += feed->is_pressing;
}

/* True if a worker should be woken. A feed that is being drained is queued when that is over. */
static bool mark_wanted(struct prof_feed *feed)
{
    if (feed->is_queued)
        return false;
    feed->is_queued = true;
    if (!feed->is_draining)
        enqueue(feed);
    return !feed->is_draining && pool.idle;
}

void prof_workers_request(struct prof_feed *feed)
{
    /* Only the first feed in the queue wakes a worker, which then drains the whole queue. */
    if (mark_wanted(feed) && pool.first == feed)
        prof_event_wake_one(&pool.work);
}

void prof_workers_wake(void)
{
    prof_event_wake_one(&pool.work);
}

bool prof_workers_notice(struct prof_thread *thread, bool may_wait)
{
    if (may_wait)
        prof_engine_lock();
    else if (!prof_try_lock(&prof_engine.mutex))
        return false;
    struct prof_feed *feed = thread->feed;
    pool.pressing += !feed->is_pressing && feed->is_queued && !feed->is_draining;
    feed->is_pressing = true;
    bool wakes = mark_wanted(feed) || (!feed->is_draining && pool.idle);
    prof_engine_unlock();
    if (wakes)
        prof_event_wake_one(&pool.work);
    return true;
}

void prof_workers_withdraw(struct prof_feed *feed)
{
    if (!feed->is_queued)
        return;
    struct prof_feed *before = NULL;
    for (struct prof_feed *other = pool.first; other != feed; other = other->next_queued)
        before = other;
    *(before ? &before->next_queued : &pool.first) = feed->next_queued;
    if (pool.last == feed)
        pool.last = before;
    pool.pressing -= feed->is_pressing;
    feed->is_queued = false;
    feed->is_pressing = false;
}

void prof_workers_share_affinity(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return;
    CPU_OR(&cpus, &cpus, &pool.cpus);
    pool.cpus_version += !CPU_EQUAL(&cpus, &pool.cpus);
    pool.cpus = cpus;
}

static void work(void *unused);

static int add_worker(void)
{
    /* Isolated, since even malloc opens a file now and then. */
    int error = prof_spawn_isolated(&pool.threads[pool.count], "prof-drain", work, NULL);
    pool.count += !error;
    return error;
}

static void serve(struct prof_feed *feed)
{
    prof_workers_withdraw(feed);
    if (pool.pressing && !pool.idle && pool.count < MOST_WORKERS &&
        pool.count < CPU_COUNT(&pool.cpus))
        add_worker();
    feed->is_draining = true;
    prof_drain(feed);
    prof_backpressure_apply(feed);
    feed->is_draining = false;
    if (feed->is_queued)
        enqueue(feed);
    prof_feed_came_free(feed);
}

static void work(void *unused)
{
    (void)unused;
    unsigned cpus_version = 0;
    prof_engine_lock();
    for (;;) {
        /* Also before ending, since a held feed may be all that is left of a thread. */
        uint64_t sleep_ns = prof_backpressure_review();
        if (pool.is_ending)
            break;
        if (cpus_version != pool.cpus_version) {
            cpu_set_t cpus = pool.cpus;
            cpus_version = pool.cpus_version;
            prof_engine_unlock();
            sched_setaffinity(0, sizeof cpus, &cpus);
            prof_engine_lock();
        } else if (pool.first) {
            serve(pool.first);
        } else if (sleep_ns) {
            pool.idle++;
            prof_event_wait(&pool.work, &prof_engine.mutex, sleep_ns);
            pool.idle--;
        }
    }
    prof_engine_unlock();
}

int prof_workers_start(void)
{
    prof_engine_lock();
    pool.is_ending = false;
    prof_workers_share_affinity();
    int error = add_worker();
    prof_engine_unlock();
    return error;
}

void prof_workers_stop(void)
{
    prof_engine_lock();
    pool.is_ending = true;
    prof_backpressure_review_soon();
    int count = pool.count;
    pool.count = 0;
    prof_engine_unlock();
    prof_event_wake_all(&pool.work);
    for (int i = 0; i < count; i++)
        pthread_join(pool.threads[i], NULL);
}

void prof_workers_forget(void)
{
    pool = (struct pool){0};
    prof_backpressure_forget();
}

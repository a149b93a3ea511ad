#include "recorder/pool.h"

#include "recorder/tracer.h"
#include "session/sinks/store_pool.h"

#include <sched.h>

enum {
    /* Each thread counts against the same `ulimit -u` as the command's processes. */
    MOST_WAITING_WORKERS = 2,
    CPUS_PER_WRITER = 8,
    /* At most this many pressing items run before one that is not pressing. */
    MOST_PRESSING_IN_A_ROW = 8
};

struct queue {
    struct prof_work *first;
    struct prof_work *last;
};

static struct {
    struct prof_event has_work;
    struct queue pressing;
    struct queue other;
    unsigned turn;
    int count;
    int idle;
    int waiting;
    int cpus;
} pool;

static struct queue *queue_of(const struct prof_work *work)
{
    return work->presses ? &pool.pressing : &pool.other;
}

static void enqueue(struct prof_work *work)
{
    struct queue *queue = queue_of(work);
    work->next = NULL;
    work->previous = queue->last;
    *(queue->last ? &queue->last->next : &queue->first) = work;
    queue->last = work;
}

static void dequeue(struct prof_work *work)
{
    struct queue *queue = queue_of(work);
    *(work->previous ? &work->previous->next : &queue->first) = work->next;
    *(work->next ? &work->next->previous : &queue->last) = work->previous;
}

static struct prof_work *next_work(void)
{
    /* Other work may wait for the disk too, and rings must not then be left without a worker. */
    if (pool.waiting >= MOST_WAITING_WORKERS)
        return pool.pressing.first;
    bool is_others_turn = pool.other.first && ++pool.turn % MOST_PRESSING_IN_A_ROW == 0;
    return pool.pressing.first && !is_others_turn ? pool.pressing.first : pool.other.first;
}

static void serve(void *unused)
{
    (void)unused;
    prof_tracer_lock();
    for (pool.idle--;;) {
        struct prof_work *work = next_work();
        if (!work) {
            pool.idle++;
            prof_event_wait(&pool.has_work, &prof_tracer.mutex, PROF_FOREVER);
            pool.idle--;
            continue;
        }
        dequeue(work);
        work->is_queued = false;
        work->presses = false;
        work->is_running = true;
        if (!work->run(work))
            continue;
        work->is_running = false;
        if (work->is_queued)
            enqueue(work);
    }
}

/* Workers end with the process. */
static int add_worker(void)
{
    pthread_t thread;
    int error = prof_spawn(&thread, "prof-drain", serve, NULL);
    if (!error) {
        pthread_detach(thread);
        pool.count++;
        pool.idle++;
    }
    return error;
}

int prof_pool_start(void)
{
    cpu_set_t cpus;
    pool.cpus = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    int error = prof_store_pool_start(2 + (unsigned)pool.cpus / CPUS_PER_WRITER);
    return error ? error : add_worker();
}

static void find_worker(void)
{
    int working = pool.count - pool.waiting;
    if (pool.idle)
        prof_event_wake_one(&pool.has_work);
    else if (working < (pool.pressing.first ? pool.cpus : 1) &&
             pool.count < pool.cpus + MOST_WAITING_WORKERS)
        add_worker();
}

void prof_pool_request(struct prof_work *work, bool presses)
{
    if (work->is_queued && (work->presses || !presses))
        return;
    if (work->is_queued && !work->is_running)
        dequeue(work);
    work->is_queued = true;
    work->presses = presses;
    if (work->is_running)
        return;
    enqueue(work);
    /* Only the first item in the queue wakes a worker, which then runs the whole queue. */
    if (presses || pool.other.first == work)
        find_worker();
}

void prof_pool_begin_wait(void)
{
    pool.waiting++;
    if (pool.pressing.first || pool.other.first)
        find_worker();
}

void prof_pool_end_wait(void)
{
    pool.waiting--;
}

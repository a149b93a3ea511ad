#include "analysis/profile/relay.h"

#include "analysis/profile/profile_regions.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    QUEUE_LENGTH = 32,
    /* A wake-up costs about as much as a stretch, so a sleeper is left until it has this many. */
    WORTH_WAKING = QUEUE_LENGTH / 2,
    /* Batches in a row before the relay is used. With fewer, the caller would mostly wait. */
    WARM_UP = 16
};

struct queue {
    struct prof_profile_part *part;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* at most one of the two threads waits */
    uint64_t filled;
    uint64_t summed;
    bool hurries; /* the caller waits for the queue to empty */
    bool ends;
    int error;
    struct prof_stretch stretches[QUEUE_LENGTH];
};

struct relay {
    struct prof_profile_part *part;
    prof_batch_visitor *visit;
    void *user;
    struct queue *queue;
    bool is_alone; /* a second thread cannot be had, or would not help */
    uint32_t plain_batches;
};

static void *sum_stretches(void *argument)
{
    struct queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->ends) {
        if (queue->summed == queue->filled) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        struct prof_stretch *stretch = &queue->stretches[queue->summed % QUEUE_LENGTH];
        int error = queue->error;
        pthread_mutex_unlock(&queue->lock);
        if (!error)
            error = prof_profile_add_stretch(queue->part, stretch);
        pthread_mutex_lock(&queue->lock);
        queue->error = error;
        if (queue->filled - ++queue->summed == (queue->hurries ? 0 : QUEUE_LENGTH - WORTH_WAKING))
            pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static struct queue *start_queue(struct prof_profile_part *part)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) < 2)
        return NULL;
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->part = part;
    queue->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    queue->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (pthread_create(&queue->thread, NULL, sum_stretches, queue) == 0)
        return queue;
    free(queue);
    return NULL;
}

static int empty_queue(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->hurries = true;
    if (queue->summed < queue->filled)
        pthread_cond_signal(&queue->changed);
    while (queue->summed < queue->filled)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->hurries = false;
    int error = queue->error;
    pthread_mutex_unlock(&queue->lock);
    return error;
}

static int end_queue(struct queue *queue)
{
    int error = empty_queue(queue);
    pthread_mutex_lock(&queue->lock);
    queue->ends = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    free(queue);
    return error;
}

/* Hands over the next stretch, and returns once the one after it is free. */
static int enqueue(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (++queue->filled - queue->summed == WORTH_WAKING)
        pthread_cond_signal(&queue->changed);
    while (queue->filled - queue->summed == QUEUE_LENGTH)
        pthread_cond_wait(&queue->changed, &queue->lock);
    int error = queue->error;
    pthread_mutex_unlock(&queue->lock);
    return error;
}

static int visit_batch(const prof_batch *batch, void *user)
{
    struct relay *relay = user;
    if (relay->plain_batches >= WARM_UP && !relay->queue && !relay->is_alone) {
        relay->queue = start_queue(relay->part);
        relay->is_alone = !relay->queue;
    }
    struct queue *queue = relay->queue;
    if (queue && relay->plain_batches >= WARM_UP) {
        /* Only this thread changes `filled`. */
        struct prof_stretch *next = &queue->stretches[queue->filled % QUEUE_LENGTH];
        if (prof_profile_take_plain_batch(relay->part, batch, next))
            return enqueue(queue);
        relay->plain_batches /= 2;
        int error = empty_queue(queue);
        if (error)
            return error;
    }
    const bool looks_plain = batch->bytes == batch->count * sizeof(prof_region);
    relay->plain_batches = looks_plain ? relay->plain_batches + 1 : relay->plain_batches / 2;
    return relay->visit(batch, relay->user);
}

int prof_relay_scan(struct prof_profile_part *part, prof_query query, prof_batch_visitor *visit,
                    void *user)
{
    struct relay relay = {.part = part, .visit = visit, .user = user};
    int error =
        prof_scan_part(part->scan.run->reader, part->scan.index, query, visit_batch, &relay);
    int queue_error = relay.queue ? end_queue(relay.queue) : 0;
    return error ? error : queue_error;
}

#include "session/sinks/store_pool.h"

#include "base/sync.h"

static struct {
    pthread_mutex_t mutex;
    struct prof_event has_work;
    struct prof_store_job *first;
    struct prof_store_job **end;
    _Atomic uint64_t progress;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER, .end = &pool.first};

static void serve(void *unused)
{
    (void)unused;
    for (;;) {
        prof_lock(&pool.mutex);
        while (!pool.first)
            prof_event_wait(&pool.has_work, &pool.mutex, PROF_FOREVER);
        struct prof_store_job *job = pool.first;
        pool.first = job->next;
        if (!pool.first)
            pool.end = &pool.first;
        prof_unlock(&pool.mutex);
        job->run(job->argument);
        pool.progress++;
    }
}

int prof_store_pool_start(unsigned threads)
{
    for (unsigned i = 0; i < threads; i++) {
        pthread_t thread;
        int error = prof_spawn(&thread, "prof-store", serve, NULL);
        if (error)
            return i ? 0 : error;
        pthread_detach(thread);
    }
    return 0;
}

void prof_store_pool_post(struct prof_store_job *job)
{
    prof_lock(&pool.mutex);
    job->next = NULL;
    *pool.end = job;
    pool.end = &job->next;
    prof_event_wake_one(&pool.has_work);
    prof_unlock(&pool.mutex);
}

uint64_t prof_store_pool_progress(void)
{
    return pool.progress;
}

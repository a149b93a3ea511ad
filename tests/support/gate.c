#include "gate.h"

#include "check.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#define NS_PER_MS 1000000L
#define NS_PER_SECOND UINT64_C(1000000000)

enum {
    PATIENCE_SECONDS = 60,
    LONGEST_PAUSE_MS = 10,
    MS_PER_SECOND = 1000
};

static void await_change(struct gate *gate)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    REQUIRE(pthread_cond_timedwait(&gate->changed, &gate->lock, &deadline) != ETIMEDOUT);
}

void gate_pass(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->arrivals++;
    pthread_cond_broadcast(&gate->changed);
    while (!gate->open)
        await_change(gate);
    pthread_mutex_unlock(&gate->lock);
}

static void set_open(struct gate *gate, bool open)
{
    pthread_mutex_lock(&gate->lock);
    gate->open = open;
    pthread_cond_broadcast(&gate->changed);
    pthread_mutex_unlock(&gate->lock);
}

void gate_open(struct gate *gate)
{
    set_open(gate, true);
}

void gate_close(struct gate *gate)
{
    set_open(gate, false);
}

void gate_await_arrivals(struct gate *gate, unsigned count)
{
    pthread_mutex_lock(&gate->lock);
    while (gate->arrivals < count)
        await_change(gate);
    pthread_mutex_unlock(&gate->lock);
}

uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void sleep_ms(unsigned milliseconds)
{
    struct timespec left = {.tv_sec = milliseconds / MS_PER_SECOND,
                            .tv_nsec = milliseconds % MS_PER_SECOND * NS_PER_MS};
    while (nanosleep(&left, &left) != 0)
        REQUIRE(errno == EINTR);
}

struct patience patience_begin(void)
{
    return (struct patience){monotonic_ns() + PATIENCE_SECONDS * NS_PER_SECOND};
}

bool patience_pause(const struct patience *patience)
{
    /* Waking up costs more than most conditions, so a long wait looks less often. */
    uint64_t waited_ns = monotonic_ns() + PATIENCE_SECONDS * NS_PER_SECOND - patience->deadline_ns;
    uint64_t pause_ms = 1 + waited_ns / NS_PER_MS / 32;
    sleep_ms(pause_ms < LONGEST_PAUSE_MS ? (unsigned)pause_ms : LONGEST_PAUSE_MS);
    return monotonic_ns() < patience->deadline_ns;
}

pthread_t thread_start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

void thread_join(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0);
}

void run_threads(unsigned count, void *(*function)(void *), void *argument)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    REQUIRE(threads);
    for (unsigned i = 0; i < count; i++)
        threads[i] = thread_start(function, argument);
    for (unsigned i = 0; i < count; i++)
        thread_join(threads[i]);
    free(threads);
}

/* Waiting for other threads. Every wait gives up after a minute, so a hang fails its test. */
#ifndef TESTS_SUPPORT_GATE_H
#define TESTS_SUPPORT_GATE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/** Holds the threads that pass it until it is opened. It starts closed: use GATE_INIT. */
struct gate {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool open;
    unsigned arrivals;
};

#define GATE_INIT                                                     \
    {                                                                 \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false, 0 \
    }

/** Counts an arrival, and waits until the gate is open. */
void gate_pass(struct gate *gate);
void gate_open(struct gate *gate);
void gate_close(struct gate *gate);

/** Waits until gate_pass() has been called `count` times in all. */
void gate_await_arrivals(struct gate *gate, unsigned count);

/** Polls until the condition holds. On the test's thread only; needs check.h. */
#define EVENTUALLY(condition)                                         \
    for (struct patience patience_ = patience_begin(); !(condition);) \
    ASSERT_EQ(patience_pause(&patience_) || (condition), true)

struct patience {
    uint64_t deadline_ns;
};

struct patience patience_begin(void);

/** Sleeps a moment; false once the minute is over. */
bool patience_pause(const struct patience *patience);

void sleep_ms(unsigned milliseconds);

/** CLOCK_MONOTONIC, read without prof. */
uint64_t monotonic_ns(void);

pthread_t thread_start(void *(*function)(void *), void *argument);
void thread_join(pthread_t thread);

/** Runs the function on `count` new threads at once, and joins them. */
void run_threads(unsigned count, void *(*function)(void *), void *argument);

#endif

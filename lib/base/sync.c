#include "base/sync.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sanitizers.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WATCHDOG_SLICE (20 * PROF_MILLISECOND)

static PROF_THREAD_LOCAL volatile sig_atomic_t locks_held;
static PROF_THREAD_LOCAL bool own_thread;
static PROF_THREAD_LOCAL bool is_isolated;
static PROF_THREAD_LOCAL volatile bool spawning;
static _Atomic unsigned own_thread_count;
static _Atomic unsigned spawns_pending;

void prof_lock(pthread_mutex_t *mutex)
{
    locks_held++;
    pthread_mutex_lock(mutex);
}

bool prof_try_lock(pthread_mutex_t *mutex)
{
    locks_held++;
    bool locked = pthread_mutex_trylock(mutex) == 0;
    locks_held -= !locked;
    return locked;
}

void prof_unlock(pthread_mutex_t *mutex)
{
    pthread_mutex_unlock(mutex);
    locks_held--;
}

bool prof_holds_lock(void)
{
    return locks_held > 0;
}

void prof_futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    struct timespec timeout = prof_timespec_of(timeout_ns);
    syscall(SYS_futex, word, FUTEX_WAIT, value, timeout_ns == PROF_FOREVER ? NULL : &timeout, NULL,
            0);
}

void prof_futex_wake(_Atomic uint32_t *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE, count, NULL, NULL, 0);
}

void prof_sleep(uint64_t ns)
{
    _Atomic uint32_t unchanging = 0;
    prof_futex_wait(&unchanging, 0, ns);
}

static void wake(struct prof_event *event, int count)
{
    /* Sequentially consistent with prof_event_sleep(): either it sees the new sequence, or this
     * sees the waiter. */
    atomic_fetch_add(&event->sequence, 1);
    if (atomic_load(&event->waiters))
        prof_futex_wake(&event->sequence, count);
}

void prof_event_wake_all(struct prof_event *event)
{
    wake(event, INT_MAX);
}

void prof_event_wake_one(struct prof_event *event)
{
    wake(event, 1);
}

uint32_t prof_event_ticket(struct prof_event *event)
{
    return atomic_load(&event->sequence);
}

void prof_event_sleep(struct prof_event *event, uint32_t ticket, uint64_t timeout_ns)
{
    atomic_fetch_add(&event->waiters, 1);
    prof_futex_wait(&event->sequence, ticket, timeout_ns);
    atomic_fetch_sub(&event->waiters, 1);
}

void prof_event_wait(struct prof_event *event, pthread_mutex_t *mutex, uint64_t timeout_ns)
{
    uint32_t ticket = prof_event_ticket(event);
    prof_unlock(mutex);
    prof_event_sleep(event, ticket, timeout_ns);
    prof_lock(mutex);
}

bool prof_watchdog_sleep(struct prof_watchdog *watchdog, uint64_t progress,
                         struct prof_event *event, uint32_t ticket)
{
    if (progress != watchdog->progress) {
        watchdog->progress = progress;
        watchdog->spent_ns = 0;
    }
    if (watchdog->spent_ns >= watchdog->timeout_ns)
        return false;
    uint64_t before = prof_local_now();
    prof_event_sleep(event, ticket, WATCHDOG_SLICE);
    uint64_t slept = prof_local_now() - before;
    watchdog->spent_ns += slept < WATCHDOG_SLICE ? slept : WATCHDOG_SLICE;
    return true;
}

bool prof_watchdog_wait(struct prof_watchdog *watchdog, uint64_t progress, struct prof_event *event,
                        pthread_mutex_t *mutex)
{
    if (progress == watchdog->progress && watchdog->spent_ns >= watchdog->timeout_ns)
        return false;
    uint32_t ticket = prof_event_ticket(event);
    prof_unlock(mutex);
    prof_watchdog_sleep(watchdog, progress, event, ticket);
    prof_lock(mutex);
    return true;
}

struct launch {
    const char *name;
    void (*run)(void *);
    void *argument;
    bool is_isolated;
};

static void *thread_main(void *argument)
{
    prof_sanitizer_enter();
    own_thread = true;
    atomic_fetch_add(&own_thread_count, 1);
    struct launch launch = *(struct launch *)argument;
    free(argument);
    is_isolated = launch.is_isolated;
    prctl(PR_SET_NAME, launch.name);
    atomic_fetch_sub(&spawns_pending, 1);
    launch.run(launch.argument);
    atomic_fetch_sub(&own_thread_count, 1);
    prof_sanitizer_leave();
    return NULL;
}

int prof_spawn(pthread_t *thread, const char *name, void (*run)(void *), void *argument)
{
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot start the %s thread", name);
    *launch = (struct launch){name, run, argument, is_isolated};

    /* Faults stay open, so that the host's crash handler sees a crash in a callback. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    atomic_fetch_add(&spawns_pending, 1);
    spawning = true;
    int error = pthread_create(thread, NULL, thread_main, launch);
    spawning = false;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error) {
        atomic_fetch_sub(&spawns_pending, 1);
        free(launch);
        return PROF_FAIL_SYSTEM(error, "cannot start the %s thread", name);
    }
    return 0;
}

bool prof_periodic_rest(struct prof_periodic *periodic, uint64_t ns)
{
    uint32_t ticket = prof_event_ticket(&periodic->stop_asked);
    if (!periodic->must_stop)
        prof_event_sleep(&periodic->stop_asked, ticket, ns);
    return !periodic->must_stop;
}

void prof_periodic_stop(struct prof_periodic *periodic)
{
    periodic->must_stop = true;
    prof_event_wake_all(&periodic->stop_asked);
    pthread_join(periodic->thread, NULL);
    periodic->must_stop = false;
}

bool prof_is_own_thread(void)
{
    return own_thread;
}

unsigned prof_own_thread_count(void)
{
    return atomic_load(&own_thread_count);
}

void prof_own_threads_forget(void)
{
    atomic_store(&own_thread_count, own_thread ? 1 : 0);
    atomic_store(&spawns_pending, 0);
}

bool prof_is_isolated(void)
{
    return is_isolated;
}

void prof_mark_isolated(void)
{
    is_isolated = true;
}

bool prof_is_spawning(void)
{
    return spawning;
}

unsigned prof_spawns_pending(void)
{
    return atomic_load(&spawns_pending);
}

/* Locks, waiting, and the library's own threads. Nothing here is a cancellation point. */
#ifndef PROF_BASE_SYNC_H
#define PROF_BASE_SYNC_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PROF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define PROF_MILLISECOND UINT64_C(1000000)
#define PROF_SECOND UINT64_C(1000000000)
#define PROF_FOREVER UINT64_MAX

/* These count, so that code reached from a signal handler or from the host's malloc can tell that
 * taking a lock might deadlock. */
void prof_lock(pthread_mutex_t *mutex);
bool prof_try_lock(pthread_mutex_t *mutex);
void prof_unlock(pthread_mutex_t *mutex);
bool prof_holds_lock(void);

/* Sleeps while the word has that value. It may return early. */
void prof_futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns);
void prof_futex_wake(_Atomic uint32_t *word, int count);

/* It may return early too. */
void prof_sleep(uint64_t ns);

/* A condition variable that is ready when zeroed, needs no destruction, survives fork, and works
 * between processes. */
struct prof_event {
    _Atomic uint32_t sequence;
    _Atomic uint32_t waiters;
};

void prof_event_wake_all(struct prof_event *event);
void prof_event_wake_one(struct prof_event *event);

/* Without a mutex: take a ticket, test the condition, then sleep on the ticket. */
uint32_t prof_event_ticket(struct prof_event *event);
void prof_event_sleep(struct prof_event *event, uint32_t ticket, uint64_t timeout_ns);

/* Releases `mutex` while it sleeps. May return early. */
void prof_event_wait(struct prof_event *event, pthread_mutex_t *mutex, uint64_t timeout_ns);

/* A deadline that moves whenever the other side makes progress. It is spent in short sleeps, so
 * time under a debugger or in a suspended job does not count. */
struct prof_watchdog {
    uint64_t timeout_ns;
    uint64_t spent_ns;
    uint64_t progress;
};

/* Both return false, without sleeping, once `progress` has stood still for the timeout. */
bool prof_watchdog_sleep(struct prof_watchdog *watchdog, uint64_t progress,
                         struct prof_event *event, uint32_t ticket);
bool prof_watchdog_wait(struct prof_watchdog *watchdog, uint64_t progress, struct prof_event *event,
                        pthread_mutex_t *mutex);

/* Starts a joinable thread that blocks asynchronous signals, and has the caller's descriptor table.
 * `name` must be a literal. */
int prof_spawn(pthread_t *thread, const char *name, void (*run)(void *), void *argument);

/* A thread that works now and then, until another stops it. Zero it, and spawn `thread`. */
struct prof_periodic {
    pthread_t thread;
    atomic_bool must_stop;
    struct prof_event stop_asked;
};

/* On that thread: sleeps for up to `ns`. False if it is time to stop. */
bool prof_periodic_rest(struct prof_periodic *periodic, uint64_t ns);

/* Waits for its end. It may then be spawned again. */
void prof_periodic_stop(struct prof_periodic *periodic);

/* Whether prof_spawn() made the calling thread, and how many such threads are running. */
bool prof_is_own_thread(void);
unsigned prof_own_thread_count(void);
void prof_own_threads_forget(void);

/* Whether the calling thread is isolated (see isolation.h). The threads that it spawns are too. */
bool prof_is_isolated(void);
void prof_mark_isolated(void);

/* For code that follows the host's threads: whether the calling thread is creating one of ours, and
 * how many of ours exist without their name yet. */
bool prof_is_spawning(void);
unsigned prof_spawns_pending(void);

#endif

/* The calls by which threads wait for and wake each other. Each passes on to the real one, with
 * its result, errno and cancellation. */
#include "sources/causal/api.h"
#include "sources/threads/interpose.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

static const struct prof_causal_api *causal_api(void)
{
    /* Relaxed: the table is constant, and every thread finds the same. */
    static _Atomic(const struct prof_causal_api *) found;
    const struct prof_causal_api *api = atomic_load_explicit(&found, memory_order_relaxed);
    if (!api) {
        api = prof_interposed_api("causal");
        atomic_store_explicit(&found, api, memory_order_relaxed);
    }
    return api;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists in parentheses */
#define WAKES(name, parameters, arguments)                \
    PROF_INTERPOSE(int, name, parameters)                 \
    {                                                     \
        const struct prof_causal_api *api = causal_api(); \
        if (api)                                          \
            api->waking();                                \
        return PROF_REAL(name) arguments;                 \
    }

/* `also_woken` is a result besides 0 with which the wait has been ended by another thread. */
#define WAITS(name, parameters, arguments, also_woken)        \
    PROF_INTERPOSE(int, name, parameters)                     \
    {                                                         \
        const struct prof_causal_api *api = causal_api();     \
        if (api)                                              \
            api->waiting();                                   \
        int result = PROF_REAL(name) arguments;               \
        if (api)                                              \
            api->waited(result == 0 || result == also_woken); \
        return result;                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef const struct timespec *deadline;

/* clang-format off */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
WAITS(pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex), EOWNERDEAD)
WAITS(pthread_mutex_timedlock, (pthread_mutex_t *mutex, deadline end), (mutex, end), EOWNERDEAD)
WAKES(pthread_mutex_unlock, (pthread_mutex_t *mutex), (mutex))

WAITS(pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (lock), 0)
WAITS(pthread_rwlock_wrlock, (pthread_rwlock_t *lock), (lock), 0)
WAITS(pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, deadline end), (lock, end), 0)
WAITS(pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, deadline end), (lock, end), 0)
WAKES(pthread_rwlock_unlock, (pthread_rwlock_t *lock), (lock))

WAITS(pthread_cond_wait, (pthread_cond_t *cond, pthread_mutex_t *mutex), (cond, mutex), EOWNERDEAD)
WAITS(pthread_cond_timedwait, (pthread_cond_t *cond, pthread_mutex_t *mutex, deadline end),
      (cond, mutex, end), EOWNERDEAD)
WAKES(pthread_cond_signal, (pthread_cond_t *cond), (cond))
WAKES(pthread_cond_broadcast, (pthread_cond_t *cond), (cond))

WAITS(pthread_barrier_wait, (pthread_barrier_t *barrier), (barrier), PTHREAD_BARRIER_SERIAL_THREAD)

WAITS(pthread_join, (pthread_t thread, void **value), (thread, value), 0)
WAITS(pthread_timedjoin_np, (pthread_t thread, void **value, deadline end), (thread, value, end), 0)

WAITS(sem_wait, (sem_t *semaphore), (semaphore), 0)
WAITS(sem_timedwait, (sem_t *semaphore, deadline end), (semaphore, end), 0)
WAKES(sem_post, (sem_t *semaphore), (semaphore))

/* The timed waits of C++ use these. */
#ifdef __GLIBC_PREREQ
#if __GLIBC_PREREQ(2, 30)
WAITS(pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t clock, deadline end),
      (mutex, clock, end), EOWNERDEAD)
WAITS(pthread_cond_clockwait,
      (pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock, deadline end),
      (cond, mutex, clock, end), EOWNERDEAD)
#endif
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
/* clang-format on */

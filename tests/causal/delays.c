/* Real threads and the wrapped pthread calls, under delays that the tests issue by hand.
 * A pause has only a lower bound. Where there must be none, the debt would last for an hour. */
#include "sources/causal/delays.h"

#include "base/sync.h"
#include "sources/threads/hooks.h"
#include "support/check.h"
#include "support/gate.h"

#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DELAY_NS (20 * PROF_MILLISECOND)
#define HOUR_NS (3600 * PROF_SECOND)

static const char target[] = "target";
static const struct prof_thread_hooks hooks = {.creating = prof_delays_creating_thread,
                                               .started = prof_delays_thread_started};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;

/* The threads take turns through these, which the accounting does not see. */
static _Atomic uint32_t helper_tid;
static _Atomic int stage;

static void set_up(void)
{
    ASSERT_OK(prof_delays_start());
    prof_threads_set_hooks(&hooks);
    prof_delays_begin_experiment(target, 50);
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&semaphore, 0, 0);
}

TestSuite(delays, .init = set_up, .timeout = 60);

static uint32_t own_tid(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

static void reach(int wanted)
{
    if (stage < wanted)
        stage = wanted;
}

static void await_stage(int wanted)
{
    while (stage < wanted)
        sleep_ms(1);
}

static uint64_t earn_at(uint32_t tid, uint64_t delay_ns, uint64_t time_ns)
{
    struct prof_causal_moment moment;
    REQUIRE(prof_delays_add_sample(tid, target, time_ns, 2 * delay_ns, &moment));
    return moment.delay_ns;
}

/* Gives what the thread has paid. */
static uint64_t earn(uint32_t tid, uint64_t delay_ns)
{
    return earn_at(tid, delay_ns, monotonic_ns());
}

/* Runs `before`, and then `after` once the test says so. Then it stays until it is dismissed. */
struct script {
    void (*before)(void);
    void (*after)(void);
};

enum {
    READY = 1,
    GO,
    DONE,
    DISMISSED
};

static void *follow_script(void *argument)
{
    const struct script *script = argument;
    prof_delays_waking();
    helper_tid = own_tid();
    if (script->before)
        script->before();
    stage = READY;
    await_stage(GO);
    if (script->after)
        script->after();
    reach(DONE);
    await_stage(DISMISSED);
    return NULL;
}

static pthread_t start_helper(struct script *script)
{
    stage = 0;
    pthread_t helper = thread_start(follow_script, script);
    await_stage(READY);
    return helper;
}

static void dismiss(pthread_t helper)
{
    prof_delays_begin_experiment(target, 50);
    reach(GO);
    await_stage(DONE);
    stage = DISMISSED;
    thread_join(helper);
}

static void lock(void)
{
    REQUIRE(pthread_mutex_lock(&mutex) == 0);
}

static void unlock(void)
{
    REQUIRE(pthread_mutex_unlock(&mutex) == 0);
}

static void lock_for_writing(void)
{
    REQUIRE(pthread_rwlock_wrlock(&rwlock) == 0);
}

static void unlock_rwlock(void)
{
    REQUIRE(pthread_rwlock_unlock(&rwlock) == 0);
}

static void signal_one(void)
{
    pthread_cond_signal(&cond);
}

static void signal_all(void)
{
    pthread_cond_broadcast(&cond);
}

static void post(void)
{
    sem_post(&semaphore);
}

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void create_thread(void)
{
    pthread_detach(thread_start(do_nothing, NULL));
}

static void enter_region(void)
{
    prof_delays_enter_region("other");
}

Test(delays, a_thread_pays_before_it_wakes_or_creates_another)
{
    struct script scripts[] = {{lock, unlock},      {lock_for_writing, unlock_rwlock},
                               {NULL, signal_one},  {NULL, signal_all},
                               {NULL, post},        {NULL, create_thread},
                               {NULL, enter_region}};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        pthread_t helper = start_helper(&scripts[i]);
        uint64_t issued_ns = earn(own_tid(), DELAY_NS);
        uint64_t start_ns = monotonic_ns();
        stage = GO;
        await_stage(DONE);
        ASSERT_LE(DELAY_NS * 99 / 100, monotonic_ns() - start_ns);
        ASSERT_LE(issued_ns - DELAY_NS / 100, earn(helper_tid, 0));
        dismiss(helper);
    }
}

Test(delays, a_thread_pays_before_it_ends)
{
    pthread_t helper = start_helper(&(struct script){0});
    stage = GO;
    await_stage(DONE);
    earn(own_tid(), DELAY_NS);
    uint64_t start_ns = monotonic_ns();
    stage = DISMISSED;
    thread_join(helper);
    ASSERT_LE(DELAY_NS * 99 / 100, monotonic_ns() - start_ns);
}

static void *report_paid(void *paid_ns)
{
    *(uint64_t *)paid_ns = earn(own_tid(), 0);
    return NULL;
}

Test(delays, a_new_thread_inherits_what_its_parent_has_paid)
{
    earn(own_tid(), HOUR_NS);
    uint64_t paid_ns = 0;
    thread_join(thread_start(report_paid, &paid_ns));
    ASSERT_EQ(paid_ns, HOUR_NS);
}

static void await_lock(void)
{
    lock();
    /* Unlocking would pay what is left, and hide a missing credit. */
    stage = DONE;
    await_stage(DISMISSED);
    unlock();
}

static void await_signal(void)
{
    lock();
    pthread_cond_wait(&cond, &mutex);
    stage = DONE;
    await_stage(DISMISSED);
    unlock();
}

static void await_post(void)
{
    sem_wait(&semaphore);
}

/* In futex(), by what the kernel says; between turns the helper is in clock_nanosleep(). */
static bool helper_is_blocked(void)
{
    char path[64];
    char call[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%u/syscall", helper_tid);
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    bool is_read = fgets(call, sizeof call, file) != NULL;
    fclose(file);
    return is_read && strtol(call, NULL, 10) == SYS_futex;
}

/* Twice in a row, since a lock of the accounting's own is a futex too. */
static void await_blocked_helper(void)
{
    for (int sightings = 0; sightings < 2; sleep_ms(2))
        sightings = helper_is_blocked() ? sightings + 1 : 0;
}

static void assert_credited(void (*wait)(void), void (*wake)(void))
{
    pthread_t helper = start_helper(&(struct script){NULL, wait});
    stage = GO;
    await_blocked_helper();
    uint64_t issued_ns = earn(own_tid(), DELAY_NS);
    sleep_ms(DELAY_NS / PROF_MILLISECOND + 1);
    wake();
    await_stage(DONE);
    ASSERT_EQ(earn(helper_tid, 0), issued_ns);
    stage = DISMISSED;
    thread_join(helper);
}

Test(delays, time_blocked_on_a_mutex_is_credited)
{
    lock();
    assert_credited(await_lock, unlock);
}

Test(delays, time_blocked_on_a_condition_variable_is_credited)
{
    assert_credited(await_signal, signal_one);
}

Test(delays, time_blocked_on_a_barrier_is_credited)
{
    assert_credited(meet, meet);
}

Test(delays, time_blocked_on_a_semaphore_is_credited)
{
    assert_credited(await_post, post);
}

static void *earn_and_end(void *unused)
{
    await_blocked_helper();
    earn(own_tid(), DELAY_NS);
    sleep_ms(DELAY_NS / PROF_MILLISECOND + 1);
    return unused;
}

Test(delays, time_blocked_in_a_join_is_credited)
{
    helper_tid = own_tid();
    thread_join(thread_start(earn_and_end, NULL));
    ASSERT_EQ(earn(own_tid(), 0), DELAY_NS);
}

Test(delays, a_scope_is_credited_once_and_a_timeout_is_not)
{
    pthread_t helper = start_helper(&(struct script){0});
    prof_delays_waiting();
    earn(helper_tid, DELAY_NS);
    sleep_ms(DELAY_NS / PROF_MILLISECOND + 1);
    prof_delays_waited(false);
    ASSERT_EQ(earn(own_tid(), 0), 0);

    prof_delays_begin_experiment(target, 50);
    uint64_t start_ns = monotonic_ns();
    prof_delays_scope_begin();
    prof_delays_scope_begin();
    earn(helper_tid, HOUR_NS);
    lock();
    unlock();
    prof_delays_scope_end();
    sleep_ms(5);
    prof_delays_scope_end();
    uint64_t longest_ns = monotonic_ns() - start_ns;
    prof_delays_scope_end();
    uint64_t credit_ns = earn(own_tid(), 0) - DELAY_NS;
    ASSERT_LE(5 * PROF_MILLISECOND, credit_ns);
    ASSERT_LE(credit_ns, longest_ns);
    dismiss(helper);
}

Test(delays, a_late_sample_is_credited_to_those_that_were_blocked_at_its_time)
{
    pthread_t helper = start_helper(&(struct script){0});
    prof_delays_waiting();
    uint64_t blocked_ns = monotonic_ns();
    sleep_ms(1);
    prof_delays_waited(true);
    earn_at(helper_tid, HOUR_NS, blocked_ns);
    earn_at(helper_tid, HOUR_NS, monotonic_ns());
    ASSERT_EQ(earn(own_tid(), 0), HOUR_NS);
    dismiss(helper);
}

static void deliver_a_sample(void)
{
    prof_delays_collect_samples_with(NULL);
    earn(helper_tid, DELAY_NS);
}

Test(delays, samples_are_collected_before_a_thread_wakes_another)
{
    pthread_t helper = start_helper(&(struct script){0});
    prof_delays_collect_samples_with(deliver_a_sample);
    prof_delays_begin_experiment(target, 50);
    uint64_t start_ns = monotonic_ns();
    post();
    ASSERT_LE(DELAY_NS * 99 / 100, monotonic_ns() - start_ns);
    dismiss(helper);
}

Test(delays, a_region_earns_while_it_works_but_not_while_it_waits)
{
    uint64_t start_ns = monotonic_ns();
    prof_delays_enter_region(target);
    prof_delays_enter_region(target);
    sleep_ms(10);
    prof_delays_leave_region(0);
    prof_delays_scope_begin();
    uint64_t earned_ns = earn(own_tid(), 0);
    ASSERT_LE(5 * PROF_MILLISECOND, earned_ns);
    ASSERT_LE(earned_ns, (monotonic_ns() - start_ns) / 2);
    sleep_ms(10);
    ASSERT_EQ(earn(own_tid(), 0), earned_ns);

    prof_delays_scope_end();
    sleep_ms(10);
    ASSERT_EQ(prof_delays_leave_region(0), target);
    ASSERT_LE(earned_ns + 5 * PROF_MILLISECOND, earn(own_tid(), 0));
    ASSERT_EQ(prof_delays_leave_region(0), NULL);
}

Test(delays, an_outer_region_may_end_first)
{
    const char *const inner = "inner";
    prof_delays_enter_region(target);
    prof_delays_enter_region(inner);
    ASSERT_EQ(prof_delays_leave_region(2), NULL);
    ASSERT_EQ(prof_delays_leave_region(1), target);
    ASSERT_EQ(prof_delays_leave_region(0), inner);
}

Test(delays, stopping_ends_a_pause)
{
    pthread_t helper = start_helper(&(struct script){NULL, post});
    earn(own_tid(), HOUR_NS);
    stage = GO;
    await_blocked_helper();
    prof_delays_stop();
    await_stage(DONE);
    ASSERT_EQ(sem_trywait(&semaphore), 0);
    dismiss(helper);
}

Test(delays, results_and_errno_pass_through_a_pause)
{
    pthread_t helper = start_helper(&(struct script){0});
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    const struct timespec past = {0};
    earn(helper_tid, DELAY_NS);
    errno = EXDEV;
    ASSERT_EQ(pthread_mutex_lock(&checked), 0);
    ASSERT_EQ(pthread_cond_timedwait(&cond, &checked, &past), ETIMEDOUT);
    ASSERT_EQ(pthread_mutex_unlock(&checked), 0);
    ASSERT_EQ(errno, EXDEV);
    earn(helper_tid, DELAY_NS);
    ASSERT_EQ(sem_timedwait(&semaphore, &past), -1);
    ASSERT_EQ(errno, ETIMEDOUT);
    dismiss(helper);
}

static void release_mutex(void *unused)
{
    (void)unused;
    unlock();
}

static void *get_cancelled(void *got_past_the_pause)
{
    helper_tid = own_tid();
    stage = READY;
    await_stage(GO);
    pthread_cancel(pthread_self());
    lock();
    *(bool *)got_past_the_pause = true;
    pthread_cleanup_push(release_mutex, NULL);
    pthread_cond_wait(&cond, &mutex);
    pthread_cleanup_pop(1);
    return NULL;
}

Test(delays, a_pause_is_no_cancellation_point_and_a_wait_still_is)
{
    bool got_past_the_pause = false;
    pthread_t helper = thread_start(get_cancelled, &got_past_the_pause);
    await_stage(READY);
    earn(own_tid(), DELAY_NS);
    stage = GO;
    void *result = NULL;
    ASSERT_EQ(pthread_join(helper, &result), 0);
    ASSERT_EQ(result, PTHREAD_CANCELED);
    ASSERT_EQ(got_past_the_pause, true);
    ASSERT_EQ(pthread_mutex_trylock(&mutex), 0);
    unlock();
}

Test(delays, the_places_of_ended_threads_are_used_again)
{
    for (int i = 0; i < 4200; i++)
        thread_join(thread_start(do_nothing, NULL));
    ASSERT_EQ(prof_delays_missed_a_thread(), false);
}

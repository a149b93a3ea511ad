/* Sampling leaves the host alone. */
#include "methods.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

int count_through_exception(int value);

static void *churn(void *unused)
{
    int rounds = 0;
    for (uint64_t end_us = thread_cpu_us() + 200000; thread_cpu_us() < end_us;) {
        for (size_t size = 1; size < 200000; size *= 2) {
            void *volatile memory = malloc(size);
            free(memory);
        }
        void *library = dlopen(FIRST_LIBRARY, RTLD_NOW);
        REQUIRE(library && dlclose(library) == 0);
        for (int i = 0; i < 30; i++, rounds++)
            REQUIRE(count_through_exception(rounds) == rounds + 1);
    }
    return unused;
}

TEST_BOTH_METHODS(host, survives_loops_of_malloc_dlopen_and_exceptions)
{
    need_elfutils();
    struct listener *listener = sample_by(method);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(pthread_create(&threads[i], NULL, churn, NULL));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(pthread_join(threads[i], NULL));
    sampling_stop(listener);
    size_t throwing = 0;
    FOR_EACH_SAMPLE (sample, listener)
        throwing += strstr(stack_text(sample), "<workload::throw_and_catch(int)<") != NULL;
    ASSERT_LE(1, throwing);
}

static volatile sig_atomic_t host_ticks;

static void count_tick(int number)
{
    (void)number;
    host_ticks++;
}

TEST_BOTH_METHODS(host, keeps_its_own_sigprof)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = count_tick, .sa_flags = SA_RESTART}, NULL);
    struct listener *listener = sample_by(method);
    BURN(50000);
    ASSERT_EQ(host_ticks, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    while (host_ticks < 10)
        BURN(10000);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    sampling_stop(listener);
    ASSERT_LE(3, count_samples(listener));
}

TEST_BOTH_METHODS(host, sees_no_added_eintr)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct listener *listener = sample_by(method);
    int interruptions = 0;
    for (int round = 0; round < 200; round++) {
        BURN(300);
        interruptions += poll(NULL, 0, 1) < 0 && errno == EINTR;
        BURN(300);
        interruptions += nanosleep(&(struct timespec){0, 50000}, NULL) < 0 && errno == EINTR;
        BURN(300);
        uint64_t expirations;
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 50000}}, NULL);
        interruptions += read(timer, &expirations, sizeof expirations) < 0 && errno == EINTR;
    }
    sampling_stop(listener);
    ASSERT_EQ(interruptions, 0);
    ASSERT_LE(1, count_samples(listener));
}

static void *burn_as(void *name)
{
    prctl(PR_SET_NAME, name);
    if (strcmp(name, "excluded") == 0)
        REQUIRE(prof_sampling_exclude_thread() == 0);
    uint64_t since_ns = prof_now();
    BURN(150000);
    return (void *)(uintptr_t)since_ns;
}

static uint64_t run_thread(const char *name)
{
    pthread_t thread;
    void *since_ns;
    ASSERT_OK(pthread_create(&thread, NULL, burn_as, (void *)name));
    ASSERT_OK(pthread_join(thread, &since_ns));
    return (uintptr_t)since_ns;
}

TEST_BOTH_METHODS(host, chooses_the_threads_that_are_sampled)
{
    struct listener *listener = sample_by(method);
    run_thread("sampled");
    uint64_t excluded_ns = run_thread("excluded");
    ASSERT_OK(prof_sampling_exclude_children_begin());
    run_thread("in scope");
    ASSERT_OK(prof_sampling_exclude_children_end());
    ASSERT_FAILS(prof_sampling_exclude_children_end(), -EINVAL);
    run_thread("after scope");
    sampling_stop(listener);

    ASSERT_LE(1, samples_of_thread(listener, "sampled"));
    ASSERT_LE(1, samples_of_thread(listener, "after scope"));
    ASSERT_EQ(samples_of_thread(listener, "in scope"), 0);
    uint32_t excluded = thread_named(listener, "excluded")->id;
    FOR_EACH_SAMPLE (sample, listener)
        cr_assert(sample->header.thread != excluded || sample->time_ns < excluded_ns);
}

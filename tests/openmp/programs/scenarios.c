/* Usage: scenarios SCENARIO [STORE]
 * With a store, it has a session of its own. check.sh finds lines by their "at:" comments. */
#include <prof/prof.h>

#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 3
};

static atomic_int count;

static void leaf(const char *name)
{
    prof_begin(name);
    count++;
    prof_end();
}

static void pause_ms(long ms)
{
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void constructs(void)
{
    prof_begin("outside");
#pragma omp parallel num_threads(THREADS) /* at: parallel */
    {
#pragma omp for schedule(dynamic) /* at: for */
        for (int i = 0; i < 10; i++)
            leaf("in for");
#pragma omp single
        leaf("in single");
        prof_begin("around single");
#pragma omp single nowait
        count++;
        prof_end();
#pragma omp barrier  /* at: barrier */
#pragma omp critical /* at: critical */
        leaf("in critical");
#pragma omp sections
        {
#pragma omp section
            leaf("in section");
#pragma omp section
            leaf("in section");
        }
        leaf("in parallel");
    }
    prof_end();
}

/* The workers wait 50 ms at the end, and then have nothing to do for far longer. */
static void imbalance(void)
{
    for (int round = 0; round < 2; round++) {
        prof_begin("round");
#pragma omp parallel num_threads(THREADS)
        {
#pragma omp barrier
            if (omp_get_thread_num() == 0)
                pause_ms(50);
        }
        prof_end();
        pause_ms(200);
    }
}

static int fibonacci(int n) /* NOLINT(misc-no-recursion) */
{
    leaf("in task");
    if (n < 2)
        return n;
    int first = 0;
    int second = 0;
#pragma omp task shared(first) /* at: task */
    first = fibonacci(n - 1);
#pragma omp task shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void tasks(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    {
#pragma omp task
        fibonacci(12);
    }
}

/* Enough to fill the runtime's queue, so that some pieces run at once and others are stolen. */
static void untied(void)
{
    prof_begin("outside");
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp single
        for (int i = 0; i < 1000; i++) {
#pragma omp task untied
            {
                leaf("in task");
#pragma omp task
                leaf("in task");
#pragma omp taskyield
                leaf("in task");
#pragma omp taskwait
                leaf("in task");
            }
        }
        leaf("in parallel");
    }
    prof_end();
}

/* The primary thread holds on until the workers, who are in the last barrier, have run them all. */
static void late_tasks(void)
{
#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < 20; i++) {
#pragma omp task
            leaf("in task");
        }
        while (count < 20)
            pause_ms(1);
    }
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
            leaf("innermost");
            leaf("in parallel");
        }
    }
#pragma omp teams num_teams(2)
    leaf("in teams");
}

static void cancelled(void)
{
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1000; i++) {
#pragma omp cancel for if (i == 5)
#pragma omp cancellation point for
        }
#pragma omp single
#pragma omp taskgroup
        for (int i = 0; i < 100; i++) {
#pragma omp task
            {
#pragma omp cancel taskgroup
            }
        }
        leaf("in parallel");
    }
}

static void locks(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        while (!count)
            pause_ms(1);
        pause_ms(100);
        omp_unset_lock(&lock);
    } else {
        if (!omp_test_lock(&lock))
            leaf("in parallel");
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

/* The adapter opens files at a construct's first use. */
static void keeps_errno(void)
{
#pragma omp parallel num_threads(1)
    {
        errno = EDOM;
#pragma omp critical
        if (errno == EDOM)
            leaf("kept");
    }
}

static void *run_team(void *unused)
{
#pragma omp parallel num_threads(2)
    leaf("in parallel");
    return unused;
}

/* The wide guard catches a frame that would reach past an ordinary one. */
static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)128 * 1024);
    pthread_attr_setguardsize(&attributes, (size_t)1024 * 1024);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run_team, NULL) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

static void descriptors(void)
{
    int before = lowest_free_descriptor();
    run_team(NULL);
    if (lowest_free_descriptor() == before)
        leaf("none taken");
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {{"constructs", constructs},
                 {"imbalance", imbalance},
                 {"tasks", tasks},
                 {"untied", untied},
                 {"late_tasks", late_tasks},
                 {"nested", nested},
                 {"cancelled", cancelled},
                 {"locks", locks},
                 {"errno", keeps_errno},
                 {"small_stack", small_stack},
                 {"descriptors", descriptors}};

int main(int argc, char **argv)
{
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = argc > 2 ? argv[2] : NULL};
    if (argc < 2 ||
        (opts.store && (prof_session_create(&opts, &session) || prof_session_start(session))))
        return 1;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return prof_session_destroy(session) != 0;
}

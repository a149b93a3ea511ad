/* A program that annotates, and leaves the rest to prof run. Usage: client CASE [WORD] */
#include <prof/prof.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Several times what a ring holds. */
    MANY = 300000,
    FEW = 1000,
    THREADS = 8
};

static char **words;

static void record(const char *name, int count)
{
    for (int i = 0; i < count; i++) {
        prof_begin(name);
        prof_end();
    }
}

static int await(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status != 0;
}

static void *record_many(void *unused)
{
    for (int i = 0; i < MANY; i++) {
        PROF_BEGIN("work");
        PROF_END();
    }
    return unused;
}

static void *record_and_stay(void *barrier)
{
    record_many(NULL);
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

static int die(void)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread;
    if (pthread_create(&thread, NULL, record_and_stay, &barrier) != 0)
        return 1;
    PROF_BEGIN("open");
    prof_range_begin("open range", NULL);
    record_many(NULL);
    pthread_barrier_wait(&barrier);
    record("last", 1);
    return raise((int)strtol(words[2], NULL, 10));
}

static void *record_few(void *unused)
{
    prof_thread_name("brief");
    record("work", FEW);
    return unused;
}

static int use_brief_threads(void)
{
    for (int round = 0; round < 50; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, record_few, NULL) != 0)
                return 1;
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}

static int use_many_names(void)
{
    for (int i = 0; i < 50000; i++) {
        char name[64];
        snprintf(name, sizeof name, "a name that fills the log quickly, %d", i);
        record(name, 1);
    }
    return 0;
}

static int multiply(void)
{
    record("parent", FEW);
    pid_t child = fork();
    if (child == 0) {
        record("child", FEW);
        execl(words[0], words[0], "once", NULL);
        _exit(1);
    }
    int failures = await(child);
    /* No fork handler runs for this one, and it must leave its parent's ring alone. */
    child = _Fork();
    if (child == 0) {
        record_many(NULL);
        _exit(0);
    }
    failures += await(child);
    record("parent", FEW);
    return failures;
}

static int record_once(void)
{
    record("once", 1);
    return 0;
}

static int annotate_after_vfork(void)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child == 0) {
        record("child", 1);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    record_many(NULL);
    return await(child);
}

static int change_user(void)
{
    record("before", 1);
    return setuid(65534) != 0 || use_brief_threads();
}

static void *wait_for_all(void *barrier)
{
    pthread_barrier_wait(barrier);
    record("work", 1);
    pthread_barrier_wait(barrier);
    return NULL;
}

static int use_threads_at_once(void)
{
    static pthread_t threads[200];
    static pthread_barrier_t barrier;
    const unsigned count = sizeof threads / sizeof *threads;
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, wait_for_all, &barrier) != 0)
            return 1;
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

/* Goes on at the end of its input. */
static int record_around_pause(void)
{
    record("before", FEW);
    printf("ready %d\n", getpid());
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    record("after", words[2] && strcmp(words[2], "briefly") == 0 ? 1 : MANY);
    puts("done");
    return 0;
}

/* A session with these settings, on the store of prof run. With a further word it pauses inside. */
static int have_own_ways(void)
{
    record("before", FEW);
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = words[2], .settings = words[3]};
    if (prof_session_create(&opts, &session) || prof_session_start(session))
        return 1;
    record("inside", FEW);
    if (!words[4])
        return prof_session_destroy(session) != 0 || record_once();
    return record_around_pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"die", die},           {"threads", use_brief_threads}, {"names", use_many_names},
        {"multiply", multiply}, {"once", record_once},          {"vfork", annotate_after_vfork},
        {"user", change_user},  {"crowd", use_threads_at_once}, {"pause", record_around_pause},
        {"own", have_own_ways}};
    words = argv;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 2;
}

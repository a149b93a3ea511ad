/* A program for prof run. With LINKS_PROF, it has a session of its own on the store it is given. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef LINKS_PROF
#include <prof/prof.h>
#endif

/* Its time must be its own, and not that of ThreadSanitizer's checks. */
__attribute__((noinline, no_sanitize_thread)) static void *hot_function(void *unused)
{
    for (struct timespec used = {0}; used.tv_nsec < 100000000 && !used.tv_sec;
         clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used))
        for (volatile int spin = 0; spin < 100000; spin++)
            continue;
    return unused;
}

static void work_on_a_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, hot_function, NULL) || pthread_join(thread, NULL))
        abort();
}

int main(int argc, char **argv)
{
#ifdef LINKS_PROF
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[argc - 1]};
    if (argc > 1 && (prof_session_create(&opts, &session) || prof_session_start(session)))
        return 1;
    PROF_BEGIN("work");
    work_on_a_thread();
    PROF_END();
    return prof_session_destroy(session) != 0;
#else
    (void)argc, (void)argv;
    /* As a daemon or a worker process does: no exec, no descriptors, and no exit handlers. */
    pid_t child = fork();
    for (int descriptor = 3; child == 0 && descriptor < 1024; descriptor++)
        close(descriptor);
    work_on_a_thread();
    if (child == 0)
        _exit(0);
    int status;
    return waitpid(child, &status, 0) != child || status != 0;
#endif
}

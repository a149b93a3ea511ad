/* Records regions whose correlation ids count from 1. With "pause", it prints "halfway" after
 * half of them and waits for SIGUSR1. Usage: counting STORE COUNT [pause] */
#include <prof/prof.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void record(uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= last; number++) {
        prof_correlation_push(number);
        PROF_BEGIN("counted");
        PROF_END();
        prof_correlation_pop();
    }
}

static int pause_halfway(prof_session *session)
{
    sigset_t resume;
    int received = 0;
    sigemptyset(&resume);
    sigaddset(&resume, SIGUSR1);
    return pthread_sigmask(SIG_BLOCK, &resume, NULL) || prof_session_flush(session) ||
           puts("halfway") < 0 || fflush(stdout) || sigwait(&resume, &received);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    uint64_t count = strtoull(argv[2], NULL, 10);
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[1]};
    if (prof_session_create(&opts, &session) || prof_session_start(session))
        return 1;
    record(1, count / 2);
    if (argc > 3 && pause_halfway(session))
        return 1;
    record(count / 2 + 1, count);
    return prof_session_destroy(session) ? 1 : 0;
}

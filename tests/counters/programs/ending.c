/* Usage: ending STORE exit|pthread_exit
 * Ends while the sampler runs. */
#include <prof/prof.h>
#include <pthread.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    prof_session_opts opts = {.size = sizeof opts,
                              .store = argv[1],
                              .settings = "counters = process.rss; counter-interval = 1 ms"};
    prof_session *session;
    if (prof_session_create(&opts, &session) || prof_session_start(session))
        return 1;
    if (strcmp(argv[2], "pthread_exit") == 0)
        pthread_exit(NULL);
    return 0;
}

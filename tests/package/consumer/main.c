/* Usage: consumer STORE */
#include "work.h"

#include <prof/prof.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[1]};
    if (prof_session_create(&opts, &session) || prof_session_start(session)) {
        fprintf(stderr, "consumer: %s\n", prof_last_error());
        return 1;
    }

    PROF_BEGIN("main");
    for (int i = 0; i < 1000; i++)
        work(i % 4 ? "often" : "seldom");
    PROF_END();

    return prof_session_destroy(session) ? 1 : 0;
}

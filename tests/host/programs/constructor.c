/* A library that has a whole session, which needs libdw, while it is being loaded. */
#include <prof/prof.h>

int constructor_result = 1;

__attribute__((constructor)) static void record(void)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts,
                              .settings = "cpu-sample = 1000; causal = functions"};
    if (!prof_session_create(&opts, &session) && !prof_session_start(session))
        constructor_result = prof_session_destroy(session);
}

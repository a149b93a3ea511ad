#include "workload.h"

#include "support/check.h"

#include <prof/prof.h>

static prof_session *session;

void tool_start(const char *store)
{
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = "gpu"};
    bench_check_prof(prof_session_create(&opts, &session), "creating a session");
    bench_check_prof(prof_session_start(session), "starting the session");
}

/* main.c counts what the store holds. */
void tool_finish(uint64_t dispatches)
{
    (void)dispatches;
    bench_check_prof(prof_session_destroy(session), "stopping the session");
}

/* Usage: loader STORE STEP...
 * "start" and "stop" are a session's, with GPU tracing. Other steps are those of workload.c, which
 * is loaded, and HSA with it, for the first of them. Launches have the tags 1, 2 and so on. */
#include "workload.h"

#include <prof/prof.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static prof_session *session;

static bool start(const char *store)
{
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = "gpu"};
    return prof_session_create(&opts, &session) == 0 && prof_session_start(session) == 0;
}

static bool work(const char *step)
{
    static uint64_t launches;
    void *library = dlopen(WORKLOAD_LIBRARY, RTLD_NOW);
    if (!library)
        return false;
    workload_step_function *run = (workload_step_function *)dlsym(library, "workload_step");
    if (strcmp(step, "launch") != 0)
        return run(step, 0);

    prof_correlation_push(++launches);
    PROF_BEGIN("launch");
    bool succeeded = run(step, launches);
    PROF_END();
    prof_correlation_pop();
    return succeeded;
}

static bool take_step(const char *step, const char *store)
{
    if (strcmp(step, "start") == 0)
        return start(store);
    if (strcmp(step, "stop") == 0)
        return prof_session_destroy(session) == 0;
    return work(step);
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        if (!take_step(argv[i], argv[1])) {
            fprintf(stderr, "%s failed: %s\n", argv[i], prof_last_error());
            return 1;
        }
    }
    return 0;
}

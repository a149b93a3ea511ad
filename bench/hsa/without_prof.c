/* No tool, or the bare intercept if the runtime has loaded it. */
#include "workload.h"

#include "support/check.h"
#include "support/clock.h"

#include <prof/common.h>

#include <dlfcn.h>
#include <stdlib.h>

/* support/check.c refers to it. */
const char *prof_last_error(void)
{
    return "prof is not linked";
}

void tool_start(const char *store)
{
    (void)store;
}

void tool_finish(uint64_t dispatches)
{
    const char *path = getenv("BARE_INTERCEPT");
    if (!path)
        return;
    void *tool = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (!tool)
        bench_fail("the runtime did not load %s", path);
    uint64_t (*timed)(void) = (uint64_t(*)(void))dlsym(tool, "bare_intercept_timed");

    const uint64_t deadline_ns = bench_wall_ns() + UINT64_C(10000000000);
    const struct timespec pause = {.tv_nsec = 100000};
    while (timed() < dispatches && bench_wall_ns() < deadline_ns)
        nanosleep(&pause, NULL);
    bench_check_count("dispatches timed by the bare intercept", timed(), dispatches);
    dlclose(tool);
}

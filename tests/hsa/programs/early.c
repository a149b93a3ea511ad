/* A library that starts the runtime in its constructor, as OpenMP's offloading does, and so before
 * any constructor of a preloaded library. It does not link prof. */
#include "workload.h"

#include <stdlib.h>

__attribute__((constructor)) static void start_early(void)
{
    if (getenv("STARTS_EARLY") && !workload_step("open", 0))
        abort();
}

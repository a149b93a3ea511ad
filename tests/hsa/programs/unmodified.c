/* Usage: unmodified STEP...
 * A program for prof run, which links the runtime but not prof. "self" prints how many threads and
 * descriptors it has. Other steps are those of workload.c. */
#include "workload.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static size_t count_matches(const char *pattern)
{
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "self") == 0)
            printf("%zu %zu\n", count_matches("/proc/self/task/*"),
                   count_matches("/proc/self/fd/*"));
        else if (!workload_step(argv[i], (uint64_t)i))
            return 1;
    }
    return 0;
}

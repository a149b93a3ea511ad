#include "peers/isolation.h"

#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

/* Any id but root's. Outside, the process keeps the one it had. */
#define INNER_ID 1000

static bool write_text(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = write(file, text, strlen(text)) >= 0;
    close(file);
    return written;
}

static bool map_id(const char *map, unsigned outer_id)
{
    char line[64];
    snprintf(line, sizeof line, "%d %u 1", INNER_ID, outer_id);
    return write_text(map, line);
}

static bool enter_namespaces(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) == 0 &&
           write_text("/proc/self/setgroups", "deny") && map_id("/proc/self/uid_map", user) &&
           map_id("/proc/self/gid_map", group);
}

/* The scratch directory may lie under one that gets covered, so it is held as ".". */
static bool mount_private_directories(void)
{
    return chdir(bench_scratch()) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("tmpfs", "/run", "tmpfs", 0, NULL) == 0 &&
           mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL) == 0 &&
           mkdir(BENCH_ISOLATED_HOME, 0700) == 0 && mkdir(BENCH_ISOLATED_SCRATCH, 0700) == 0 &&
           mount(".", BENCH_ISOLATED_SCRATCH, NULL, MS_BIND, NULL) == 0;
}

int bench_isolate(void)
{
    return enter_namespaces() && mount_private_directories() ? 0 : errno;
}

/* All calls here are raw: a sanitizer or a preloaded library that wraps them would take them to be
 * about the host's descriptors of the same numbers. */
#include "base/descriptor_table.h"

#include "base/sanitizers.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack these. The number is the same on every architecture but Alpha. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE 2U
#endif

enum {
    /* A sanitized build of prof keeps the standard streams, or its reports would go nowhere. */
    FIRST_TO_CLOSE = PROF_IS_SANITIZED ? STDERR_FILENO + 1 : 0,
    /* The default of the sysctl fs.nr_open. */
    MOST_DESCRIPTORS = 1 << 20,
    MOST_PLACEHOLDERS = 8192
};

static long soft_limit(void)
{
    struct rlimit limit;
    bool is_known = getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < MOST_DESCRIPTORS;
    return is_known ? (long)limit.rlim_cur : MOST_DESCRIPTORS;
}

static long table_size(void)
{
    static const char label[] = "\nFDSize:";
    char text[1024] = "";
    long descriptor = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/status", O_RDONLY);
    if (descriptor >= 0)
        syscall(SYS_read, descriptor, text, sizeof text - 1);
    const char *field = strstr(text, label);
    return field ? strtol(field + strlen(label), NULL, 10) : soft_limit();
}

/* close_range() is from Linux 5.9 on. Container policies often allow it where they refuse
 * unshare(). */
static bool leave_table(void)
{
    if (syscall(SYS_close_range, FIRST_TO_CLOSE, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        return true;
    if (syscall(SYS_unshare, CLONE_FILES) != 0)
        return false;
    for (long descriptor = table_size(); descriptor-- > FIRST_TO_CLOSE;)
        syscall(SYS_close, descriptor);
    return true;
}

/* What libc or a crash handler prints to a standard stream must not land in a store. And
 * ThreadSanitizer knows of one table only: when we close a number, it forgets the ordering that the
 * host's pipe of that number gave. So there ours are numbers that the host is unlikely to reach. */
static void occupy_low_numbers(void)
{
    long count = prof_has_thread_sanitizer() ? soft_limit() / 2 : STDERR_FILENO + 1;
    count = count < MOST_PLACEHOLDERS ? count : MOST_PLACEHOLDERS;
    long placeholder = syscall(SYS_openat, AT_FDCWD, "/", O_PATH);
    for (long last = placeholder; last >= 0 && last + 1 < count;)
        last = syscall(SYS_dup, placeholder);
}

void prof_descriptor_table_replace(void)
{
    if (leave_table())
        occupy_low_numbers();
}

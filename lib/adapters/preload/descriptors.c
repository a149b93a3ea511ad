/* A program that does not know of the store takes descriptors by number, as shells do, or closes
 * all that it did not open. The store's must be out of the way of both. */
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LOW_DESCRIPTORS = 256,
    MOST_SHELTERED = 16
};

/* Written while the process has no other thread of the host. In rising order. */
static unsigned sheltered[MOST_SHELTERED];
static size_t sheltered_count;
static pid_t sheltering_pid;

static bool is_open(int descriptor)
{
    return fcntl(descriptor, F_GETFD) != -1;
}

/* Fills the free low descriptors. Returns how many it holds. */
static int occupy(int held[LOW_DESCRIPTORS])
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < 2 * LOW_DESCRIPTORS)
        return 0;
    int count = 0;
    int next = open("/", O_PATH | O_CLOEXEC);
    for (; next >= 0 && next < LOW_DESCRIPTORS; next = fcntl(held[0], F_DUPFD_CLOEXEC, 0))
        held[count++] = next;
    if (next >= 0)
        close(next);
    return count;
}

void prof_preload_shelter(void (*open_files)(void))
{
    /* After a fork: these are the parent's. */
    size_t inherited = sheltered_count;
    sheltered_count = 0;
    for (size_t i = 0; i < inherited; i++)
        close((int)sheltered[i]);

    int held[LOW_DESCRIPTORS];
    int held_count = occupy(held);
    int were_free[MOST_SHELTERED];
    for (int descriptor = LOW_DESCRIPTORS, i = 0; i < MOST_SHELTERED; descriptor++)
        if (!is_open(descriptor))
            were_free[i++] = descriptor;
    open_files();
    for (int i = 0; i < MOST_SHELTERED; i++)
        if (is_open(were_free[i]))
            sheltered[sheltered_count++] = (unsigned)were_free[i];
    sheltering_pid = getpid();
    while (held_count > 0)
        close(held[--held_count]);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

PROF_API int close(int descriptor)
{
    for (size_t i = 0; i < sheltered_count; i++) {
        if (sheltered[i] == (unsigned)descriptor && sheltering_pid == getpid()) {
            errno = EBADF;
            return -1;
        }
    }
    return PROF_NEXT(close)(descriptor);
}

#if defined(__GLIBC__) && __GLIBC_PREREQ(2, 34)

PROF_API int close_range(unsigned first, unsigned last, int flags)
{
    for (size_t i = 0; i < sheltered_count && sheltering_pid == getpid(); i++) {
        if (sheltered[i] < first || sheltered[i] > last)
            continue;
        if (first < sheltered[i] && syscall(SYS_close_range, first, sheltered[i] - 1, flags) != 0)
            return -1;
        if (last == sheltered[i])
            return 0;
        first = sheltered[i] + 1;
    }
    return (int)syscall(SYS_close_range, first, last, flags);
}

PROF_API void closefrom(int first)
{
    first = first < 0 ? 0 : first;
    for (; sheltered_count && (unsigned)first <= sheltered[sheltered_count - 1]; first++)
        close(first);
    PROF_NEXT(closefrom)(first);
}

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

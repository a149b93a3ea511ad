#include "recorder/ending.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's pidfd_info, which older headers lack. */
struct process_info {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};

#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)
#define HAS_WAIT_STATUS (UINT64_C(1) << 3)

void prof_ending_watch(struct prof_tracee *tracee)
{
    long descriptor = tracee->pidfd ? -1 : syscall(SYS_pidfd_open, tracee->pid, 0);
    if (descriptor > 0)
        tracee->pidfd = (int)descriptor;
}

void prof_ending_read(struct prof_tracee *tracee)
{
    struct prof_proc_stat stat;
    struct process_info info = {.mask = HAS_WAIT_STATUS};
    /* /proc has it until the process is reaped, and the pidfd from then on. */
    if (prof_proc_read_stat(tracee->pid, 0, &stat) == 0 && stat.start_time == tracee->start_time)
        tracee->wait_status = stat.has_exited ? stat.wait_status : -1;
    else if (tracee->pidfd && ioctl(tracee->pidfd, GET_PROCESS_INFO, &info) == 0 &&
             info.mask & HAS_WAIT_STATUS)
        tracee->wait_status = info.wait_status;
}

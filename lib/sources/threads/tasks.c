#include "sources/threads/tasks.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint32_t prof_own_tid(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t prof_thread_cpu_ns(void)
{
    return prof_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

bool prof_task_is_ours(const struct prof_proc_stat *task)
{
    if (!prof_starts_with(task->name, "prof-"))
        return false;
    /* A program may be called prof-something too, and its threads inherit that. */
    struct prof_proc_stat leader;
    return prof_proc_read_stat(0, (uint32_t)getpid(), &leader) != 0 ||
           strcmp(leader.name, task->name) != 0;
}

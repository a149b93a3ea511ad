#include "sources/threads/tasks.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* As proc(5) numbers the fields of `stat`. */
    STATE_FIELD = 3,
    START_TIME_FIELD = 22
};

uint32_t prof_own_tid(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t prof_thread_cpu_ns(void)
{
    return prof_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

int prof_tasks_list(struct prof_map *tids)
{
    struct prof_list listed;
    int error = prof_proc_list_threads(0, &listed);
    for (uint32_t i = 0; i < listed.count && !error; i++)
        if (!prof_map_set(tids, ((const uint32_t *)listed.items)[i], 1))
            error = -ENOMEM;
    prof_list_free(&listed);
    return error;
}

int prof_task_read(uint32_t tid, struct prof_task *task)
{
    char path[64];
    char text[1024];
    snprintf(path, sizeof path, "/proc/self/task/%u/stat", tid);
    ssize_t length = prof_read_text(path, text, sizeof text);
    if (length <= 0)
        return length == 0 || length == -ENOENT ? -ESRCH : (int)length;
    /* The name may itself hold spaces and parentheses. */
    const char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (!open || !close || close < open || !close[1])
        return -EINVAL;
    snprintf(task->name, sizeof task->name, "%.*s", (int)(close - open - 1), open + 1);
    const char *field = close + 1;
    task->has_exited = field[1] == 'Z' || field[1] == 'X';
    for (int number = STATE_FIELD; field && number < START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    task->birth = (field ? strtoull(field, NULL, 10) : 0) + 1;
    return 0;
}

bool prof_task_is_ours(const struct prof_task *task)
{
    static const char prefix[] = "prof-";
    if (strncmp(task->name, prefix, sizeof prefix - 1) != 0)
        return false;
    /* A program may be called prof-something too, and its threads inherit that. */
    struct prof_task leader;
    return prof_task_read((uint32_t)getpid(), &leader) != 0 || strcmp(leader.name, task->name) != 0;
}

/* What /proc says of any process or thread. Failures are negative errno values. */
#ifndef PROF_BASE_PROC_H
#define PROF_BASE_PROC_H

#include "base/bytes.h"
#include "base/list.h"

#define PROF_COMM_SIZE 16

struct prof_proc_stat {
    char name[PROF_COMM_SIZE];
    bool has_exited; /* or is in the middle of that */
    bool is_stopped;
    int wait_status; /* if it has exited; 0 for one that is another user's */
    uint32_t parent_pid;
    uint32_t thread_count; /* an exited leader included */
    uint64_t minor_faults;
    uint64_t major_faults;
    uint64_t user_ticks;
    uint64_t system_ticks;
    uint64_t start_time; /* tells it from a later task with the same number */
};

/* A `pid` of 0 is the calling process, and a `tid` of 0 its leader. -ESRCH if it has gone. */
int prof_proc_read_stat(uint32_t pid, uint32_t tid, struct prof_proc_stat *stat);

/* Whether any thread of the process has yet to exit. */
static inline bool prof_proc_is_alive(const struct prof_proc_stat *leader)
{
    return !leader->has_exited || leader->thread_count > 1;
}

static inline bool prof_proc_is_stopped(uint32_t pid)
{
    struct prof_proc_stat stat;
    return prof_proc_read_stat(pid, 0, &stat) == 0 && stat.is_stopped;
}

/* Fills `tids` with uint32_t, in rising order. Some may have ended since. The kernel can pass over
 * a thread while another one exits, which this makes very rare but cannot rule out: only
 * prof_proc_read_stat() can tell that a thread has gone. */
int prof_proc_list_threads(uint32_t pid, struct prof_list *tids);

/* Replaces `text` with the whole of /proc/PID/NAME, followed by a NUL that its size leaves out. */
int prof_proc_read(uint32_t pid, const char *name, struct prof_bytes *text);

/* The number after `label` in such a text, or 0. */
uint64_t prof_proc_field(const char *text, const char *label);

/* Tells one pid namespace from another. 0 if that cannot be read. */
uint64_t prof_proc_pid_namespace(uint32_t pid);

#endif

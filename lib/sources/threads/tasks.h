/* What /proc says of this process's threads. */
#ifndef PROF_SOURCES_THREADS_TASKS_H
#define PROF_SOURCES_THREADS_TASKS_H

#include "base/map.h"

#define PROF_TASK_NAME_SIZE 16

struct prof_task {
    char name[PROF_TASK_NAME_SIZE];
    uint64_t birth; /* tells it from a later thread with the same tid; never 0 */
    bool has_exited;
};

/* Of the calling thread. */
uint32_t prof_own_tid(void);
uint64_t prof_thread_cpu_ns(void);

/* Adds the tids as keys. One may be missed while others exit. 0 or a negative errno value. */
int prof_tasks_list(struct prof_map *tids);

/* 0, -ESRCH if there is no such thread, or another negative errno value. */
int prof_task_read(uint32_t tid, struct prof_task *task);

/* Whether it is one of the library's own, once prof_spawns_pending() has been 0. */
bool prof_task_is_ours(const struct prof_task *task);

#endif

/* What the kernel says of this process's threads. */
#ifndef PROF_SOURCES_THREADS_TASKS_H
#define PROF_SOURCES_THREADS_TASKS_H

#include "base/proc.h"

/* Of the calling thread. */
uint32_t prof_own_tid(void);
uint64_t prof_thread_cpu_ns(void);

/* Whether the thread is one of the library's own, once prof_spawns_pending() has been 0. */
bool prof_task_is_ours(const struct prof_proc_stat *task);

#endif

/* The callbacks, with the parameters that OMPT gives them. */
#ifndef PROF_ADAPTERS_OMPT_CALLBACKS_H
#define PROF_ADAPTERS_OMPT_CALLBACKS_H

#include "abi.h"
#include "frames.h"

/* ---- teams.c ---- */

void prof_ompt_on_parallel_begin(union prof_ompt_data *task, const void *task_frame,
                                 union prof_ompt_data *parallel, unsigned most_threads, int flags,
                                 const void *address);
void prof_ompt_on_parallel_end(union prof_ompt_data *parallel, union prof_ompt_data *task,
                               int flags, const void *address);
void prof_ompt_on_implicit_task(int endpoint, union prof_ompt_data *parallel,
                                union prof_ompt_data *task, unsigned threads, unsigned member,
                                int flags);

/* The barrier at the end of the team whose frame is on top. */
void prof_ompt_join_begin(struct prof_ompt_frame *frame);
void prof_ompt_join_end(struct prof_ompt_frame *frame, bool team_goes_on);

/* Around a task. They do nothing unless the thread is a worker in that barrier. */
void prof_ompt_idle_end(void);
void prof_ompt_idle_begin(void);

/* ---- tasks.c ---- */

void prof_ompt_on_task_create(union prof_ompt_data *parent, const void *parent_frame,
                              union prof_ompt_data *task, int flags, int has_dependences,
                              const void *address);
void prof_ompt_on_task_schedule(union prof_ompt_data *prior, int status,
                                union prof_ompt_data *next);

/* Ends the tasks that the thread must have left, now that it runs this one. False if it is not in
 * this one. */
bool prof_ompt_return_to(const union prof_ompt_data *task);

/* ---- targets.c ---- */

/* Sets its callbacks, and tells if the program offloads but the runtime has none. */
void prof_ompt_targets_prepare(prof_ompt_set_callback *set_callback, int initial_device);

/* ---- constructs.c ---- */

void prof_ompt_on_work(int kind, int endpoint, union prof_ompt_data *parallel,
                       union prof_ompt_data *task, uint64_t count, const void *address);
void prof_ompt_on_masked(int endpoint, union prof_ompt_data *parallel, union prof_ompt_data *task,
                         const void *address);
void prof_ompt_on_wait(int kind, int endpoint, union prof_ompt_data *parallel,
                       union prof_ompt_data *task, const void *address);
void prof_ompt_on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t mutex,
                                const void *address);
void prof_ompt_on_mutex_acquired(int kind, uint64_t mutex, const void *address);

/* A site, by default at the place of what encloses it. */
const struct prof_ompt_site *prof_ompt_site_here(enum prof_ompt_construct construct,
                                                 const void *address);

#endif

/* Explicit tasks. Each stretch that a task runs on a thread is one region there.
 *
 * A task's data is its site, with the lowest bit set if it is untied. An implicit task's is 0. */
#include "callbacks.h"

enum {
    UNTIED = 1
};

void prof_ompt_on_task_create(union prof_ompt_data *parent, const void *parent_frame,
                              union prof_ompt_data *task, int flags, int has_dependences,
                              const void *address)
{
    (void)parent, (void)parent_frame, (void)has_dependences;
    /* So OMPT reports a taskwait with dependences. */
    if (flags & PROF_OMPT_FLAG_TASKWAIT)
        prof_ompt_push(PROF_OMPT_WAITS, prof_ompt_site_here(PROF_OMPT_TASKWAIT, address), NULL);
    else
        task->value = (uintptr_t)prof_ompt_site_here(PROF_OMPT_TASK, address) |
                      (flags & PROF_OMPT_FLAG_UNTIED ? UNTIED : 0);
}

bool prof_ompt_return_to(const union prof_ompt_data *task)
{
    if (!task)
        return false;
    struct prof_ompt_frame *frame =
        task->value ? prof_ompt_frame_of_task(task) : prof_ompt_innermost(PROF_OMPT_IN_TEAM);
    if (task->value && !frame)
        return false;
    prof_ompt_pop_tasks_above(frame);
    return true;
}

/* A tied task that is suspended stays on the thread's stack, below the next task. An untied task
 * may instead leave the stack, so that the task below it goes on. */
static void switch_task(const union prof_ompt_data *prior, union prof_ompt_data *next)
{
    prof_ompt_return_to(prior);
    if (!next || (prior && prior->value & UNTIED && prof_ompt_return_to(next))) {
        prof_ompt_idle_begin();
    } else if (next->value) {
        prof_ompt_idle_end();
        prof_ompt_push(PROF_OMPT_RUNS_TASK,
                       (const struct prof_ompt_site *)(uintptr_t)(next->value & ~(uint64_t)UNTIED),
                       next);
    }
}

void prof_ompt_on_task_schedule(union prof_ompt_data *prior, int status, union prof_ompt_data *next)
{
    switch (status) {
    case PROF_OMPT_STATUS_YIELD:
    case PROF_OMPT_STATUS_SWITCH:
        switch_task(prior, next);
        break;
    case PROF_OMPT_STATUS_COMPLETE:
    case PROF_OMPT_STATUS_CANCEL:
    case PROF_OMPT_STATUS_DETACH:
        /* An event that is fulfilled in a cancelled group comes as a cancellation, from anywhere.
         */
        if (!prior || !next)
            break;
        prof_ompt_pop(prof_ompt_frame_of_task(prior));
        prof_ompt_idle_begin();
        break;
    case PROF_OMPT_STATUS_TASKWAIT_COMPLETE:
        prof_ompt_pop(prof_ompt_innermost(PROF_OMPT_WAITS));
        break;
    default: /* an event was fulfilled, which moves no thread */
        break;
    }
}

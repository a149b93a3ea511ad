/* What this tool uses of OMPT. The OpenMP specification fixes these numbers and layouts, and GCC
 * comes without omp-tools.h. */
#ifndef PROF_ADAPTERS_OMPT_ABI_H
#define PROF_ADAPTERS_OMPT_ABI_H

#include <stdint.h>

/* What the runtime keeps for the tool with each thread, parallel region and task. It starts as 0.
 */
union prof_ompt_data {
    uint64_t value;
    void *pointer;
};

typedef void prof_ompt_function(void);
typedef prof_ompt_function *prof_ompt_lookup(const char *name);
typedef int prof_ompt_set_callback(int event, prof_ompt_function *callback);

struct prof_ompt_tool {
    int (*initialize)(prof_ompt_lookup *lookup, int initial_device, union prof_ompt_data *data);
    void (*finalize)(union prof_ompt_data *data);
    union prof_ompt_data data;
};

enum prof_ompt_event {
    PROF_OMPT_ON_THREAD_BEGIN = 1,
    PROF_OMPT_ON_THREAD_END = 2,
    PROF_OMPT_ON_PARALLEL_BEGIN = 3,
    PROF_OMPT_ON_PARALLEL_END = 4,
    PROF_OMPT_ON_TASK_CREATE = 5,
    PROF_OMPT_ON_TASK_SCHEDULE = 6,
    PROF_OMPT_ON_IMPLICIT_TASK = 7,
    PROF_OMPT_ON_TARGET = 8,
    PROF_OMPT_ON_DATA_OPERATION = 9,
    PROF_OMPT_ON_SUBMIT = 10,
    PROF_OMPT_ON_SYNC_REGION_WAIT = 16,
    PROF_OMPT_ON_WORK = 20,
    PROF_OMPT_ON_MASKED = 21,
    PROF_OMPT_ON_MUTEX_ACQUIRE = 26,
    PROF_OMPT_ON_MUTEX_ACQUIRED = 27,
    PROF_OMPT_ON_TARGET_EMI = 33,
    PROF_OMPT_ON_DATA_OPERATION_EMI = 34,
    PROF_OMPT_ON_SUBMIT_EMI = 35
};

/* Bits: an event may be both. */
enum prof_ompt_endpoint {
    PROF_OMPT_BEGINS = 1,
    PROF_OMPT_ENDS = 2
};

enum prof_ompt_work {
    PROF_OMPT_WORK_LOOP = 1,
    PROF_OMPT_WORK_SECTIONS = 2,
    PROF_OMPT_WORK_SINGLE_EXECUTOR = 3,
    PROF_OMPT_WORK_SINGLE_OTHER = 4,
    PROF_OMPT_WORK_WORKSHARE = 5,
    PROF_OMPT_WORK_DISTRIBUTE = 6,
    PROF_OMPT_WORK_TASKLOOP = 7,
    PROF_OMPT_WORK_SCOPE = 8
    /* From 10 on: loops, by their schedule. */
};

enum prof_ompt_sync {
    PROF_OMPT_SYNC_IMPLICIT_BARRIER = 2, /* before OpenMP 5.1, of any construct */
    PROF_OMPT_SYNC_TASKWAIT = 5,
    PROF_OMPT_SYNC_TASKGROUP = 6,
    PROF_OMPT_SYNC_REDUCTION = 7,
    PROF_OMPT_SYNC_END_OF_PARALLEL = 9,
    PROF_OMPT_SYNC_END_OF_TEAMS = 10
};

enum prof_ompt_task_status {
    PROF_OMPT_STATUS_COMPLETE = 1,
    PROF_OMPT_STATUS_YIELD = 2,
    PROF_OMPT_STATUS_CANCEL = 3,
    PROF_OMPT_STATUS_DETACH = 4,
    PROF_OMPT_STATUS_SWITCH = 7,
    PROF_OMPT_STATUS_TASKWAIT_COMPLETE = 8
};

enum prof_ompt_target {
    PROF_OMPT_TARGET_ENTER_DATA = 2,
    PROF_OMPT_TARGET_EXIT_DATA = 3,
    PROF_OMPT_TARGET_UPDATE = 4,
    PROF_OMPT_TARGET_NOWAIT = 8 /* added to any of them */
};

enum prof_ompt_data_operation {
    PROF_OMPT_DATA_ALLOC = 1,
    PROF_OMPT_DATA_TO_DEVICE = 2,
    PROF_OMPT_DATA_FROM_DEVICE = 3,
    PROF_OMPT_DATA_DELETE = 4,
    PROF_OMPT_DATA_TRANSFER = 7, /* OpenMP 6.0's, for either direction */
    PROF_OMPT_DATA_ASYNC = 16    /* added to any of them */
};

enum {
    PROF_OMPT_SET_SOMETIMES = 3, /* the least answer with which a callback is ever called */
    PROF_OMPT_THREAD_WORKER = 2,
    PROF_OMPT_MUTEX_CRITICAL = 5,
    PROF_OMPT_MUTEX_ORDERED = 7,
    PROF_OMPT_FLAG_TASKWAIT = 0x10,
    PROF_OMPT_FLAG_UNTIED = 0x10000000,
    PROF_OMPT_FLAG_LEAGUE = 0x40000000
};

#endif

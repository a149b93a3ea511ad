/* What an OpenMP runtime looks for, in the program and in OMP_TOOL_LIBRARIES. It takes only the
 * first tool that it finds, so nothing is recorded twice. */
#include "callbacks.h"

#include <prof/source.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

/* For the linker to ask for. */
const char prof_ompt_linked = 1;

static void on_thread_begin(int type, union prof_ompt_data *thread)
{
    (void)thread;
    static _Atomic unsigned worker_count;
    if (type != PROF_OMPT_THREAD_WORKER)
        return;
    char name[32];
    snprintf(name, sizeof name, "omp worker %u", ++worker_count);
    prof_thread_name(name);
}

static void on_thread_end(union prof_ompt_data *thread)
{
    (void)thread;
    prof_ompt_frames_free();
}

static prof_ompt_function *const callbacks[] = {
    [PROF_OMPT_ON_THREAD_BEGIN] = (prof_ompt_function *)on_thread_begin,
    [PROF_OMPT_ON_THREAD_END] = (prof_ompt_function *)on_thread_end,
    [PROF_OMPT_ON_PARALLEL_BEGIN] = (prof_ompt_function *)prof_ompt_on_parallel_begin,
    [PROF_OMPT_ON_PARALLEL_END] = (prof_ompt_function *)prof_ompt_on_parallel_end,
    [PROF_OMPT_ON_TASK_CREATE] = (prof_ompt_function *)prof_ompt_on_task_create,
    [PROF_OMPT_ON_TASK_SCHEDULE] = (prof_ompt_function *)prof_ompt_on_task_schedule,
    [PROF_OMPT_ON_IMPLICIT_TASK] = (prof_ompt_function *)prof_ompt_on_implicit_task,
    [PROF_OMPT_ON_SYNC_REGION_WAIT] = (prof_ompt_function *)prof_ompt_on_wait,
    [PROF_OMPT_ON_WORK] = (prof_ompt_function *)prof_ompt_on_work,
    [PROF_OMPT_ON_MASKED] = (prof_ompt_function *)prof_ompt_on_masked,
    [PROF_OMPT_ON_MUTEX_ACQUIRE] = (prof_ompt_function *)prof_ompt_on_mutex_acquire,
    [PROF_OMPT_ON_MUTEX_ACQUIRED] = (prof_ompt_function *)prof_ompt_on_mutex_acquired,
};

/* Returns 0 on failure. */
static int initialize(prof_ompt_lookup *lookup, int initial_device, union prof_ompt_data *data)
{
    (void)data;
    prof_ompt_set_callback *set_callback = (prof_ompt_set_callback *)lookup("ompt_set_callback");
    prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec), .name = "openmp"});
    if (!set_callback) {
        prof_source_set_state("openmp", PROF_SOURCE_UNAVAILABLE,
                              "the runtime has no ompt_set_callback",
                              "use a runtime with the tool interface of OpenMP 5.0");
        return 0;
    }
    int saved_errno = errno;
    prof_ompt_sites_prepare((uintptr_t)set_callback);
    prof_ompt_targets_prepare(set_callback, initial_device);
    errno = saved_errno;
    for (size_t event = 0; event < sizeof callbacks / sizeof *callbacks; event++)
        if (callbacks[event])
            set_callback((int)event, callbacks[event]);
    return 1;
}

static void finalize(union prof_ompt_data *data)
{
    (void)data;
}

PROF_API struct prof_ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version;
    static struct prof_ompt_tool tool = {.initialize = initialize, .finalize = finalize};
    prof_metadata("openmp.runtime", runtime);
    return &tool;
}

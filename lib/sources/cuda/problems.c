#include "sources/cuda/problems.h"

#include <stdio.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_source_status worst = {.state = PROF_SOURCE_AVAILABLE};
static unsigned holders;

void prof_cuda_problem(uint32_t state, const char *reason, const char *remedy)
{
    struct prof_source_status status;
    prof_source_status_set(&status, state, reason, remedy);

    prof_lock(&mutex);
    bool is_worse = state > worst.state;
    if (is_worse)
        worst = status;
    bool reports = is_worse && !holders;
    prof_unlock(&mutex);
    if (reports)
        prof_source_report("cuda", &status);
}

static struct prof_obstacle explain(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return (struct prof_obstacle){"the driver refuses permission", PROF_CUDA_PERMISSION_REMEDY};
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
        return (struct prof_obstacle){"another CUPTI client is in this process",
                                      "run without Nsight, cuda-gdb, torch.profiler or the like"};
    case CUPTI_ERROR_HARDWARE_BUSY:
        return (struct prof_obstacle){"another program holds the GPU's counters",
                                      "stop the other profiler, or run dcgmi profile --pause"};
    default:
        return (struct prof_obstacle){"CUPTI fails", "check that " PROF_CUPTI_NAME
                                                     " supports this GPU and driver"};
    }
}

bool prof_cuda_check(CUptiResult result, uint32_t state, const char *action)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = NULL;
    prof_cuda.cuptiGetResultString(result, &name);
    struct prof_obstacle explanation = explain(result);
    char reason[sizeof worst.reason];
    snprintf(reason, sizeof reason, "cannot %s: %s (%s)", action, explanation.reason,
             name ? name : "an unknown error");
    prof_cuda_problem(state, reason, explanation.remedy);
    return false;
}

void prof_cuda_problems_hold(void)
{
    prof_lock(&mutex);
    holders++;
    prof_unlock(&mutex);
}

void prof_cuda_problems_release(struct prof_source_status *status)
{
    prof_lock(&mutex);
    holders--;
    *status = worst;
    prof_unlock(&mutex);
}

void prof_cuda_problems_clear(void)
{
    prof_lock(&mutex);
    prof_source_status_set(&worst, PROF_SOURCE_AVAILABLE, NULL, NULL);
    prof_unlock(&mutex);
}

void prof_cuda_problems_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    holders = 0;
    prof_cuda_problems_clear();
}

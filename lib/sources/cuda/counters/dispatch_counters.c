#include "sources/cuda/counters/dispatch_counters.h"

#include "base/clock.h"
#include "base/error.h"
#include "sources/cuda/activity/translate.h"
#include "sources/cuda/counters/profiler.h"
#include "sources/cuda/devices.h"
#include "sources/cuda/problems.h"
#include "sources/gpu/gpu.h"

#include <prof/gpu.h>

#include <cupti.h>
#include <stdlib.h>

struct attachment {
    struct attachment *next;
    CUcontext context;
    struct prof_cuda_profiler *profiler; /* NULL if the context's counters cannot be read */
};

struct measurement {
    struct prof_cuda_profiler *profiler;
    const struct prof_cuda_kernel *kernel;
    struct prof_cuda_origin origin;
    CUpti_ActivityKernel9 activity;
};

/* Held throughout a call. Only a writer touches `counting`, but for is_on. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static struct counting {
    _Atomic bool is_on;
    struct prof_cuda_metrics metrics;
    uint32_t counter_ids[PROF_CUDA_MAX_METRICS];
    struct attachment *attachments;
    struct measurement running;
} counting;

static void remove_attachment(struct attachment **link)
{
    struct attachment *attachment = *link;
    *link = attachment->next;
    prof_cuda_profiler_destroy(attachment->profiler);
    free(attachment);
}

static void remove_attachments(void)
{
    while (counting.attachments)
        remove_attachment(&counting.attachments);
}

/* A call inside may never end, or have ended unseen after a stop. */
static bool close_gate_within(uint64_t timeout_ns)
{
    for (uint64_t waited_ns = 0; pthread_rwlock_trywrlock(&gate) != 0;
         waited_ns += PROF_MILLISECOND) {
        if (waited_ns >= timeout_ns)
            return false;
        prof_sleep(PROF_MILLISECOND);
    }
    return true;
}

void prof_cuda_counters_start(const char *names)
{
    if (!prof_cuda.has_profiler) {
        prof_cuda_problem(PROF_SOURCE_DEGRADED, PROF_CUPTI_NAME " has no range profiler",
                          "use that of CUDA 12.6 or later for gpu-counters");
        return;
    }
    if (!close_gate_within(PROF_SECOND)) {
        prof_cuda_problem(
            PROF_SOURCE_DEGRADED,
            "counters are not read, since a call outlasted the last session with them",
            "raise the timeout setting");
        return;
    }
    remove_attachments();
    memset(counting.counter_ids, 0, sizeof counting.counter_ids);
    counting.is_on = prof_cuda_metrics_parse(names, &counting.metrics) == 0;
    pthread_rwlock_unlock(&gate);
    if (!counting.is_on)
        prof_cuda_problem(PROF_SOURCE_DEGRADED, prof_local_last_error(), "correct gpu-counters");
}

bool prof_cuda_counters_are_on(void)
{
    return counting.is_on;
}

void prof_cuda_counters_stop(uint64_t timeout_ns)
{
    if (!atomic_exchange(&counting.is_on, false))
        return;
    if (!close_gate_within(timeout_ns))
        return;
    remove_attachments();
    pthread_rwlock_unlock(&gate);
}

static void describe_counters(const struct prof_cuda_profiler *profiler)
{
    for (size_t i = 0; i < counting.metrics.count && !counting.counter_ids[i]; i++) {
        prof_counter_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_COUNTER},
                                  .id = prof_source_new_id(PROF_KIND_COUNTER)};
        prof_cuda_profiler_explain(profiler, i, &info);
        prof_source_keep_description(&info.header);
        counting.counter_ids[i] = info.id;
    }
}

static struct attachment **find(CUcontext context)
{
    struct attachment **link = &counting.attachments;
    while (*link && (*link)->context != context)
        link = &(*link)->next;
    return link;
}

static struct attachment *attach(CUcontext context)
{
    struct attachment **link = find(context);
    if (*link || !(*link = calloc(1, sizeof **link)))
        return *link;
    struct attachment *attachment = *link;
    attachment->context = context;
    attachment->profiler = prof_cuda_profiler_create(context, &counting.metrics);
    if (attachment->profiler)
        describe_counters(attachment->profiler);
    return attachment;
}

/* The driver's oldest launch functions give no shape. */
static CUlaunchConfig shape_of(const CUpti_CallbackData *launch)
{
    if (strstr(launch->functionName, "KernelEx")) {
        const cuLaunchKernelEx_params *extended = launch->functionParams;
        return extended->config ? *extended->config : (CUlaunchConfig){0};
    }
    if (!strstr(launch->functionName, "Kernel"))
        return (CUlaunchConfig){0};
    /* A cooperative launch starts with the same arguments. */
    const cuLaunchKernel_params *plain = launch->functionParams;
    return (CUlaunchConfig){plain->gridDimX,
                            plain->gridDimY,
                            plain->gridDimZ,
                            plain->blockDimX,
                            plain->blockDimY,
                            plain->blockDimZ,
                            plain->sharedMemBytes,
                            plain->hStream,
                            NULL,
                            0};
}

static CUpti_ActivityKernel9 activity_of(const CUpti_CallbackData *launch)
{
    CUlaunchConfig shape = shape_of(launch);
    uint32_t stream = 0;
    bool is_per_thread = strstr(launch->functionName, "_ptsz");
    prof_cuda.cuptiGetStreamIdEx(launch->context, shape.hStream, is_per_thread, &stream);
    return (CUpti_ActivityKernel9){.start = prof_local_now(),
                                   .deviceId = prof_cuda_device_of(launch->context),
                                   .contextId = launch->contextUid,
                                   .streamId = stream,
                                   .gridX = (int32_t)shape.gridDimX,
                                   .gridY = (int32_t)shape.gridDimY,
                                   .gridZ = (int32_t)shape.gridDimZ,
                                   .blockX = (int32_t)shape.blockDimX,
                                   .blockY = (int32_t)shape.blockDimY,
                                   .blockZ = (int32_t)shape.blockDimZ,
                                   .dynamicSharedMemory = (int32_t)shape.sharedMemBytes};
}

bool prof_cuda_counters_enter(bool is_alone)
{
    if (is_alone)
        pthread_rwlock_wrlock(&gate);
    else
        pthread_rwlock_rdlock(&gate);
    /* After a stop, CUPTI may not report the end of this call. */
    if (counting.is_on)
        return true;
    pthread_rwlock_unlock(&gate);
    return false;
}

void prof_cuda_counters_leave(void)
{
    pthread_rwlock_unlock(&gate);
}

bool prof_cuda_counters_begin(const CUpti_CallbackData *launch,
                              const struct prof_cuda_kernel *kernel,
                              const struct prof_cuda_origin *origin)
{
    struct attachment *attachment = launch->context ? attach(launch->context) : NULL;
    if (!attachment || !attachment->profiler)
        return false;
    /* The dispatch's activity record would never be complete, so CUPTI would keep its buffer. */
    prof_cuda.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    if (!prof_cuda_profiler_begin(attachment->profiler)) {
        prof_cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
        return false;
    }
    counting.running =
        (struct measurement){attachment->profiler, kernel, *origin, activity_of(launch)};
    return true;
}

static void emit(struct measurement *run, const double *values)
{
    run->activity.end = run->activity.start + (uint64_t)values[counting.metrics.count];
    prof_cuda_emit_dispatch(&run->activity, run->kernel, &run->origin);
    prof_dispatch_counter record = {.header = {sizeof record, PROF_KIND_DISPATCH_COUNTER,
                                               .thread = run->origin.thread,
                                               .agent = prof_cuda_agent(run->activity.deviceId)},
                                    .time_ns = run->activity.end,
                                    .kernel_name = run->kernel->name,
                                    .dispatch = run->origin.id,
                                    .kernel = run->kernel->id,
                                    .region = run->origin.region,
                                    .correlation = run->origin.correlation};
    for (size_t i = 0; i < counting.metrics.count; i++) {
        record.name = counting.metrics.list[i].name;
        record.counter = counting.counter_ids[i];
        record.value = values[i];
        prof_capture_emit(&record.header);
    }
}

void prof_cuda_counters_end(bool was_launched)
{
    double values[PROF_CUDA_MAX_METRICS + 1];
    if (prof_cuda_profiler_end(counting.running.profiler, values))
        emit(&counting.running, values);
    else if (was_launched)
        prof_gpu_emit_loss(PROF_KIND_DISPATCH, 0, PROF_LOSS_LIMIT, 1, "CUPTI could not profile it");
    prof_cuda.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void prof_cuda_counters_detach(CUcontext context)
{
    if (!(counting.is_on && prof_cuda_counters_enter(true)) && !close_gate_within(0))
        return;
    struct attachment **link = find(context);
    if (*link)
        remove_attachment(link);
    pthread_rwlock_unlock(&gate);
}

void prof_cuda_counters_forget(void)
{
    pthread_rwlock_init(&gate, NULL);
    counting.is_on = false;
    counting.attachments = NULL;
}

#include "sources/cuda/counters/profiler.h"

#include "sources/cuda/devices.h"
#include "sources/cuda/problems.h"

#include <stdio.h>
#include <stdlib.h>

/* Declares the parameters of one of CUPTI's calls, all of which lead with their size. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here */
#define PARAMS(type, name, ...) type name = {.structSize = type##_STRUCT_SIZE, __VA_ARGS__}

struct image {
    uint8_t *bytes;
    size_t size;
};

struct prof_cuda_profiler {
    const struct prof_cuda_metrics *metrics;
    const char *names[PROF_CUDA_MAX_METRICS + 1]; /* and the duration */
    size_t name_count;
    const char *chip;
    CUpti_Profiler_Host_Object *host;
    CUpti_RangeProfiler_Object *target;
    struct image availability;
    struct image configuration;
    struct image data;
};

static bool check(CUptiResult result)
{
    return prof_cuda_check(result, PROF_SOURCE_DEGRADED, "read hardware counters");
}

static bool allocate(struct image *image, size_t size)
{
    *image = (struct image){calloc(1, size + 1), size};
    return check(image->bytes ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY);
}

static bool read_availability(CUcontext context, struct image *image)
{
    PARAMS(CUpti_Profiler_GetCounterAvailability_Params, params, .ctx = context);
    if (!check(prof_cuda.cuptiProfilerGetCounterAvailability(&params)) ||
        !allocate(image, params.counterAvailabilityImageSize))
        return false;
    params.pCounterAvailabilityImage = image->bytes;
    return check(prof_cuda.cuptiProfilerGetCounterAvailability(&params));
}

static bool identify(struct prof_cuda_profiler *profiler, CUcontext context)
{
    PARAMS(CUpti_Profiler_Initialize_Params, initialize, .pPriv = NULL);
    PARAMS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = prof_cuda_device_of(context));
    if (!check(prof_cuda.cuptiProfilerInitialize(&initialize)) ||
        !check(prof_cuda.cuptiDeviceGetChipName(&chip)) ||
        !read_availability(context, &profiler->availability))
        return false;
    profiler->chip = chip.pChipName;
    return true;
}

static bool open_host(struct prof_cuda_profiler *profiler)
{
    PARAMS(CUpti_Profiler_Host_Initialize_Params, host,
           .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = profiler->chip,
           .pCounterAvailabilityImage = profiler->availability.bytes);
    if (!check(prof_cuda.cuptiProfilerHostInitialize(&host)))
        return false;
    profiler->host = host.pHostObject;
    return true;
}

static void close_host(struct prof_cuda_profiler *profiler)
{
    PARAMS(CUpti_Profiler_Host_Deinitialize_Params, host, .pHostObject = profiler->host);
    if (profiler->host)
        prof_cuda.cuptiProfilerHostDeinitialize(&host);
    profiler->host = NULL;
}

static CUptiResult add_group(struct prof_cuda_profiler *profiler, size_t first, size_t count)
{
    PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add, .pHostObject = profiler->host,
           .ppMetricNames = &profiler->names[first], .numMetrics = count);
    return prof_cuda.cuptiProfilerHostConfigAddMetrics(&add);
}

static bool report_unknown_metric(struct prof_cuda_profiler *profiler)
{
    /* A host object that has refused one metric refuses all later ones. */
    close_host(profiler);
    if (!open_host(profiler))
        return false;
    for (size_t i = 0; i < profiler->name_count; i++) {
        if (add_group(profiler, i, 1) == CUPTI_SUCCESS)
            continue;
        char reason[2 * PROF_CUDA_LONGEST_METRIC];
        snprintf(reason, sizeof reason, "this GPU has no counter %s", profiler->names[i]);
        prof_cuda_problem(PROF_SOURCE_DEGRADED, reason,
                          "take a name from ncu --query-metrics, with a suffix such as .sum");
        return true;
    }
    return false;
}

/* All in one call: each call gets passes of its own, so the values would come from different runs
 * of the kernel. */
static bool add_metrics(struct prof_cuda_profiler *profiler)
{
    const struct prof_cuda_metrics *metrics = profiler->metrics;
    for (size_t i = 0; i < metrics->count; i++)
        profiler->names[i] = metrics->list[i].cupti_name;
    profiler->names[metrics->count] = "gpu__time_duration.sum";
    profiler->name_count = metrics->count + 1;
    CUptiResult result = add_group(profiler, 0, profiler->name_count);
    if (result != CUPTI_SUCCESS && report_unknown_metric(profiler))
        return false;
    return check(result);
}

static bool make_configuration(struct prof_cuda_profiler *profiler)
{
    PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, size, .pHostObject = profiler->host);
    if (!check(prof_cuda.cuptiProfilerHostGetConfigImageSize(&size)) ||
        !allocate(&profiler->configuration, size.configImageSize))
        return false;
    PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, get, .pHostObject = profiler->host,
           .configImageSize = size.configImageSize, .pConfigImage = profiler->configuration.bytes);
    return check(prof_cuda.cuptiProfilerHostGetConfigImage(&get));
}

static bool open_target(struct prof_cuda_profiler *profiler, CUcontext context)
{
    PARAMS(CUpti_RangeProfiler_Enable_Params, enable, .ctx = context);
    if (!check(prof_cuda.cuptiRangeProfilerEnable(&enable)))
        return false;
    profiler->target = enable.pRangeProfilerObject;
    PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, size,
           .pRangeProfilerObject = profiler->target, .pMetricNames = profiler->names,
           .numMetrics = profiler->name_count, .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    return check(prof_cuda.cuptiRangeProfilerGetCounterDataSize(&size)) &&
           allocate(&profiler->data, size.counterDataSize);
}

struct prof_cuda_profiler *prof_cuda_profiler_create(CUcontext context,
                                                     const struct prof_cuda_metrics *metrics)
{
    struct prof_cuda_profiler *profiler = calloc(1, sizeof *profiler);
    if (!profiler) {
        check(CUPTI_ERROR_OUT_OF_MEMORY);
        return NULL;
    }
    profiler->metrics = metrics;
    if (identify(profiler, context) && open_host(profiler) && add_metrics(profiler) &&
        make_configuration(profiler) && open_target(profiler, context))
        return profiler;
    prof_cuda_profiler_destroy(profiler);
    return NULL;
}

void prof_cuda_profiler_destroy(struct prof_cuda_profiler *profiler)
{
    if (!profiler)
        return;
    PARAMS(CUpti_RangeProfiler_Disable_Params, disable, .pRangeProfilerObject = profiler->target);
    if (profiler->target)
        prof_cuda.cuptiRangeProfilerDisable(&disable);
    close_host(profiler);
    free(profiler->availability.bytes);
    free(profiler->configuration.bytes);
    free(profiler->data.bytes);
    free(profiler);
}

void prof_cuda_profiler_explain(const struct prof_cuda_profiler *profiler, size_t metric,
                                prof_counter_info *info)
{
    const struct prof_cuda_metric *chosen = &profiler->metrics->list[metric];
    PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, properties,
           .pHostObject = profiler->host, .pMetricName = chosen->cupti_name);
    prof_cuda.cuptiProfilerHostGetMetricProperties(&properties);
    info->name = chosen->name;
    info->unit = chosen->unit ? chosen->unit : properties.pDimUnit;
    info->description = properties.pDescription;
}

bool prof_cuda_profiler_begin(struct prof_cuda_profiler *profiler)
{
    PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, clear,
           .pRangeProfilerObject = profiler->target, .counterDataSize = profiler->data.size,
           .pCounterData = profiler->data.bytes);
    PARAMS(CUpti_RangeProfiler_SetConfig_Params, configure,
           .pRangeProfilerObject = profiler->target, .configSize = profiler->configuration.size,
           .pConfig = profiler->configuration.bytes, .counterDataImageSize = profiler->data.size,
           .pCounterDataImage = profiler->data.bytes, .range = CUPTI_AutoRange,
           .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
           .minNestingLevel = 1, .targetNestingLevel = 1);
    PARAMS(CUpti_RangeProfiler_Start_Params, start, .pRangeProfilerObject = profiler->target);
    return check(prof_cuda.cuptiRangeProfilerCounterDataImageInitialize(&clear)) &&
           check(prof_cuda.cuptiRangeProfilerSetConfig(&configure)) &&
           check(prof_cuda.cuptiRangeProfilerStart(&start));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUPTI writes to it */
bool prof_cuda_profiler_end(struct prof_cuda_profiler *profiler, double *values)
{
    PARAMS(CUpti_RangeProfiler_Stop_Params, stop, .pRangeProfilerObject = profiler->target);
    PARAMS(CUpti_RangeProfiler_DecodeData_Params, decode, .pRangeProfilerObject = profiler->target);
    PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, info,
           .pCounterDataImage = profiler->data.bytes, .counterDataImageSize = profiler->data.size);
    PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate, .pHostObject = profiler->host,
           .pCounterDataImage = profiler->data.bytes, .counterDataImageSize = profiler->data.size,
           .ppMetricNames = profiler->names, .numMetrics = profiler->name_count,
           .pMetricValues = values);
    return check(prof_cuda.cuptiRangeProfilerStop(&stop)) &&
           check(prof_cuda.cuptiRangeProfilerDecodeData(&decode)) &&
           check(prof_cuda.cuptiRangeProfilerGetCounterDataInfo(&info)) && info.numTotalRanges &&
           check(prof_cuda.cuptiProfilerHostEvaluateToGpuValues(&evaluate));
}

#include "device.h"

#include <cupti_pcsampling.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define RECORD_BYTES 256
#define CONTEXT ((CUcontext)&is_started)

CUptiResult simulated_subscription_result;
CUptiResult simulated_hardware_result;
_Atomic bool simulated_flush_hangs;
uint32_t simulated_sampling_period;

static _Atomic bool is_started;
static _Atomic(CUpti_CallbackFunc) subscriber;
static _Atomic bool watches_runtime;
static _Atomic bool watches_driver[CUPTI_DRIVER_TRACE_CBID_SIZE];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool enabled_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static uint8_t *buffer;
static size_t buffer_size;
static size_t buffer_used;
static _Atomic size_t dropped_records;
static CUpti_PCSamplingPCData pending_pc;
static uint64_t dropped_samples;
static _Atomic bool is_serialized;

static const char *const driver_names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
    [CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel] = "cuLaunchKernel",
    [CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch] = "cuGraphLaunch",
    [CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2] = "cuMemcpyHtoD_v2",
    [CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2] = "cuMemsetD8_v2",
    [CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2] = "cuMemAlloc_v2",
};

static const char *const stall_names[] = {
    "smsp__pcsamp_warps_issue_stalled_selected", "smsp__pcsamp_warps_issue_stalled_barrier",
    "smsp__pcsamp_warps_issue_stalled_barrier_not_issued", "smsp__pcsamp_sample_count"};
static const CUpti_PCSamplingStallReason stalls[] = {{10, 5}, {11, 7}, {12, 6}, {13, 12}};
#define STALL_COUNT (sizeof stalls / sizeof *stalls)

static void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc callback = subscriber;
    if (callback)
        callback(NULL, domain, id, data);
}

void simulated_start(void)
{
    is_started = true;
    CUpti_ResourceData resource = {.context = CONTEXT};
    notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, &resource);
    notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &resource);
}

bool simulated_is_subscribed(void)
{
    return subscriber;
}

uint32_t simulated_call(const char *runtime_name, CUpti_CallbackId driver_function,
                        const void *arguments, const char *kernel, uint32_t result)
{
    static _Atomic uint32_t calls;
    CUpti_CallbackData outer = {.functionName = runtime_name,
                                .functionParams = arguments,
                                .functionReturnValue = &result,
                                .symbolName = kernel,
                                .context = CONTEXT,
                                .correlationId = ++calls};
    CUpti_CallbackData inner = outer;
    inner.functionName = driver_names[driver_function];
    if (runtime_name && watches_runtime)
        notify(CUPTI_CB_DOMAIN_RUNTIME_API, 1, &outer);
    if (watches_driver[driver_function]) {
        notify(CUPTI_CB_DOMAIN_DRIVER_API, driver_function, &inner);
        inner.callbackSite = CUPTI_API_EXIT;
        notify(CUPTI_CB_DOMAIN_DRIVER_API, driver_function, &inner);
    }
    outer.callbackSite = CUPTI_API_EXIT;
    if (runtime_name && watches_runtime)
        notify(CUPTI_CB_DOMAIN_RUNTIME_API, 1, &outer);
    return outer.correlationId;
}

static void deliver(void)
{
    if (buffer)
        complete_buffer(NULL, 0, buffer, buffer_size, buffer_used);
    buffer = NULL;
    buffer_used = 0;
}

static void append(const void *activity, size_t size)
{
    size_t max_records;
    if (buffer_used + RECORD_BYTES > buffer_size)
        deliver();
    if (!buffer)
        request_buffer(&buffer, &buffer_size, &max_records);
    if (!buffer) {
        dropped_records++;
        return;
    }
    memcpy(buffer + buffer_used, activity, size);
    buffer_used += RECORD_BYTES;
}

void simulated_complete(const void *activity, size_t size)
{
    pthread_mutex_lock(&mutex);
    if (enabled_kinds[((const CUpti_Activity *)activity)->kind])
        append(activity, size);
    pthread_mutex_unlock(&mutex);
}

void simulated_drop(size_t records)
{
    dropped_records += records;
}

void simulated_sample(const char *kernel, uint64_t offset, uint32_t call, uint64_t dropped)
{
    pthread_mutex_lock(&mutex);
    pending_pc = (CUpti_PCSamplingPCData){.functionName = (char *)kernel,
                                          .pcOffset = offset,
                                          .correlationId = is_serialized ? call : 0};
    dropped_samples = dropped;
    pthread_mutex_unlock(&mutex);
}

/* ---- The driver ---- */

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        initialize();
}

CUresult cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inject);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && !*visible)
        return CUDA_ERROR_NO_DEVICE;
    simulated_start();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 2;
    return is_started ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, "Simulated %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_CLOCK_RATE ? 1000000 : 9;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int size, CUdevice device)
{
    snprintf(address, (size_t)size, "0000:C%d:00.0", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = 1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    return CUDA_SUCCESS;
}

/* ---- CUPTI ---- */

#define RETURNS(result, name, ...) \
    CUptiResult name(__VA_ARGS__)  \
    {                              \
        return result;             \
    }

RETURNS(CUPTI_SUCCESS, cuptiFinalize, void)
RETURNS(CUPTI_SUCCESS, cuptiGetDeviceId, CUcontext context, uint32_t *device)
RETURNS(CUPTI_SUCCESS, cuptiGetResultString, CUptiResult result, const char **text)
RETURNS(CUPTI_SUCCESS, cuptiActivityRegisterTimestampCallback, CUpti_TimestampCallbackFunc now)
RETURNS(CUPTI_SUCCESS, cuptiPCSamplingDisable, CUpti_PCSamplingDisableParams *params)
RETURNS(simulated_hardware_result, cuptiPCSamplingEnable, CUpti_PCSamplingEnableParams *params)
RETURNS(CUPTI_ERROR_NOT_SUPPORTED, cuptiGetCubinCrc, CUpti_GetCubinCrcParams *params)
RETURNS(CUPTI_ERROR_NOT_SUPPORTED, cuptiGetSassToSourceCorrelation,
        CUpti_GetSassToSourceCorrelationParams *params)
RETURNS(CUPTI_ERROR_NOT_SUPPORTED, cuptiGetStreamIdEx, CUcontext context, CUstream stream,
        uint8_t per_thread, uint32_t *id)

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *user)
{
    if (simulated_subscription_result == CUPTI_SUCCESS) {
        subscriber = callback;
        *handle = (CUpti_SubscriberHandle)&is_started;
    }
    return simulated_subscription_result;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    subscriber = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        watches_driver[id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain)
{
    watches_runtime = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = id < CUPTI_DRIVER_TRACE_CBID_SIZE ? driver_names[id] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    pthread_mutex_lock(&mutex);
    request_buffer = request;
    complete_buffer = complete;
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

static CUptiResult set_enabled(CUpti_ActivityKind kind, bool is_enabled)
{
    pthread_mutex_lock(&mutex);
    enabled_kinds[kind] = is_enabled;
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

RETURNS(set_enabled(kind, true), cuptiActivityEnable, CUpti_ActivityKind kind)
RETURNS(set_enabled(kind, false), cuptiActivityDisable, CUpti_ActivityKind kind)

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    while (simulated_flush_hangs)
        usleep(1000);
    pthread_mutex_lock(&mutex);
    deliver();
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t used, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_BYTES : records;
    *record = (CUpti_Activity *)next;
    return next < records + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    *dropped = atomic_exchange(&dropped_records, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams *params)
{
    *params->numStallReasons = STALL_COUNT;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams *params)
{
    for (size_t i = 0; i < STALL_COUNT; i++) {
        params->stallReasonIndex[i] = stalls[i].pcSamplingStallReasonIndex;
        snprintf(params->stallReasons[i], CUPTI_STALL_REASON_STRING_SIZE, "%s", stall_names[i]);
    }
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams *params)
{
    for (size_t i = 0; i < params->numAttributes; i++) {
        const CUpti_PCSamplingConfigurationInfo *info = &params->pPCSamplingConfigurationInfo[i];
        if (info->attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD)
            simulated_sampling_period = info->attributeData.samplingPeriodData.samplingPeriod;
        if (info->attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE)
            is_serialized = info->attributeData.collectionModeData.collectionMode ==
                            CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED;
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams *params)
{
    CUpti_PCSamplingData *data = params->pcSamplingData;
    pthread_mutex_lock(&mutex);
    if (pending_pc.functionName) {
        data->totalNumPcs = 1;
        data->droppedSamples = dropped_samples;
        data->pPcData->functionName = pending_pc.functionName;
        data->pPcData->pcOffset = pending_pc.pcOffset;
        data->pPcData->correlationId = pending_pc.correlationId;
        data->pPcData->stallReasonCount = STALL_COUNT;
        memcpy(data->pPcData->stallReason, stalls, sizeof stalls);
    }
    pending_pc.functionName = NULL;
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

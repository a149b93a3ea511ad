/* The CUDA driver and CUPTI, opened at run time. */
#ifndef PROF_SOURCES_CUDA_LIBRARIES_H
#define PROF_SOURCES_CUDA_LIBRARIES_H

#include "base/module.h"
#include "session/source.h"

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#define PROF_CUDA_DRIVER_FUNCTIONS(X) \
    X(cuInit)                         \
    X(cuDeviceGetCount)               \
    X(cuDeviceGetName)                \
    X(cuDeviceGetAttribute)           \
    X(cuDeviceGetPCIBusId)            \
    X(cuDeviceTotalMem)               \
    X(cuThreadExchangeStreamCaptureMode)

#define PROF_CUPTI_FUNCTIONS(X)                 \
    X(cuptiGetResultString)                     \
    X(cuptiSubscribe)                           \
    X(cuptiFinalize)                            \
    X(cuptiGetStreamIdEx)                       \
    X(cuptiUnsubscribe)                         \
    X(cuptiEnableCallback)                      \
    X(cuptiEnableDomain)                        \
    X(cuptiGetCallbackName)                     \
    X(cuptiGetDeviceId)                         \
    X(cuptiActivityRegisterCallbacks)           \
    X(cuptiActivityRegisterTimestampCallback)   \
    X(cuptiActivityEnable)                      \
    X(cuptiActivityDisable)                     \
    X(cuptiActivityFlushAll)                    \
    X(cuptiActivityGetNextRecord)               \
    X(cuptiActivityGetNumDroppedRecords)        \
    X(cuptiGetCubinCrc)                         \
    X(cuptiGetSassToSourceCorrelation)          \
    X(cuptiPCSamplingEnable)                    \
    X(cuptiPCSamplingDisable)                   \
    X(cuptiPCSamplingGetNumStallReasons)        \
    X(cuptiPCSamplingGetStallReasons)           \
    X(cuptiPCSamplingSetConfigurationAttribute) \
    X(cuptiPCSamplingGetData)

/* Tracing works without these. */
#define PROF_CUPTI_PROFILER_FUNCTIONS(X)            \
    X(cuptiProfilerInitialize)                      \
    X(cuptiDeviceGetChipName)                       \
    X(cuptiProfilerGetCounterAvailability)          \
    X(cuptiProfilerHostInitialize)                  \
    X(cuptiProfilerHostDeinitialize)                \
    X(cuptiProfilerHostGetMetricProperties)         \
    X(cuptiProfilerHostConfigAddMetrics)            \
    X(cuptiProfilerHostGetConfigImageSize)          \
    X(cuptiProfilerHostGetConfigImage)              \
    X(cuptiProfilerHostEvaluateToGpuValues)         \
    X(cuptiRangeProfilerEnable)                     \
    X(cuptiRangeProfilerDisable)                    \
    X(cuptiRangeProfilerSetConfig)                  \
    X(cuptiRangeProfilerStart)                      \
    X(cuptiRangeProfilerStop)                       \
    X(cuptiRangeProfilerDecodeData)                 \
    X(cuptiRangeProfilerGetCounterDataSize)         \
    X(cuptiRangeProfilerCounterDataImageInitialize) \
    X(cuptiRangeProfilerGetCounterDataInfo)

/* Each list is filled from its first member on. */
struct prof_cuda_functions {
    PROF_CUDA_DRIVER_FUNCTIONS(PROF_FUNCTION_POINTER)
    PROF_CUPTI_FUNCTIONS(PROF_FUNCTION_POINTER)
    PROF_CUPTI_PROFILER_FUNCTIONS(PROF_FUNCTION_POINTER)
    bool has_profiler;
};

extern struct prof_cuda_functions prof_cuda;

/* The first opens the driver alone, the second CUPTI too. Neither initialises CUDA, and what they
 * open stays open. If they return false, `status` says why. */
bool prof_cuda_open_driver(struct prof_source_status *status);
bool prof_cuda_open(struct prof_source_status *status);

void prof_cuda_libraries_forget(void);

#endif

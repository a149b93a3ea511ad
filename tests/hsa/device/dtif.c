/* With HSA_ENABLE_DTIF=1, ROCr 7 opens libdtif.so in place of its built-in libhsakmt and of libdrm.
 * That works for a runtime without a symbol table too. It wants all of these names to be there. */
#include "internal.h"

#ifdef ROCR_6

EXPORTED const char *DtifCreate(const char *client)
{
    return client;
}

EXPORTED void DtifDestroy(void)
{
}

#define REFUSE(name, status) \
    EXPORTED int name(void)  \
    {                        \
        return status;       \
    }
#define REFUSE_THUNK_CALL(name) REFUSE(hsaKmt##name, HSAKMT_STATUS_NOT_SUPPORTED)

REFUSE(amdgpu_bo_cpu_map, -1)
REFUSE(amdgpu_bo_export, -1)
REFUSE(amdgpu_bo_free, -1)
REFUSE(amdgpu_bo_import, -1)
REFUSE(amdgpu_bo_va_op, -1)
REFUSE(amdgpu_device_deinitialize, -1)
REFUSE(amdgpu_device_initialize, -1)
REFUSE(drmCommandWriteRead, -1)

REFUSE_THUNK_CALL(CheckRuntimeDebugSupport)
REFUSE_THUNK_CALL(DbgAddressWatch)
REFUSE_THUNK_CALL(DbgDisable)
REFUSE_THUNK_CALL(DbgEnable)
REFUSE_THUNK_CALL(DbgGetDeviceData)
REFUSE_THUNK_CALL(DbgGetQueueData)
REFUSE_THUNK_CALL(DbgRegister)
REFUSE_THUNK_CALL(DbgUnregister)
REFUSE_THUNK_CALL(DbgWavefrontControl)
REFUSE_THUNK_CALL(DebugTrapIoctl)
REFUSE_THUNK_CALL(GetQueueInfo)
REFUSE_THUNK_CALL(MapGraphicHandle)
REFUSE_THUNK_CALL(PcSamplingSupport)
REFUSE_THUNK_CALL(PmcAcquireTraceAccess)
REFUSE_THUNK_CALL(PmcGetCounterProperties)
REFUSE_THUNK_CALL(PmcQueryTrace)
REFUSE_THUNK_CALL(PmcRegisterTrace)
REFUSE_THUNK_CALL(PmcReleaseTraceAccess)
REFUSE_THUNK_CALL(PmcStartTrace)
REFUSE_THUNK_CALL(PmcStopTrace)
REFUSE_THUNK_CALL(PmcUnregisterTrace)
REFUSE_THUNK_CALL(ProcessVMRead)
REFUSE_THUNK_CALL(ProcessVMWrite)
REFUSE_THUNK_CALL(QueryEventState)
REFUSE_THUNK_CALL(RegisterGraphicsHandleToNodesExt)
REFUSE_THUNK_CALL(RegisterMemory)
REFUSE_THUNK_CALL(RegisterMemoryToNodes)
REFUSE_THUNK_CALL(ResetEvent)
REFUSE_THUNK_CALL(ReturnAsanHeaderPage)
REFUSE_THUNK_CALL(UnmapGraphicHandle)

#endif

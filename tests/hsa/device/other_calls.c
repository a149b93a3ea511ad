/* Calls that need no work here, and those for things that this device does not have. The runtime
 * binds them all as it loads. None reads its arguments, so none declares them. */
#include "internal.h"

#define ANSWER(name, status)           \
    THUNK_CALL hsaKmt##name(void)      \
    {                                  \
        return HSAKMT_STATUS_##status; \
    }

ANSWER(CloseKFD, SUCCESS)
ANSWER(GetTileConfig, SUCCESS)
ANSWER(ReleaseSystemProperties, SUCCESS)
ANSWER(RuntimeDisable, SUCCESS)
ANSWER(RuntimeEnable, SUCCESS)
ANSWER(SetMemoryPolicy, SUCCESS)
ANSWER(SetQueueCUMask, SUCCESS)
ANSWER(UnmapMemoryToGPU, SUCCESS)
ANSWER(UpdateQueue, SUCCESS)

ANSWER(AllocQueueGWS, SUCCESS)
ANSWER(ExportDMABufHandle, NOT_SUPPORTED)
ANSWER(OpenSMI, NOT_SUPPORTED)
ANSWER(RegisterGraphicsHandleToNodes, NOT_SUPPORTED)
ANSWER(RegisterSharedHandle, NOT_SUPPORTED)
ANSWER(RegisterSharedHandleToNodes, NOT_SUPPORTED)
ANSWER(ReplaceAsanHeaderPage, NOT_SUPPORTED)
ANSWER(SVMGetAttr, NOT_SUPPORTED)
ANSWER(SVMSetAttr, NOT_SUPPORTED)
ANSWER(SetXNACKMode, NOT_SUPPORTED)
ANSWER(ShareMemory, NOT_SUPPORTED)

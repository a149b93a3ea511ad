/* What the machine consists of. */
#include "internal.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SIMDS_PER_UNIT = 4,
    LDS_KIB = 64,
    CACHE_LEVELS = 2
};

static uint32_t gpu_count(void)
{
    const char *setting = getenv(SIMULATED_GPU_COUNT);
    unsigned long count = setting ? strtoul(setting, NULL, 10) : SIMULATED_GPUS;
    return count < SIMULATED_GPUS ? (uint32_t)count : SIMULATED_GPUS;
}

static const struct simulated_model *model;

const struct simulated_model *the_model(void)
{
    return model;
}

THUNK_CALL hsaKmtOpenKFD(void)
{
    const char *architecture = getenv(SIMULATED_MODEL);
    model = simulated_model_named(architecture ? architecture : "gfx90a");
    if (!model) {
        fprintf(stderr, "%s names no simulated GPU\n", SIMULATED_MODEL);
        return HSAKMT_STATUS_ERROR;
    }
    journal_open();
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetVersion(HsaVersionInfo *version)
{
    *version =
        (HsaVersionInfo){.KernelInterfaceMajorVersion = 1, .KernelInterfaceMinorVersion = 11};
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtAcquireSystemProperties(HsaSystemProperties *system)
{
    *system = (HsaSystemProperties){.NumNodes = 1 + gpu_count()};
    return HSAKMT_STATUS_SUCCESS;
}

static void set_name(HsaNodeProperties *node, const char *name)
{
    for (size_t i = 0; name[i]; i++)
        node->MarketingName[i] = (unsigned char)name[i];
}

static void describe_cpu(HsaNodeProperties *node)
{
    *node = (HsaNodeProperties){.NumCPUCores = 2,
                                .NumMemoryBanks = 1,
                                .NumCaches = CACHE_LEVELS,
                                .NumIOLinks = getenv(SIMULATED_SMALL_BAR) ? 0 : gpu_count(),
                                .MaxEngineClockMhzCCompute = 2000};
    set_name(node, "Simulated CPU");
}

static void describe_gpu(uint32_t gpu, HsaNodeProperties *node)
{
    *node = (HsaNodeProperties){
        .NumFComputeCores = model->compute_units * SIMDS_PER_UNIT,
        .NumSIMDPerCU = SIMDS_PER_UNIT,
        .NumSdmaEngines = 2,
        .NumCUPerArray = model->compute_units / model->xccs / SIMULATED_ENGINES,
        .NumArrays = 1,
        .NumShaderBanks = model->xccs * SIMULATED_ENGINES,
        .NumMemoryBanks = 3,
        .NumCaches = CACHE_LEVELS,
        .NumIOLinks = 1,
        .NumCpQueues = 24,
        .NumGws = 64,
        .FComputeIdLo = 0x80000000 + gpu * 0x1000,
        .Capability.ui32 = {.DoorbellType = 2, .SRAM_EDCSupport = 1},
        .EngineId.ui32 = {.Major = 9,
                          .Minor = model->minor_version,
                          .Stepping = model->stepping,
                          .uCode = 70},
        .MaxWavesPerSIMD = 8,
        .MaxSlotsScratchCU = 32,
        .WaveFrontSize = 64,
        .LDSSizeInKB = LDS_KIB,
        .LocalMemSize = SIMULATED_MEMORY_BYTES,
        .MaxEngineClockMhzFCompute = SIMULATED_CLOCK_MHZ,
        .VendorId = 0x1002,
        .DeviceId = (HSAuint16)model->pci_device,
        .Domain = SIMULATED_PCI_DOMAIN,
        /* Bus, device and function. The second GPU has all three, so that a mix-up shows. */
        .LocationId = (SIMULATED_FIRST_PCI_BUS + gpu) << 8 | (gpu * 2) << 3 | gpu,
        .UniqueID = 0x1234 + gpu};
#ifdef ROCR_6
    node->NumXcc = model->xccs;
    node->FamilyID = 141;
    node->KFDGpuID = 1000 + gpu;
#endif
    set_name(node, model->name);
}

THUNK_CALL hsaKmtGetNodeProperties(HSAuint32 node, HsaNodeProperties *properties)
{
    if (node == CPU_NODE)
        describe_cpu(properties);
    else
        describe_gpu(GPU_OF_NODE(node), properties);
    return HSAKMT_STATUS_SUCCESS;
}

/* HIP insists on data caches, for the CPU too. */
THUNK_CALL hsaKmtGetNodeCacheProperties(HSAuint32 node, HSAuint32 processor, HSAuint32 count,
                                        HsaCacheProperties *caches)
{
    for (uint32_t level = 0; level < count; level++) {
        caches[level] = (HsaCacheProperties){
            .ProcessorIdLow = processor,
            .CacheLevel = level + 1,
            .CacheSize = level == 0 ? 16 : 8192,
            .CacheLineSize = 64,
            .CacheType.ui32 = {.Data = 1, .CPU = node == CPU_NODE, .HSACU = node != CPU_NODE}};
    }
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetNodeMemoryProperties(HSAuint32 node, HSAuint32 count,
                                         HsaMemoryProperties *banks)
{
    /* The runtime makes no queue unless the apertures lie above 4 GiB. */
    const HsaMemoryProperties all[] = {
        {.HeapType = node == CPU_NODE ? HSA_HEAPTYPE_SYSTEM : HSA_HEAPTYPE_FRAME_BUFFER_PUBLIC,
         .SizeInBytes = SIMULATED_MEMORY_BYTES,
         .Width = 4096,
         .MemoryClockMax = 1600},
        {.HeapType = HSA_HEAPTYPE_GPU_LDS,
         .SizeInBytes = LDS_KIB * 1024,
         .VirtualBaseAddress = UINT64_C(1) << 48},
        {.HeapType = HSA_HEAPTYPE_GPU_SCRATCH,
         .SizeInBytes = SIMULATED_MEMORY_BYTES,
         .VirtualBaseAddress = UINT64_C(2) << 48}};
    for (uint32_t i = 0; i < count && i < sizeof all / sizeof all[0]; i++)
        banks[i] = all[i];
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetNodeIoLinkProperties(HSAuint32 node, HSAuint32 count,
                                         HsaIoLinkProperties *links)
{
    for (uint32_t i = 0; i < count; i++) {
        links[i] = (HsaIoLinkProperties){.IoLinkType = HSA_IOLINKTYPE_PCIEXPRESS,
                                         .NodeFrom = node,
                                         .NodeTo = node == CPU_NODE ? 1 + i : CPU_NODE,
                                         .Weight = 20};
    }
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetXNACKMode(HSAint32 *enabled)
{
    *enabled = 0;
    return HSAKMT_STATUS_SUCCESS;
}

/* That is AMD's own simulator. */
THUNK_CALL hsaKmtModelEnabled(bool *is_enabled)
{
    *is_enabled = false;
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetRuntimeCapabilities(HSAuint32 *capabilities)
{
    *capabilities = 0;
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtGetAMDGPUDeviceHandle(HSAuint32 node, void **handle)
{
    (void)node;
    *handle = NULL;
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtAvailableMemory(HSAuint32 node, HSAuint64 *bytes)
{
    (void)node;
    *bytes = SIMULATED_MEMORY_BYTES;
    return HSAKMT_STATUS_SUCCESS;
}

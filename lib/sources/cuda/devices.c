#include "sources/cuda/devices.h"

#include "sources/gpu/agents.h"

#include <ctype.h>
#include <stdio.h>

#define CACHED_DEVICES 64

const prof_pc_config prof_cuda_pc_config = {.size = sizeof prof_cuda_pc_config,
                                            .method = PROF_PC_STOCHASTIC,
                                            .unit = PROF_PC_CYCLES,
                                            .min_interval = UINT64_C(1) << 5,
                                            .max_interval = UINT64_C(1) << 31,
                                            .flags = PROF_PC_POWER_OF_TWO};

static uint32_t attribute(uint32_t device, CUdevice_attribute which)
{
    int value = 0;
    prof_cuda.cuDeviceGetAttribute(&value, which, (CUdevice)device);
    return (uint32_t)value;
}

static prof_arg property(const char *key, uint64_t value)
{
    return (prof_arg){.key = key, .type = PROF_ARG_UINT, .value.u = value};
}

static uint32_t add_agent(uint32_t device)
{
    char name[256] = "";
    if (prof_cuda.cuDeviceGetName(name, sizeof name, (CUdevice)device) != CUDA_SUCCESS)
        return 0;

    char architecture[32];
    snprintf(architecture, sizeof architecture, "sm_%u%u",
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));

    /* In lower case, as sysfs has it. */
    char pci_address[32] = "";
    prof_cuda.cuDeviceGetPCIBusId(pci_address, sizeof pci_address, (CUdevice)device);
    for (char *letter = pci_address; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);

    size_t memory_bytes = 0;
    prof_cuda.cuDeviceTotalMem(&memory_bytes, (CUdevice)device);

    const prof_arg properties[] = {
        property("clock_mhz", prof_cuda_clock_mhz(device)),
        property("l2_bytes", attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
        property("max_workgroup_size",
                 attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
    };
    prof_agent_info agent = {.type = PROF_AGENT_GPU,
                             .index = device,
                             .name = name,
                             .vendor = "NVIDIA",
                             .architecture = architecture,
                             .pci_address = pci_address[0] ? pci_address : NULL,
                             .compute_units =
                                 attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                             .wave_size = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE),
                             .memory_bytes = memory_bytes,
                             .properties = properties,
                             .property_count = sizeof properties / sizeof *properties};
    return prof_gpu_agent_add(&prof_cuda_vendor, device, &agent);
}

uint32_t prof_cuda_agent(uint32_t device)
{
    static _Atomic uint32_t agents[CACHED_DEVICES];
    if (device >= CACHED_DEVICES)
        return add_agent(device);
    if (!atomic_load(&agents[device]))
        atomic_store(&agents[device], add_agent(device));
    return atomic_load(&agents[device]);
}

uint32_t prof_cuda_device_of(CUcontext context)
{
    uint32_t device = 0;
    prof_cuda.cuptiGetDeviceId(context, &device);
    return device;
}

uint64_t prof_cuda_clock_mhz(uint32_t device)
{
    return attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
}

void prof_cuda_list_agents(void)
{
    struct prof_source_status status;
    int count = 0;
    if (!prof_cuda_open_driver(&status) || prof_cuda.cuInit(0) != CUDA_SUCCESS ||
        prof_cuda.cuDeviceGetCount(&count) != CUDA_SUCCESS)
        return;
    for (int device = 0; device < count; device++)
        prof_cuda_agent((uint32_t)device);
}

size_t prof_cuda_list_pc_configs(const prof_agent_info *agent, prof_pc_config *configs,
                                 size_t capacity)
{
    struct prof_source_status status;
    bool is_volta_or_later =
        attribute(agent->index, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 7;
    if (!is_volta_or_later || !prof_cuda_open(&status))
        return 0;
    if (capacity)
        configs[0] = prof_cuda_pc_config;
    return 1;
}

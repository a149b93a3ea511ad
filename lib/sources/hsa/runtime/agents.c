#include "sources/hsa/runtime/agents.h"

#include "base/arithmetic.h"
#include "sources/gpu/agents.h"

#include <stdio.h>

struct prof_hsa_agents prof_hsa_agents;

static const struct {
    const char *key;
    uint32_t attribute;
} numeric_properties[] = {
    {"driver_node", HSA_AGENT_DRIVER_NODE_ID},
    {"clock_mhz", HSA_AGENT_MAX_CLOCK_FREQUENCY},
    {"cache_line_bytes", HSA_AGENT_CACHELINE_SIZE},
    {"chip_id", HSA_AGENT_CHIP_ID},
    {"shader_engines", HSA_AGENT_NUM_SHADER_ENGINES},
    {"simds_per_compute_unit", HSA_AGENT_NUM_SIMDS_PER_CU},
    {"max_waves_per_compute_unit", HSA_AGENT_MAX_WAVES_PER_CU},
    {"max_workgroup_size", HSA_AGENT_WORKGROUP_MAX_SIZE},
    {"max_queue_size", HSA_AGENT_QUEUE_MAX_SIZE},
    {"memory_bus_bits", HSA_AGENT_MEMORY_WIDTH},
    {"memory_clock_mhz", HSA_AGENT_MEMORY_MAX_FREQUENCY},
};

enum {
    NUMERIC_PROPERTIES = sizeof numeric_properties / sizeof *numeric_properties,
    CPU_PROPERTIES = 3 /* the first ones */
};

struct listing {
    const struct prof_hsa_functions *functions;
    struct prof_hsa_agents *agents;
    struct prof_hsa_agent *agent;
    size_t pool_count;
    uint64_t memory_bytes;
};

struct text {
    char bytes[64];
};

static uint32_t number_of(const struct listing *listing, uint32_t attribute)
{
    uint64_t value = 0;
    HSA_FUNCTION(listing->functions, agent_get_info)(listing->agent->handle, attribute, &value);
    return (uint32_t)value;
}

static struct text text_of(const struct listing *listing, uint32_t attribute)
{
    struct text text = {0};
    HSA_FUNCTION(listing->functions, agent_get_info)(listing->agent->handle, attribute, text.bytes);
    text.bytes[sizeof text.bytes - 1] = '\0';
    return text;
}

/* An agent's global pools are views of the same memory, so their sizes do not add up. */
static hsa_status add_pool(hsa_handle pool, void *data)
{
    struct listing *listing = data;
    hsa_info_getter *get_info = HSA_FUNCTION(listing->functions, amd_memory_pool_get_info);
    uint32_t segment = UINT32_MAX;
    size_t bytes = 0;
    get_info(pool, HSA_POOL_SEGMENT, &segment);
    if (segment != HSA_SEGMENT_GLOBAL)
        return HSA_SUCCESS;
    get_info(pool, HSA_POOL_SIZE, &bytes);
    if (bytes > listing->memory_bytes)
        listing->memory_bytes = bytes;
    if (listing->pool_count == PROF_HSA_MAX_POOLS)
        return HSA_SUCCESS;
    get_info(pool, HSA_POOL_FLAGS, &listing->agent->pool_flags[listing->pool_count]);
    listing->agent->pools[listing->pool_count++] = pool;
    return HSA_SUCCESS;
}

static uint32_t describe(const struct listing *listing)
{
    const struct prof_hsa_agent *agent = listing->agent;
    struct text product = text_of(listing, HSA_AGENT_PRODUCT_NAME);
    struct text vendor = text_of(listing, HSA_AGENT_VENDOR_NAME);
    struct text uuid = text_of(listing, HSA_AGENT_UUID);
    uint32_t location = number_of(listing, HSA_AGENT_BDFID);
    char pci_address[32];
    snprintf(pci_address, sizeof pci_address, "%04x:%02x:%02x.%x",
             number_of(listing, HSA_AGENT_DOMAIN), location >> 8 & 0xFF, location >> 3 & 0x1F,
             location & 7);

    prof_arg properties[NUMERIC_PROPERTIES + 1];
    size_t count = 0;
    for (; count < (agent->is_gpu ? NUMERIC_PROPERTIES : CPU_PROPERTIES); count++)
        properties[count] =
            (prof_arg){.key = numeric_properties[count].key,
                       .type = PROF_ARG_UINT,
                       .value.u = number_of(listing, numeric_properties[count].attribute)};
    if (agent->is_gpu)
        properties[count++] =
            (prof_arg){.key = "uuid", .type = PROF_ARG_STRING, .value.s = uuid.bytes};

    prof_agent_info info = {.type = agent->is_gpu ? PROF_AGENT_GPU : PROF_AGENT_CPU,
                            .index = agent->index,
                            .name = product.bytes[0] ? product.bytes : agent->architecture,
                            .vendor = vendor.bytes,
                            .architecture = agent->is_gpu ? agent->architecture : NULL,
                            .pci_address = agent->is_gpu ? pci_address : NULL,
                            .compute_units = number_of(listing, HSA_AGENT_COMPUTE_UNIT_COUNT),
                            .wave_size = number_of(listing, HSA_AGENT_WAVEFRONT_SIZE),
                            .memory_bytes = listing->memory_bytes,
                            .properties = properties,
                            .property_count = count};
    /* An APU's one node has both a CPU and a GPU. */
    uint64_t key = (uint64_t)number_of(listing, HSA_AGENT_DRIVER_NODE_ID) << 1 | agent->is_gpu;
    return prof_gpu_agent_add(&prof_hsa_vendor, key, &info);
}

static hsa_status add_agent(hsa_handle handle, void *data)
{
    struct listing listing = *(const struct listing *)data;
    struct prof_hsa_agents *agents = listing.agents;
    if (agents->count == PROF_HSA_MAX_AGENTS)
        return HSA_SUCCESS;
    struct prof_hsa_agent *agent = listing.agent = &agents->at[agents->count];
    *agent = (struct prof_hsa_agent){.handle = handle};
    uint32_t device = number_of(&listing, HSA_AGENT_DEVICE);
    if (device != HSA_DEVICE_CPU && device != HSA_DEVICE_GPU)
        return HSA_SUCCESS;

    agent->is_gpu = device == HSA_DEVICE_GPU;
    agent->index =
        (uint32_t)(agent->is_gpu ? agents->gpu_count : agents->count - agents->gpu_count);
    agent->clock_mhz = number_of(&listing, HSA_AGENT_MAX_CLOCK_FREQUENCY);
    agent->xccs = (uint32_t)prof_greater(number_of(&listing, HSA_AGENT_NUM_XCC), 1);
    agent->shader_engines = number_of(&listing, HSA_AGENT_NUM_SHADER_ENGINES);
    struct text name = text_of(&listing, HSA_AGENT_NAME);
    memcpy(agent->architecture, name.bytes, sizeof agent->architecture);
    HSA_FUNCTION(listing.functions, amd_agent_iterate_memory_pools)(handle, add_pool, &listing);
    agent->id = describe(&listing);
    agents->count++;
    agents->gpu_count += agent->is_gpu;
    return HSA_SUCCESS;
}

void prof_hsa_list_agents(const struct prof_hsa_functions *functions,
                          struct prof_hsa_agents *agents)
{
    agents->count = 0;
    agents->gpu_count = 0;
    struct listing listing = {.functions = functions, .agents = agents};
    HSA_FUNCTION(functions, iterate_agents)(add_agent, &listing);
}

const struct prof_hsa_agent *prof_hsa_find_agent(hsa_handle handle)
{
    for (size_t i = 0; i < prof_hsa_agents.count; i++)
        if (prof_hsa_agents.at[i].handle == handle)
            return &prof_hsa_agents.at[i];
    return NULL;
}

uint32_t prof_hsa_pool_owner(hsa_handle pool, bool *is_fine_device_memory)
{
    *is_fine_device_memory = false;
    for (size_t i = 0; i < prof_hsa_agents.count; i++) {
        const struct prof_hsa_agent *agent = &prof_hsa_agents.at[i];
        for (size_t j = 0; j < PROF_HSA_MAX_POOLS; j++) {
            if (agent->pools[j] != pool)
                continue;
            *is_fine_device_memory =
                agent->is_gpu && !(agent->pool_flags[j] & HSA_POOL_COARSE_GRAINED);
            return agent->id;
        }
    }
    return 0;
}

hsa_handle prof_hsa_pool_with(const struct prof_hsa_agent *agent, uint32_t flag)
{
    for (size_t i = 0; i < PROF_HSA_MAX_POOLS; i++)
        if (agent->pool_flags[i] & flag)
            return agent->pools[i];
    return 0;
}

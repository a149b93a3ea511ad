/* Agents, and which events they have. */
#include "internal.h"

#include <hsa/hsa_ext_amd.h>

enum {
    MOST_AGENTS = 1024,
    /* The real library takes this many of a compute unit's blocks, whatever the GPU has. */
    MOST_UNITS_PER_ARRAY = 16,
    /* Older headers lack it. */
    AGENT_INFO_NUM_XCC = 0xa111
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent agents[MOST_AGENTS];
static size_t agent_count;

static struct agent agent_from(const struct aql_agent *info)
{
    uint32_t arrays = info->engines * info->arrays_per_engine;
    return (struct agent){.model = simulated_model_named(info->architecture),
                          .xccs = info->xccs,
                          .engines = info->engines / info->xccs,
                          .units_per_array = (info->compute_units + arrays - 1) / arrays};
}

hsa_status_t aqlprofile_register_agent(struct aql_handle *handle, const struct aql_agent *agent)
{
    if (!agent)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    pthread_mutex_lock(&lock);
    bool has_room = agent_count < MOST_AGENTS;
    if (has_room) {
        handle->handle = agent_count;
        agents[agent_count++] = agent_from(agent);
    }
    pthread_mutex_unlock(&lock);
    return has_room ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t aqlprofile_register_agent_info(struct aql_handle *handle, const void *agent,
                                            uint32_t version)
{
    return aqlprofile_register_agent(handle, version == 1 || version == 2 ? agent : NULL);
}

bool agent_registered(struct aql_handle handle, struct agent *agent)
{
    pthread_mutex_lock(&lock);
    *agent = handle.handle < agent_count ? agents[handle.handle] : (struct agent){0};
    pthread_mutex_unlock(&lock);
    return agent->model != NULL;
}

static uint32_t number_of(hsa_agent_t agent, int attribute)
{
    uint32_t number = 0;
    hsa_status_t status = hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &number);
    return status == HSA_STATUS_SUCCESS && number ? number : 1;
}

bool agent_of_runtime(hsa_agent_t handle, struct agent *agent)
{
    char name[64] = "";
    hsa_agent_get_info(handle, HSA_AGENT_INFO_NAME, name);
    *agent = agent_from(&(struct aql_agent){
        .architecture = name,
        .xccs = number_of(handle, AGENT_INFO_NUM_XCC),
        .engines = number_of(handle, HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES),
        .compute_units = number_of(handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
        .arrays_per_engine = number_of(handle, HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE)});
    return agent->model != NULL;
}

const struct counter_block *block_numbered(uint32_t id)
{
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        if (counter_blocks[i].id == id)
            return &counter_blocks[i];
    return NULL;
}

static uint32_t accepted_instances(const struct agent *agent, const struct counter_block *block)
{
    uint32_t instances = simulated_units(agent->model, block->id).instance;
    return is_in_engines(block) && instances > 1 ? MOST_UNITS_PER_ARRAY : instances;
}

uint32_t block_instances(const struct agent *agent, const struct counter_block *block)
{
    uint32_t accepted = accepted_instances(agent, block);
    bool is_cut = is_in_engines(block) && agent->units_per_array < accepted;
    return is_cut ? agent->units_per_array + 1 : accepted;
}

int counter_for(const struct aql_event *events, size_t index)
{
    const struct counter_block *block = block_numbered(events[index].block);
    uint32_t taken = 0;
    for (size_t i = 0; i < index; i++)
        taken +=
            events[i].block == events[index].block && events[i].instance == events[index].instance;
    return block && taken < block->counters ? (int)taken : -1;
}

/* Like the real one, it does not look at the event's number. */
hsa_status_t aqlprofile_validate_pmc_event(struct aql_handle agent, const struct aql_event *event,
                                           bool *is_valid)
{
    struct agent known;
    const struct counter_block *block = block_numbered(event->block);
    *is_valid = agent_registered(agent, &known) && block &&
                event->instance < accepted_instances(&known, block);
    return *is_valid ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

static hsa_status_t find_block(const struct agent *agent, struct aql_block_query *query)
{
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        if (strcmp(counter_blocks[i].name, query->name) == 0) {
            query->block = counter_blocks[i].id;
            query->instances = block_instances(agent, &counter_blocks[i]);
            return HSA_STATUS_SUCCESS;
        }
    }
    return HSA_STATUS_ERROR;
}

hsa_status_t aqlprofile_get_pmc_info(const struct aql_pmc_profile *profile,
                                     enum aql_attribute attribute, void *value)
{
    struct agent agent;
    if (!profile || !agent_registered(profile->agent, &agent))
        return HSA_STATUS_ERROR;
    if (attribute == AQL_BLOCK_ID)
        return find_block(&agent, value);
    if (attribute != AQL_BLOCK_COUNTERS)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;

    const struct counter_block *block = block_numbered(profile->events[0].block);
    if (!block || profile->events[0].instance >= accepted_instances(&agent, block))
        return HSA_STATUS_ERROR;
    *(uint32_t *)value = block->counters;
    return HSA_STATUS_SUCCESS;
}

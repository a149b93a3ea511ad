/* The runtime's CPUs and GPUs. */
#ifndef PROF_SOURCES_HSA_RUNTIME_AGENTS_H
#define PROF_SOURCES_HSA_RUNTIME_AGENTS_H

#include "sources/hsa/runtime/runtime.h"

#define PROF_HSA_MAX_AGENTS 256
#define PROF_HSA_MAX_POOLS 8

struct prof_hsa_agent {
    hsa_handle handle;
    uint32_t id;
    uint32_t index; /* among those of its type */
    uint32_t clock_mhz;
    uint32_t xccs;           /* at least 1 */
    uint32_t shader_engines; /* in all of those */
    bool is_gpu;
    char architecture[64];
    hsa_handle pools[PROF_HSA_MAX_POOLS]; /* the rest are 0; also its regions' handles */
    uint32_t pool_flags[PROF_HSA_MAX_POOLS];
};

struct prof_hsa_agents {
    size_t count;
    size_t gpu_count;
    struct prof_hsa_agent at[PROF_HSA_MAX_AGENTS];
};

/* Those of the hooked runtime. Written only while it starts. */
extern struct prof_hsa_agents prof_hsa_agents;

/* Lists and describes those of a running runtime. Ids stay the same when it is restarted. */
void prof_hsa_list_agents(const struct prof_hsa_functions *functions,
                          struct prof_hsa_agents *agents);

/* NULL, or for the id 0, if there is none. */
const struct prof_hsa_agent *prof_hsa_find_agent(hsa_handle handle);
uint32_t prof_hsa_pool_owner(hsa_handle pool, bool *is_fine_device_memory);
hsa_handle prof_hsa_pool_with(const struct prof_hsa_agent *agent, uint32_t flag);

/* Its place among prof_hsa_agents. */
static inline size_t prof_hsa_agent_number(const struct prof_hsa_agent *agent)
{
    return (size_t)(agent - prof_hsa_agents.at);
}

#endif

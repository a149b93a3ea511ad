#include "sources/gpu/agents.h"

#include "base/error.h"
#include "base/sized.h"
#include "model/record.h"
#include "session/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PC_CONFIGS = 16
};

struct agent {
    _Atomic(struct agent *) next;
    const struct prof_gpu_vendor *vendor;
    uint64_t key;
    prof_agent_info info; /* last, since its properties and texts follow it */
};

/* The list only grows, so only adding takes the mutex. */
static _Atomic(struct agent *) agents;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static struct prof_names names;

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static bool is_listed;

static struct agent *copy_agent(prof_agent_info info, uint32_t id)
{
    info.header = (prof_record){.size = sizeof info, .kind = PROF_KIND_AGENT};
    info.id = id ? id : prof_source_new_id(PROF_KIND_AGENT);
    info.node = PROF_OWN_NODE;

    struct prof_bytes scratch = {0};
    union prof_any_record record;
    struct agent *agent = NULL;
    if (prof_record_import(&info.header, &names, &scratch, &record) == 0) {
        size_t size = prof_record_deep_size(&record.header);
        agent = calloc(1, sizeof *agent + size);
        if (agent)
            prof_record_deep_copy(&record.header, size,
                                  (char *)agent + offsetof(struct agent, info));
    }
    prof_bytes_free(&scratch);
    return agent;
}

static bool are_equal(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
}

static bool is_same_device(const struct agent *entry, const prof_agent_info *seen)
{
    if (seen->pci_address)
        return are_equal(entry->info.pci_address, seen->pci_address);
    return !entry->vendor && !entry->info.pci_address && are_equal(entry->info.name, seen->name);
}

/* The id that the device got before any vendor knew it, or 0. Partitions of a GPU share its
 * address, and only the first of them inherits that id. */
static uint32_t id_to_inherit(const prof_agent_info *agent)
{
    uint32_t id = 0;
    for (struct agent *entry = atomic_load(&agents); entry && agent->pci_address;
         entry = atomic_load(&entry->next))
        if (is_same_device(entry, agent))
            id = entry->vendor ? 0 : entry->info.id;
    return id;
}

/* `vendor` is NULL for a device that only the counters know. */
uint32_t prof_gpu_agent_add(const struct prof_gpu_vendor *vendor, uint64_t key,
                            const prof_agent_info *agent)
{
    pthread_mutex_lock(&adding);
    _Atomic(struct agent *) *link = &agents;
    struct agent *entry = atomic_load(link);
    while (entry && !(vendor ? entry->vendor == vendor && entry->key == key
                             : is_same_device(entry, agent))) {
        link = &entry->next;
        entry = atomic_load(link);
    }
    if (!entry && (entry = copy_agent(*agent, id_to_inherit(agent)))) {
        entry->vendor = vendor;
        entry->key = key;
        prof_source_keep_description(&entry->info.header);
        atomic_store(link, entry);
    }
    pthread_mutex_unlock(&adding);
    return entry ? entry->info.id : 0;
}

uint32_t prof_gpu_agent_of_device(const prof_agent_info *seen)
{
    return prof_gpu_agent_add(NULL, 0, seen);
}

static const struct agent *first_agent(void)
{
    pthread_mutex_lock(&listing);
    for (const struct prof_gpu_vendor *const *vendor = prof_gpu_vendors; *vendor && !is_listed;
         vendor++)
        if ((*vendor)->list_agents)
            (*vendor)->list_agents();
    is_listed = true;
    pthread_mutex_unlock(&listing);
    return atomic_load(&agents);
}

int prof_gpu_agent_at(uint32_t index, const prof_agent_info **agent)
{
    if (!agent)
        return PROF_FAIL(EINVAL, "the place for the agent is NULL");
    *agent = NULL;
    uint32_t count = 0;
    for (const struct agent *entry = first_agent(); entry; entry = atomic_load(&entry->next)) {
        if (entry->vendor && count++ == index) {
            *agent = &entry->info;
            return 0;
        }
    }
    return PROF_FAIL(ERANGE, "there is no agent at index %u: the GPU runtimes know %u", index,
                     count);
}

int prof_gpu_pc_config_at(uint32_t agent, uint32_t index, prof_pc_config *config)
{
    const struct agent *entry = first_agent();
    while (entry && (!entry->vendor || entry->info.id != agent))
        entry = atomic_load(&entry->next);
    if (!entry)
        return PROF_FAIL(ENODEV, "no agent has the id %u", agent);

    prof_pc_config configs[MAX_PC_CONFIGS] = {0};
    size_t count = 0;
    if (entry->vendor->list_pc_configs)
        count = entry->vendor->list_pc_configs(&entry->info, configs, MAX_PC_CONFIGS);
    if (index >= count || index >= MAX_PC_CONFIGS)
        return PROF_FAIL(ERANGE, "agent %u has %zu PC sampling configurations", agent, count);
    return prof_sized_write(config, &configs[index], sizeof *configs, "prof_pc_config");
}

void prof_gpu_agents_forget(void)
{
    pthread_mutex_init(&adding, NULL);
    pthread_mutex_init(&listing, NULL);
    pthread_mutex_init(&names.texts.mutex, NULL);
}

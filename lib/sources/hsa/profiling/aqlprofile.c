#include "sources/hsa/profiling/aqlprofile.h"

#include "base/arithmetic.h"
#include "base/module.h"
#include "sources/hsa/runtime/library.h"

#include <stdio.h>

#define LIBRARY_NAME "libhsa-amd-aqlprofile64.so.1"

/* The flags with which the library asks for memory. */
enum {
    FOR_HOST_TOO = 2,
    HINT_SHIFT = 2,
    HINT_MASK = 0x3F,
    HINT_UNCACHED = 2
};

struct prof_aql prof_aql;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool has_agents;
static _Atomic bool has_stale_agents;
static struct enabling {
    void *commands;
    union hsa_packet packet;
} enablings[PROF_HSA_MAX_AGENTS];

static void bind_part(void *library, const char *names, void *part, size_t size)
{
    if (prof_bind_functions(library, names, part))
        memset(part, 0, size);
}

#define AQL(name) "aqlprofile_" #name "\0"

void prof_aql_load(void)
{
    static bool is_bound;
    void *library = prof_hsa_load_companion(LIBRARY_NAME);
    struct prof_aql found;
    bind_part(library,
              AQL(register_agent)
                  AQL(get_pmc_info) "hsa_ven_amd_aqlprofile_get_info\0" AQL(pmc_create_packets)
                      AQL(pmc_iterate_data) AQL(pmc_delete_packets),
              &found.pmc, sizeof found.pmc);
    bind_part(library,
              AQL(att_create_packets) AQL(att_codeobj_marker) AQL(att_iterate_data)
                  AQL(att_delete_packets),
              &found.att, sizeof found.att);
    bind_part(library,
              AQL(spm_is_event_supported) AQL(spm_create_packets) AQL(spm_start)
                  AQL(spm_decode_stream_v1) AQL(spm_stop) AQL(spm_delete_packets),
              &found.spm, sizeof found.spm);
    /* Written once, and read only by threads that have been here since. */
    pthread_mutex_lock(&mutex);
    if (library && !is_bound)
        prof_aql = found;
    is_bound |= library != NULL;
    pthread_mutex_unlock(&mutex);
}

bool prof_aql_judge(bool has_function, const char *release, struct prof_source_status *status)
{
    /* ROCm 5 cannot take the long rewrites either; see throttle.h. */
    const bool is_old = prof_hsa.layout.is_before_rocm_6;
    if (has_function && prof_aql.pmc.create && !is_old)
        return true;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                           is_old ? "this HSA runtime is that of ROCm 5"
                                  : LIBRARY_NAME " is not installed, or is too old for this",
                           NULL);
    snprintf(status->remedy, sizeof status->remedy,
             "use %s or later, with its package hsa-amd-aqlprofile, and name it in ROCM_PATH",
             release);
    return false;
}

static uint32_t attribute_of(const struct prof_hsa_agent *gpu, uint32_t attribute)
{
    uint32_t value = 0;
    HSA(agent_get_info)(gpu->handle, attribute, &value);
    return value ? value : 1;
}

bool prof_aql_register(const struct prof_hsa_agent *gpu, hsa_handle *registered)
{
    const struct aql_agent_info info = {
        .architecture = gpu->architecture,
        .xccs = gpu->xccs,
        .shader_engines = gpu->shader_engines,
        .compute_units = attribute_of(gpu, HSA_AGENT_COMPUTE_UNIT_COUNT),
        .arrays_per_engine = attribute_of(gpu, HSA_AGENT_NUM_SHADER_ARRAYS_PER_ENGINE)};
    return prof_aql.pmc.register_agent(registered, &info) == HSA_SUCCESS;
}

/* The first agent is a CPU. Its pool for kernel arguments is the one that GPUs do not cache. */
static hsa_handle pool_for(const struct prof_hsa_agent *gpu, uint32_t flags)
{
    if (!(flags & FOR_HOST_TOO))
        return prof_hsa_pool_with(gpu, HSA_POOL_COARSE_GRAINED);
    const bool is_uncached = (flags >> HINT_SHIFT & HINT_MASK) == HINT_UNCACHED;
    return prof_hsa_pool_with(&prof_hsa_agents.at[0],
                              is_uncached ? HSA_POOL_FOR_ARGUMENTS : HSA_POOL_FINE_GRAINED);
}

hsa_status prof_aql_allocate(void **memory, uint64_t bytes, uint32_t flags, void *data)
{
    const struct prof_hsa_agent *gpu = data;
    *memory = NULL;
    if (!bytes)
        return HSA_SUCCESS;
    /* Releases that do not know the flag make all memory executable. */
    const hsa_handle pool = pool_for(gpu, flags);
    hsa_status status = HSA(amd_memory_pool_allocate)(pool, bytes, HSA_POOL_EXECUTABLE, memory);
    if (status != HSA_SUCCESS)
        status = HSA(amd_memory_pool_allocate)(pool, bytes, 0, memory);
    if (status != HSA_SUCCESS)
        return status;
    if (flags & FOR_HOST_TOO)
        memset(*memory, 0, bytes);
    const hsa_handle agents[] = {gpu->handle, prof_hsa_agents.at[0].handle};
    status = HSA(amd_agents_allow_access)(PROF_LENGTH_OF(agents), agents, NULL, *memory);
    if (status != HSA_SUCCESS) {
        prof_aql_free(*memory, data);
        *memory = NULL;
    }
    return status;
}

void prof_aql_free(void *memory, void *gpu)
{
    (void)gpu;
    if (memory)
        HSA(amd_memory_pool_free)(memory);
}

/* Not hsa_memory_copy: that can queue behind a copy of the program's, which waits for a kernel,
 * which waits for its turn until this is done. */
hsa_status prof_aql_copy(void *to, const void *from, size_t bytes, void *gpu)
{
    (void)gpu;
    if (bytes)
        memcpy(to, from, bytes);
    return HSA_SUCCESS;
}

bool prof_aql_can_read_device(const struct prof_hsa_agent *gpu, struct prof_source_status *status)
{
    uint32_t access = HSA_POOL_NEVER_ALLOWED;
    HSA(amd_agent_memory_pool_get_info)
    (prof_hsa_agents.at[0].handle, pool_for(gpu, 0), HSA_POOL_ACCESS, &access);
    if (access == HSA_POOL_NEVER_ALLOWED)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "the CPU cannot read the GPU's memory, which has no large BAR",
                               "turn on Above 4G Decoding and Resizable BAR in the firmware");
    return access != HSA_POOL_NEVER_ALLOWED;
}

/* At its first such call the library has the runtime load it once more, by another name, and lists
 * the agents for good. */
bool prof_aql_can_take_agents(struct prof_source_status *status)
{
    hsa_any_function *table[1];
    if (atomic_load(&has_stale_agents))
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "the HSA runtime was restarted, which aqlprofile cannot follow",
                               "call hsa_init once more at the start, so that it stays up");
    else if (HSA(system_get_major_extension_table)(HSA_EXTENSION_AQLPROFILE, 1, sizeof table,
                                                   table) != HSA_SUCCESS)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "the HSA runtime cannot load libhsa-amd-aqlprofile64.so",
                               "add the folder of that library to LD_LIBRARY_PATH");
    else
        atomic_store(&has_agents, true);
    return status->state != PROF_SOURCE_UNAVAILABLE;
}

/* The first call gives the size of the commands, and the second writes them. */
static void make_enabling(const struct prof_hsa_agent *gpu, struct enabling *enabling)
{
    struct aql_first_profile profile = {.agent = gpu->handle};
    if (prof_aql.pmc.get_first_info(&profile, AQL_INFO_ENABLE_COMMAND, NULL) != HSA_SUCCESS ||
        prof_aql_allocate(&profile.commands, profile.command_bytes, FOR_HOST_TOO, (void *)gpu) !=
            HSA_SUCCESS)
        return;
    if (prof_aql.pmc.get_first_info(&profile, AQL_INFO_ENABLE_COMMAND, &enabling->packet) ==
        HSA_SUCCESS)
        enabling->commands = profile.commands;
    else
        prof_aql_free(profile.commands, NULL);
}

bool prof_aql_enabling_packet(const struct prof_hsa_agent *gpu, union hsa_packet *packet)
{
    struct enabling *enabling = &enablings[prof_hsa_agent_number(gpu)];
    pthread_mutex_lock(&mutex);
    if (!enabling->commands)
        make_enabling(gpu, enabling);
    const bool is_made = enabling->commands != NULL;
    *packet = prof_aql_finish_packet(enabling->packet);
    pthread_mutex_unlock(&mutex);
    return is_made;
}

void prof_aql_clear(void)
{
    atomic_store(&has_stale_agents, atomic_load(&has_agents));
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < prof_hsa_agents.count; i++) {
        prof_aql_free(enablings[i].commands, NULL);
        enablings[i] = (struct enabling){0};
    }
    pthread_mutex_unlock(&mutex);
}

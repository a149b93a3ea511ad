/* AMD's aqlprofile library, version 2 of its interface. It makes the packets that program a GPU's
 * counters and thread trace, and reads what they leave in memory. It submits nothing. */
#ifndef PROF_SOURCES_HSA_PROFILING_AQLPROFILE_H
#define PROF_SOURCES_HSA_PROFILING_AQLPROFILE_H

#include "sources/hsa/runtime/agents.h"

struct aql_event {
    uint32_t instance;
    uint32_t number;
    uint32_t flags;
    uint32_t block;
};

/* The callbacks for memory. Their data is the prof_hsa_agent. */
typedef hsa_status aql_allocator(void **memory, uint64_t bytes, uint32_t flags, void *gpu);
typedef void aql_deallocator(void *memory, void *gpu);
typedef hsa_status aql_copier(void *to, const void *from, size_t bytes, void *gpu);
aql_allocator prof_aql_allocate;
aql_deallocator prof_aql_free;
aql_copier prof_aql_copy;

/* Whether the copier can serve for memory that is only the device's. False, with the reason. */
bool prof_aql_can_read_device(const struct prof_hsa_agent *gpu, struct prof_source_status *status);

struct aql_agent_info {
    const char *architecture;
    uint32_t xccs;
    uint32_t shader_engines;
    uint32_t compute_units;
    uint32_t arrays_per_engine;
};

struct aql_pmc_profile {
    hsa_handle agent; /* as registered */
    const struct aql_event *events;
    uint32_t event_count;
};

struct aql_block_query {
    const char *name;
    uint32_t block;
    uint32_t instances;
};

/* Version 1's profile, of which only these are used. */
struct aql_first_profile {
    hsa_handle agent;
    uint64_t unused[7];
    void *commands;
    uint32_t command_bytes;
};

struct aql_packets {
    union hsa_packet start;
    union hsa_packet stop;
    union hsa_packet read; /* only counters have one */
};

struct aql_att_parameter {
    uint32_t name;
    uint32_t value;
};

struct aql_att_profile {
    hsa_handle agent; /* the runtime's */
    const struct aql_att_parameter *parameters;
    uint32_t parameter_count;
};

struct aql_code_object {
    uint64_t id;
    uint64_t address;
    uint64_t bytes;
    hsa_handle agent;
    uint32_t flags;
};

struct aql_spm_parameter {
    uint32_t name;
    uint64_t value;
};

struct aql_spm_profile {
    hsa_handle registered_agent;
    hsa_handle agent;
    const struct aql_event *events;
    size_t event_count;
    const struct aql_spm_parameter *parameters;
    size_t parameter_count;
    size_t reserved;
    aql_allocator *allocate;
    aql_deallocator *deallocate;
    aql_copier *copy;
    void *gpu;
};

struct aql_spm_layout {
    void *data;
    size_t size;
};

enum {
    AQL_INFO_BLOCK_COUNTERS = 4,
    AQL_INFO_BLOCK = 5,
    AQL_INFO_ENABLE_COMMAND = 6,

    AQL_ATT_COMPUTE_UNIT = 0,
    AQL_ATT_ENGINE_MASK = 5,
    AQL_ATT_BUFFER_BYTES = 10,
    AQL_LOADED_BEFORE_TRACE = 2,

    AQL_SPM_INTERVAL_CYCLES = 1,
    AQL_SPM_TIMEOUT_MILLISECONDS = 2,
    AQL_SPM_DATA_WAS_LOST = 1
};

typedef hsa_status aql_pmc_visitor(struct aql_event, uint64_t unit, uint64_t value, void *data);
typedef hsa_status aql_att_visitor(uint32_t engine, void *trace, uint64_t bytes, void *data);
typedef void aql_spm_handler(size_t xcc, void *stream, size_t bytes, int flags, void *data);
typedef void aql_spm_visitor(uint64_t tick, uint64_t value, uint64_t event, int engine, void *data);

/* Each part is NULL throughout or not at all. */
extern struct prof_aql {
    struct {
        hsa_status (*register_agent)(hsa_handle *agent, const struct aql_agent_info *);
        hsa_status (*get_info)(const struct aql_pmc_profile *, uint32_t attribute, void *value);
        hsa_status (*get_first_info)(struct aql_first_profile *, uint32_t attribute, void *value);
        hsa_status (*create)(hsa_handle *, struct aql_packets *, struct aql_pmc_profile,
                             aql_allocator *, aql_deallocator *, aql_copier *, void *gpu);
        hsa_status (*iterate)(hsa_handle, aql_pmc_visitor *, void *data);
        void (*destroy)(hsa_handle);
    } pmc;
    struct {
        hsa_status (*create)(hsa_handle *, struct aql_packets *, struct aql_att_profile,
                             aql_allocator *, aql_deallocator *, aql_copier *, void *gpu);
        hsa_status (*create_marker)(union hsa_packet *, hsa_handle *, struct aql_code_object,
                                    aql_allocator *, aql_deallocator *, void *gpu);
        hsa_status (*iterate)(hsa_handle, aql_att_visitor *, void *data);
        void (*destroy)(hsa_handle);
    } att;
    struct {
        bool (*supports)(hsa_handle agent, struct aql_event);
        hsa_status (*create)(hsa_handle *, struct aql_spm_layout *, struct aql_packets *,
                             struct aql_spm_profile, size_t flags);
        hsa_status (*start)(hsa_handle, aql_spm_handler *, void *data);
        hsa_status (*decode)(struct aql_spm_layout, aql_spm_visitor *, void *stream, size_t bytes,
                             void *data);
        hsa_status (*stop)(hsa_handle);
        void (*destroy)(hsa_handle);
    } spm;
} prof_aql;

/* Does nothing unless the runtime is loaded, since the library would load it. Takes the loader's
 * lock. */
void prof_aql_load(void);

/* False, with the reason, unless this runtime can be profiled, and the library has `function` of
 * prof_aql, which came with that ROCm release. */
bool prof_aql_judge(bool has_function, const char *release, struct prof_source_status *status);

/* The library's own handle for the GPU. False if it takes none. */
bool prof_aql_register(const struct prof_hsa_agent *gpu, hsa_handle *registered);

/* Ask before any call that names a GPU by the runtime's handle: those for the thread trace, and for
 * the next. False, with the reason, if the library would end the program there. */
bool prof_aql_can_take_agents(struct prof_source_status *status);

/* The packet after which a queue's kernels count for another queue's counters. False if there is
 * none to be had. */
bool prof_aql_enabling_packet(const struct prof_hsa_agent *gpu, union hsa_packet *packet);

/* One of the library's packets, ready for a queue. It waits for those before it. */
static inline union hsa_packet prof_aql_finish_packet(union hsa_packet packet)
{
    packet.any.header = HSA_PACKET_VENDOR | HSA_PACKET_BARRIER_BIT;
    packet.any.completion = 0;
    return packet;
}

/* When the runtime shuts down. */
void prof_aql_clear(void);

#endif

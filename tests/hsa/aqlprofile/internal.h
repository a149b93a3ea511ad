/* What the parts of the stand-in share. */
#ifndef TESTS_HSA_AQLPROFILE_INTERNAL_H
#define TESTS_HSA_AQLPROFILE_INTERNAL_H

#include "aqlprofile.h"
#include "device/gfx9.h"

#include <pthread.h>

/* agents.c */
/** As the caller described it, which need not be the truth. */
struct agent {
    const struct simulated_model *model;
    uint32_t xccs;
    uint32_t engines; /**< of one XCC */
    uint32_t units_per_array;
};

/** False if the handle or the architecture is unknown. */
bool agent_registered(struct aql_handle handle, struct agent *agent);
bool agent_of_runtime(hsa_agent_t handle, struct agent *agent);

/** NULL if there is none. */
const struct counter_block *block_numbered(uint32_t id);
/** As many as the real library reports, which for a block of a compute unit is one too many. */
uint32_t block_instances(const struct agent *agent, const struct counter_block *block);

/** Which counter of its unit an event gets, after those before it. -1 if none is left. */
int counter_for(const struct aql_event *events, size_t index);

/* profiles.c */
enum {
    MOST_BUFFERS = 3
};

/** What a handle stands for. Each kind of profile starts with it. */
struct profile {
    struct agent agent;
    aql_allocate *allocate;
    aql_free *release;
    aql_copy *copy;
    void *user;
    void *buffers[MOST_BUFFERS];
    size_t buffer_count;
    /** The first failure of an allocation. */
    hsa_status_t status;
};

/** `bytes` is the size of the whole profile, whose rest is zeroed. */
void *profile_create(size_t bytes, struct profile start);
/** NULL if the caller's function fails. */
void *profile_allocate(struct profile *profile, size_t bytes, uint32_t flags);
/** Hands the profile out, or destroys it if an allocation has failed. */
hsa_status_t profile_finish(struct profile *profile, struct aql_handle *handle);
void profile_destroy(struct aql_handle handle);

/* commands.c */
struct commands {
    uint32_t *words;
    size_t count;
};

void emit_set(struct commands *commands, uint32_t address, uint32_t value);
void emit_set_many(struct commands *commands, uint32_t address, const void *values, size_t count);
void emit_read(struct commands *commands, uint32_t address, const uint32_t *destination);
void emit_wait_for_kernels(struct commands *commands);
/** Chooses the units of later accesses. Either may be ALL. */
void emit_index(struct commands *commands, uint32_t engine, uint32_t instance);
#define ALL UINT32_MAX
/** Only that XCC runs the commands in between. */
size_t emit_begin_xcc(struct commands *commands, const struct agent *agent, uint32_t xcc);
void emit_end_xcc(struct commands *commands, const struct agent *agent, size_t begin);

void packet_point_to(struct aql_packet *packet, const void *words, size_t count);
/** Moves the lists to one buffer of the profile, and points a packet to each. */
void packets_make(struct profile *profile, struct commands *lists,
                  struct aql_packet *const *packets, size_t count);

#endif

/* A stand-in for AMD's aqlprofile, which no distribution has. It has the binary interface of
 * version 2 of that library, writes PM4 commands for the simulated device, and fails where the real
 * one does. It knows the simulated models, the blocks of device/gfx9.h, and no event flags.
 *
 * These declarations are kept apart from prof's, so that a mistake in either shows. */
#ifndef TESTS_HSA_AQLPROFILE_AQLPROFILE_H
#define TESTS_HSA_AQLPROFILE_AQLPROFILE_H

#include <stdbool.h>

#include <hsa/hsa.h>

#define AQL_API __attribute__((visibility("default")))

struct aql_handle {
    uint64_t handle;
};

/** The caller sets the header and the signal. */
struct aql_packet {
    uint16_t header;
    uint16_t format;
    uint32_t command[13];
    hsa_signal_t completion_signal;
};

/* Flags of a request for memory. A hint follows them, from bit 2. */
enum {
    AQL_DEVICE_ACCESS = 1,
    AQL_HOST_ACCESS = 2,
    AQL_HINT_HOST = 1 << 2,
    AQL_HINT_UNCACHED = 2 << 2,
    AQL_HINT_NONCOHERENT = 4 << 2
};

typedef hsa_status_t aql_allocate(void **memory, uint64_t bytes, uint32_t flags, void *user);
typedef void aql_free(void *memory, void *user);
typedef hsa_status_t aql_copy(void *to, const void *from, size_t bytes, void *user);

struct aql_agent {
    const char *architecture;
    uint32_t xccs;
    uint32_t engines; /**< in all */
    uint32_t compute_units;
    uint32_t arrays_per_engine;
};

struct aql_event {
    uint32_t instance;
    uint32_t number;
    uint32_t flags;
    uint32_t block;
};

/** Succeeds for any architecture: an unknown one fails in the calls that follow. */
AQL_API hsa_status_t aqlprofile_register_agent(struct aql_handle *handle,
                                               const struct aql_agent *agent);
/** Version 1 is struct aql_agent, and version 2 has the PCI domain and location after it. */
AQL_API hsa_status_t aqlprofile_register_agent_info(struct aql_handle *handle, const void *agent,
                                                    uint32_t version);
AQL_API hsa_status_t aqlprofile_validate_pmc_event(struct aql_handle agent,
                                                   const struct aql_event *event, bool *is_valid);

/* Counters. */

struct aql_pmc_profile {
    struct aql_handle agent;
    const struct aql_event *events;
    uint32_t event_count;
};

enum aql_attribute {
    AQL_BLOCK_COUNTERS = 4, /**< a uint32_t, for the block of the first event */
    AQL_BLOCK_ID = 5,       /**< a struct aql_block_query */
    AQL_ENABLE_COMMAND = 6, /**< in version 1 only */
    AQL_DISABLE_COMMAND = 7
};

struct aql_block_query {
    const char *name;
    uint32_t block;
    uint32_t instances;
};

AQL_API hsa_status_t aqlprofile_get_pmc_info(const struct aql_pmc_profile *profile,
                                             enum aql_attribute attribute, void *value);

struct aql_pmc_packets {
    struct aql_packet start;
    struct aql_packet stop;
    struct aql_packet read;
};

/** `unit` is (XCC * instances + instance) * engines + engine, where engines are those of one XCC,
 *  or 1 for a block outside them. */
typedef hsa_status_t aql_pmc_callback(struct aql_event event, uint64_t unit, uint64_t value,
                                      void *user);

AQL_API hsa_status_t aqlprofile_pmc_create_packets(struct aql_handle *handle,
                                                   struct aql_pmc_packets *packets,
                                                   struct aql_pmc_profile profile,
                                                   aql_allocate *allocate, aql_free *release,
                                                   aql_copy *copy, void *user);
AQL_API hsa_status_t aqlprofile_pmc_iterate_data(struct aql_handle handle,
                                                 aql_pmc_callback *callback, void *user);
AQL_API void aqlprofile_pmc_delete_packets(struct aql_handle handle);

/* Of version 1, there is only what ROCr looks for, and the packet that makes a queue count. */

AQL_API uint32_t hsa_ven_amd_aqlprofile_version_major(void);

struct aql_buffer_v1 {
    void *memory;
    uint32_t bytes;
};

struct aql_profile_v1 {
    hsa_agent_t agent;
    uint32_t type;
    const void *events;
    uint32_t event_count;
    const void *parameters;
    uint32_t parameter_count;
    struct aql_buffer_v1 output;
    struct aql_buffer_v1 commands;
};

/** Without memory for the commands it gives their size. With it, it fills in the packet. */
AQL_API hsa_status_t hsa_ven_amd_aqlprofile_get_info(struct aql_profile_v1 *profile,
                                                     enum aql_attribute attribute, void *packet);

/* Thread trace. */

enum aql_att_parameter_name {
    AQL_ATT_COMPUTE_UNIT = 0,
    AQL_ATT_ENGINE_MASK = 5,
    AQL_ATT_SIMD_MASK = 8,
    AQL_ATT_OCCUPANCY_MODE = 9,
    AQL_ATT_BUFFER_BYTES = 10,
    AQL_ATT_BUFFER_BYTES_HIGH = 11
};

struct aql_att_parameter {
    uint32_t name;
    uint32_t value;
};

struct aql_att_profile {
    hsa_agent_t agent;
    const struct aql_att_parameter *parameters;
    uint32_t parameter_count;
};

struct aql_control_packets {
    struct aql_packet start;
    struct aql_packet stop;
};

struct aql_code_object {
    uint64_t id;
    uint64_t address;
    uint64_t bytes;
    hsa_agent_t agent;
    uint32_t is_unloaded : 1;
    uint32_t was_loaded_before : 1;
};

/** The data has a header of 8 bytes, and lasts until the callback returns. */
typedef hsa_status_t aql_att_callback(uint32_t engine, void *data, uint64_t bytes, void *user);

AQL_API hsa_status_t aqlprofile_att_create_packets(struct aql_handle *handle,
                                                   struct aql_control_packets *packets,
                                                   struct aql_att_profile profile,
                                                   aql_allocate *allocate, aql_free *release,
                                                   aql_copy *copy, void *user);
/** If a buffer was full, it hands over the data all the same, and then is OUT_OF_RESOURCES. */
AQL_API hsa_status_t aqlprofile_att_iterate_data(struct aql_handle handle,
                                                 aql_att_callback *callback, void *user);
AQL_API hsa_status_t aqlprofile_att_codeobj_marker(struct aql_packet *packet,
                                                   struct aql_handle *handle,
                                                   struct aql_code_object code,
                                                   aql_allocate *allocate, aql_free *release,
                                                   void *user);
/** For a marker too. */
AQL_API void aqlprofile_att_delete_packets(struct aql_handle handle);

/* Streaming counters. */

enum aql_spm_parameter_name {
    AQL_SPM_BUFFER_BYTES,
    AQL_SPM_INTERVAL_CYCLES,
    AQL_SPM_TIMEOUT_MS,
    AQL_SPM_SAMPLE_MODE,
    AQL_SPM_PARAMETERS
};

struct aql_spm_parameter {
    uint32_t name;
    uint64_t value;
};

struct aql_spm_profile {
    struct aql_handle agent;
    hsa_agent_t hsa_agent;
    const struct aql_event *events;
    size_t event_count;
    const struct aql_spm_parameter *parameters;
    size_t parameter_count;
    size_t reserved;
    aql_allocate *allocate;
    aql_free *release;
    aql_copy *copy;
    void *user;
};

/** Says how to decode the data. It lasts until the packets are deleted. */
struct aql_spm_description {
    void *data;
    size_t bytes;
};

enum aql_spm_query {
    AQL_SPM_SEGMENT_BYTES,
    AQL_SPM_XCCS,
    AQL_SPM_EVENT_COUNT,
    AQL_SPM_MAP_OFFSET
};

enum {
    AQL_SPM_DATA_LOST = 1
};

typedef void aql_spm_data_callback(size_t xcc, void *data, size_t bytes, int flags, void *user);
/** `event` is an index into the profile's. `engine` is within the XCC, or -1. */
typedef void aql_spm_value_callback(uint64_t time, uint64_t value, uint64_t event, int engine,
                                    void *user);

AQL_API bool aqlprofile_spm_is_event_supported(struct aql_handle agent, struct aql_event event);
AQL_API hsa_status_t aqlprofile_spm_create_packets(struct aql_handle *handle,
                                                   struct aql_spm_description *description,
                                                   struct aql_control_packets *packets,
                                                   struct aql_spm_profile profile, size_t flags);
/** The callback runs on a thread of the library, until aqlprofile_spm_stop() returns. */
AQL_API hsa_status_t aqlprofile_spm_start(struct aql_handle handle, aql_spm_data_callback *callback,
                                          void *user);
AQL_API hsa_status_t aqlprofile_spm_stop(struct aql_handle handle);
AQL_API void aqlprofile_spm_delete_packets(struct aql_handle handle);
AQL_API hsa_status_t aqlprofile_spm_decode_query(struct aql_spm_description description,
                                                 enum aql_spm_query query, uint64_t *answer);
AQL_API hsa_status_t aqlprofile_spm_decode_stream_v1(struct aql_spm_description description,
                                                     aql_spm_value_callback *callback, void *data,
                                                     size_t bytes, void *user);

#endif

/* The part of the HSA runtime's binary interface that is used here. It is declared afresh because
 * the header of the API tables is C++, and so that one build serves every ROCm, or none. */
#ifndef PROF_SOURCES_HSA_RUNTIME_ABI_H
#define PROF_SOURCES_HSA_RUNTIME_ABI_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The runtime's handles are structs of one such word, which are passed as the word is. */
typedef uint64_t hsa_handle;
typedef uint32_t hsa_status;

enum {
    HSA_SUCCESS = 0,
    HSA_UNIT_MASK_REDUCED = 44,
    HSA_RESOURCE_BUSY = 46,
    HSA_OUT_OF_RESOURCES = 0x1008,

    HSA_SYSTEM_TIMESTAMP = 2,
    HSA_SYSTEM_TIMESTAMP_FREQUENCY = 3,

    HSA_AGENT_NAME = 0,
    HSA_AGENT_VENDOR_NAME = 1,
    HSA_AGENT_WAVEFRONT_SIZE = 6,
    HSA_AGENT_WORKGROUP_MAX_SIZE = 8,
    HSA_AGENT_QUEUE_MAX_SIZE = 14,
    HSA_AGENT_DEVICE = 17,
    HSA_AGENT_CHIP_ID = 0xA000,
    HSA_AGENT_CACHELINE_SIZE = 0xA001,
    HSA_AGENT_COMPUTE_UNIT_COUNT = 0xA002,
    HSA_AGENT_MAX_CLOCK_FREQUENCY = 0xA003,
    HSA_AGENT_DRIVER_NODE_ID = 0xA004,
    HSA_AGENT_BDFID = 0xA006,
    HSA_AGENT_MEMORY_WIDTH = 0xA007,
    HSA_AGENT_MEMORY_MAX_FREQUENCY = 0xA008,
    HSA_AGENT_PRODUCT_NAME = 0xA009,
    HSA_AGENT_MAX_WAVES_PER_CU = 0xA00A,
    HSA_AGENT_NUM_SIMDS_PER_CU = 0xA00B,
    HSA_AGENT_NUM_SHADER_ENGINES = 0xA00C,
    HSA_AGENT_NUM_SHADER_ARRAYS_PER_ENGINE = 0xA00D,
    HSA_AGENT_DOMAIN = 0xA00F,
    HSA_AGENT_UUID = 0xA011,
    HSA_AGENT_NUM_XCC = 0xA111,
    HSA_DEVICE_CPU = 0,
    HSA_DEVICE_GPU = 1,

    HSA_POOL_SEGMENT = 0,
    HSA_POOL_FLAGS = 1,
    HSA_POOL_SIZE = 2,
    HSA_SEGMENT_GLOBAL = 0,
    HSA_POOL_FOR_ARGUMENTS = 1,
    HSA_POOL_FINE_GRAINED = 2,
    HSA_POOL_COARSE_GRAINED = 4,
    HSA_POOL_EXECUTABLE = 4, /* for an allocation */
    HSA_POOL_ACCESS = 0,     /* of an agent */
    HSA_POOL_NEVER_ALLOWED = 0,

    HSA_SYMBOL_TYPE = 0,
    HSA_SYMBOL_NAME_LENGTH = 1,
    HSA_SYMBOL_NAME = 2,
    HSA_SYMBOL_KERNARG_SEGMENT_SIZE = 11,
    HSA_SYMBOL_GROUP_SEGMENT_SIZE = 13,
    HSA_SYMBOL_PRIVATE_SEGMENT_SIZE = 14,
    HSA_SYMBOL_KERNEL_OBJECT = 22,
    HSA_SYMBOL_IS_KERNEL = 1,

    HSA_EXTENSION_LOADER = 0x201,
    HSA_EXTENSION_AQLPROFILE = 0x202,
    HSA_LOADED_AGENT = 3,
    HSA_LOADED_DELTA = 8,
    HSA_LOADED_BASE = 9,
    HSA_LOADED_SIZE = 10,
    HSA_LOADED_URI_LENGTH = 11,
    HSA_LOADED_URI = 12,

    HSA_QUEUE_MULTI = 0,
    HSA_QUEUE_COOPERATIVE = 2,
    HSA_QUEUE_TAKES_KERNELS = 1,
    HSA_QUEUE_PRIORITY_NORMAL = 1,
    HSA_QUEUE_PRIORITY_HIGH = 2,
    HSA_QUEUE_DESCRIPTOR_VERSION = 1,
    HSA_QUEUE_PLACEMENT_FLAGS = 3,
    HSA_QUEUE_ENGINE_COMPUTE = 0,
    HSA_QUEUE_ENGINE_DMA = 1,
    HSA_QUEUE_DOORBELL_ID = 1,

    HSA_PACKET_VENDOR = 0,
    HSA_PACKET_DISPATCH = 2,
    HSA_PACKET_BARRIER_AND = 3,
    HSA_PACKET_TYPE_MASK = 0xFF,
    HSA_PACKET_BARRIER_BIT = 1 << 8,
    HSA_PACKET_RELEASES_TO_SYSTEM = 2 << 11,
    HSA_VENDOR_FORMAT_COMMANDS = 1,
    HSA_VENDOR_FORMAT_BARRIER = 2,
    HSA_VENDOR_FORMAT_DISPATCH = 3,
    HSA_VENDOR_FORMAT_MARKER = 0xFE,

    HSA_CONDITION_LESS = 2,
    HSA_SIGNAL_WITHOUT_INTERRUPT = 1,
    HSA_SIGNAL_KIND_USER = 1,

    HSA_POINTER_OF_POOL = 1,
    HSA_POINTER_LOCKED = 2,

    HSA_COPY_VERSION = 1,
    HSA_COPY_LINEAR = 0,
    HSA_COPY_BROADCAST = 1,
    HSA_COPY_SWAP = 2,
    HSA_COPY_LAST_INDIRECT = 5, /* the addresses of these are read by the device */

    HSA_RECT_HOST_TO_DEVICE = 1,
    HSA_RECT_DEVICE_TO_HOST = 2
};

/* The tables that a tool is given. `size` is in bytes, this header included. */
struct hsa_table_version {
    uint32_t major;
    uint32_t size;
    uint32_t step;
    uint32_t reserved;
};

typedef void hsa_any_function(void);

struct hsa_table {
    struct hsa_table_version version;
    hsa_any_function *slots[];
};

struct hsa_root_table {
    struct hsa_table_version version;
    struct hsa_table *core;
    struct hsa_table *amd;
};

struct hsa_queue {
    uint32_t type;
    uint32_t features;
    void *ring;
    hsa_handle doorbell;
    uint32_t size;
    uint32_t reserved;
    uint64_t id;
};

/* For hsa_amd_queue_create. What follows `queue` is for a compute engine. */
struct hsa_queue_descriptor {
    uint16_t version;
    uint16_t flags;
    uint8_t engine;
    uint8_t reserved_header[3];
    uint32_t bytes;
    uint32_t priority;
    hsa_any_function *on_error;
    void *data;
    struct hsa_queue *queue;
    const uint32_t *unit_mask;
    uint32_t type;
    uint32_t private_bytes;
    uint32_t unit_mask_bits;
    uint32_t reserved[9];
};

_Static_assert(sizeof(struct hsa_queue_descriptor) == 96, "hsa_amd_queue_create_desc_t");

/* One operation of a batch of copies. With entries, it has lists, but for a broadcast's source and
 * size. */
struct hsa_copy_operation {
    uint16_t version;
    uint16_t type;
    uint16_t entry_count;
    uint16_t traffic_class;
    hsa_handle completion;
    union {
        void *from;
        void *const *from_list;
    };
    hsa_handle from_agent;
    union {
        hsa_handle to_agent;
        const hsa_handle *to_agents;
    };
    union {
        void *to;
        void *const *to_list;
    };
    union {
        size_t bytes;
        const size_t *byte_list;
    };
    size_t bytes_back; /* of a swap */
    uint64_t unused[8];
};

_Static_assert(sizeof(struct hsa_copy_operation) == 128, "hsa_amd_memory_copy_op_t");

/* The start of hsa_amd_pointer_info_t. The runtime fills in `size` bytes. */
struct hsa_pointer_info {
    uint32_t size;
    uint32_t type;
    uint64_t unused[4];
    hsa_handle owner;
};

/* What a signal's handle points to. */
struct hsa_signal_block {
    int64_t kind;
    _Atomic int64_t value;
    uint64_t event[2];
    _Atomic uint64_t start_tick;
    _Atomic uint64_t end_tick;
};

union hsa_packet;
typedef void hsa_marker_handler(const union hsa_packet *marker, struct hsa_queue *hardware_queue,
                                uint64_t next_index);

union hsa_packet {
    struct {
        uint16_t header;
        uint16_t reserved[27];
        hsa_handle completion;
    } any;
    struct {
        uint16_t header;
        uint16_t setup;
        uint16_t workgroup[3];
        uint16_t reserved;
        uint32_t grid[3];
        uint32_t private_segment_bytes;
        uint32_t group_segment_bytes;
        uint64_t kernel_object;
    } dispatch;
    /* A vendor's dispatch, whose grid is of clusters. The rest lies as in a plain one. */
    struct {
        uint16_t header;
        uint8_t format;
        uint8_t setup;
        uint16_t workgroup[4];
        uint32_t clusters_x;
        uint16_t clusters_y;
        uint16_t clusters_z;
        uint8_t workgroups[4]; /* in a cluster */
        uint64_t as_in_dispatch[3];
        hsa_handle dependency;
    } clustered;
    struct {
        uint16_t header;
        uint16_t reserved[3];
        hsa_handle dependencies[6]; /* the last is reserved */
        hsa_handle completion;
    } barrier;
    /* Never reaches the device: the runtime says where in the ring the next packet goes. */
    struct {
        uint16_t header;
        uint8_t format;
        uint8_t reserved[5];
        hsa_marker_handler *handler;
        void *data[6];
    } marker;
};

_Static_assert(sizeof(union hsa_packet) == 64, "an AQL packet");

struct hsa_kernel_descriptor {
    uint32_t segment_sizes[4];
    int64_t entry_offset;
    uint8_t reserved[20];
    uint32_t resources3;
    uint32_t resources1;
    uint32_t resources2;
    uint16_t properties;
    uint8_t reserved_end[6];
};

_Static_assert(sizeof(struct hsa_kernel_descriptor) == 64, "an AMDGPU kernel descriptor");

struct hsa_times {
    uint64_t start;
    uint64_t end;
};

struct hsa_pitched_pointer {
    char *base;
    size_t pitch;
    size_t slice;
};

struct hsa_dim3 {
    uint32_t x;
    uint32_t y;
    uint32_t z;
};

typedef hsa_status hsa_visitor(hsa_handle item, void *data);
typedef hsa_status hsa_member_visitor(hsa_handle executable, hsa_handle item, void *data);
typedef hsa_status hsa_info_getter(hsa_handle object, uint32_t attribute, void *value);
typedef void hsa_packet_writer(const union hsa_packet *packets, uint64_t count);
typedef void hsa_packet_handler(const union hsa_packet *packets, uint64_t count, uint64_t index,
                                void *data, hsa_packet_writer *write);
typedef bool hsa_signal_handler(int64_t value, void *data);

struct hsa_loader {
    hsa_status (*query_host_address)(uint64_t address, const void **host_address);
    hsa_any_function *unused[2];
    hsa_status (*iterate_code_objects)(hsa_handle executable, hsa_member_visitor *, void *data);
    hsa_info_getter *code_object_get_info;
};

/* The type of each function that is called or replaced by name. */
typedef hsa_status hsa_init_fn(void);
typedef hsa_status hsa_shut_down_fn(void);
typedef hsa_status hsa_status_string_fn(hsa_status, const char **text);
typedef hsa_status hsa_system_get_info_fn(uint32_t attribute, void *value);
typedef hsa_status hsa_system_get_major_extension_table_fn(uint16_t extension, uint16_t major,
                                                           size_t size, void *table);
typedef hsa_status hsa_iterate_agents_fn(hsa_visitor *, void *data);
typedef hsa_info_getter hsa_agent_get_info_fn;
typedef hsa_status hsa_amd_agent_iterate_memory_pools_fn(hsa_handle agent, hsa_visitor *, void *);
typedef hsa_info_getter hsa_amd_memory_pool_get_info_fn;

typedef hsa_status hsa_queue_create_fn(hsa_handle agent, uint32_t size, uint32_t type,
                                       hsa_any_function *on_error, void *data,
                                       uint32_t private_bytes, uint32_t group_bytes,
                                       struct hsa_queue **queue);
typedef hsa_queue_create_fn hsa_amd_queue_intercept_create_fn;
typedef hsa_status hsa_amd_queue_intercept_register_fn(struct hsa_queue *, hsa_packet_handler *,
                                                       void *data);
typedef hsa_status hsa_amd_queue_create_fn(hsa_handle agent, struct hsa_queue_descriptor *,
                                           uint32_t count);
typedef hsa_status hsa_amd_queue_set_priority_fn(struct hsa_queue *, uint32_t priority);
typedef hsa_status hsa_amd_queue_cu_set_mask_fn(const struct hsa_queue *, uint32_t bits,
                                                const uint32_t *mask);
typedef uint64_t hsa_queue_add_write_index_screlease_fn(const struct hsa_queue *, uint64_t count);
typedef hsa_status hsa_queue_destroy_fn(struct hsa_queue *);
typedef hsa_status hsa_amd_queue_get_info_fn(struct hsa_queue *, uint32_t attribute, void *value);
typedef uint64_t hsa_queue_load_write_index_relaxed_fn(const struct hsa_queue *);

typedef hsa_status hsa_amd_signal_create_fn(int64_t value, uint32_t consumer_count,
                                            const hsa_handle *consumers, uint64_t attributes,
                                            hsa_handle *signal);
typedef hsa_status hsa_signal_destroy_fn(hsa_handle signal);
typedef void hsa_signal_store_screlease_fn(hsa_handle signal, int64_t value);
typedef void hsa_signal_subtract_screlease_fn(hsa_handle signal, int64_t value);
typedef hsa_status hsa_amd_signal_async_handler_fn(hsa_handle signal, uint32_t condition,
                                                   int64_t value, hsa_signal_handler *, void *data);

typedef hsa_status hsa_amd_profiling_set_profiler_enabled_fn(struct hsa_queue *, int enabled);
typedef hsa_status hsa_amd_profiling_async_copy_enable_fn(bool enabled);
typedef hsa_status hsa_amd_profiling_get_dispatch_time_fn(hsa_handle agent, hsa_handle signal,
                                                          struct hsa_times *);
typedef hsa_status hsa_amd_profiling_get_async_copy_time_fn(hsa_handle signal, struct hsa_times *);
typedef hsa_status hsa_amd_profiling_convert_tick_to_system_domain_fn(hsa_handle agent,
                                                                      uint64_t tick, uint64_t *);

typedef hsa_status hsa_amd_memory_async_copy_fn(void *to, hsa_handle to_agent, const void *from,
                                                hsa_handle from_agent, size_t bytes,
                                                uint32_t wait_count, const hsa_handle *waits,
                                                hsa_handle completion);
typedef hsa_status hsa_amd_memory_async_copy_on_engine_fn(void *to, hsa_handle to_agent,
                                                          const void *from, hsa_handle from_agent,
                                                          size_t bytes, uint32_t wait_count,
                                                          const hsa_handle *waits,
                                                          hsa_handle completion, uint32_t engine,
                                                          bool forces_engine);
typedef hsa_status hsa_amd_memory_async_copy_rect_fn(
    const struct hsa_pitched_pointer *to, const struct hsa_dim3 *to_offset,
    const struct hsa_pitched_pointer *from, const struct hsa_dim3 *from_offset,
    const struct hsa_dim3 *range, hsa_handle agent, uint32_t direction, uint32_t wait_count,
    const hsa_handle *waits, hsa_handle completion);

typedef hsa_status hsa_amd_memory_async_batch_copy_fn(const struct hsa_copy_operation *,
                                                      uint32_t count, uint32_t wait_count,
                                                      const hsa_handle *waits);
typedef hsa_status hsa_amd_pointer_info_fn(const void *address, struct hsa_pointer_info *,
                                           void *allocate, uint32_t *agent_count,
                                           hsa_handle **agents);
typedef hsa_status hsa_amd_agent_memory_pool_get_info_fn(hsa_handle agent, hsa_handle pool,
                                                         uint32_t attribute, void *value);
typedef hsa_status hsa_amd_agents_allow_access_fn(uint32_t count, const hsa_handle *agents,
                                                  const uint32_t *flags, const void *memory);
typedef hsa_status hsa_amd_spm_acquire_fn(hsa_handle agent);
typedef hsa_status hsa_amd_spm_release_fn(hsa_handle agent);

typedef hsa_status hsa_memory_allocate_fn(hsa_handle region, size_t bytes, void **memory);
typedef hsa_status hsa_memory_free_fn(void *memory);
typedef hsa_status hsa_amd_memory_pool_allocate_fn(hsa_handle pool, size_t bytes, uint32_t flags,
                                                   void **memory);
typedef hsa_memory_free_fn hsa_amd_memory_pool_free_fn;
typedef hsa_status hsa_amd_vmem_handle_create_fn(hsa_handle pool, size_t bytes, uint32_t type,
                                                 uint64_t flags, hsa_handle *memory);
typedef hsa_status hsa_amd_vmem_handle_release_fn(hsa_handle memory);

typedef hsa_status hsa_executable_freeze_fn(hsa_handle executable, const char *options);
typedef hsa_status hsa_executable_destroy_fn(hsa_handle executable);
typedef hsa_status hsa_executable_iterate_symbols_fn(hsa_handle executable, hsa_member_visitor *,
                                                     void *data);
typedef hsa_info_getter hsa_executable_symbol_get_info_fn;

#endif

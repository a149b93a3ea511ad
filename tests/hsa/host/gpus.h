/* What an HSA program does to run kernels, through the public API alone. It knows nothing of prof,
 * and of the simulated device only its model. A call that fails aborts. */
#ifndef TESTS_HSA_HOST_GPUS_H
#define TESTS_HSA_HOST_GPUS_H

#include "device/job.h"

#include <stdbool.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define HSA_OK(call) gpus_check((call), #call, __FILE__, __LINE__)
void gpus_check(hsa_status_t status, const char *what, const char *file, int line);

/** The kernels of programs/kernels.hip. */
enum kernel_index {
    PLAIN,
    STENCIL,
    REDUCE,
    KERNEL_COUNT
};

extern const struct kernel_names {
    const char *mangled;
    const char *demangled;
} kernel_names[KERNEL_COUNT];

/** As the runtime reports it. */
struct kernel {
    uint64_t object;
    uint32_t argument_bytes;
    uint32_t group_bytes;
    uint32_t private_bytes;
};

struct gpu {
    hsa_agent_t agent;
    hsa_amd_memory_pool_t memory;
    hsa_executable_t executable; /**< 0 while no code is loaded */
    hsa_code_object_reader_t reader;
    struct kernel kernels[KERNEL_COUNT];
};

/** GPU_ARCHITECTURE, unless the simulated device is told to be another, and its code object. */
const char *gpus_architecture(void);
const char *gpus_kernels_path(void);

/** The aqlprofile of the ROCm in $PROF_TEST_ROCM, or else the stand-in. */
const char *gpus_aqlprofile_path(void);

/** Starts the runtime, and loads the kernels on every GPU that they were built for. */
void gpus_open(void);

/** Destroys all that the calls here have made, and shuts the runtime down. */
void gpus_close(void);

unsigned gpus_count(void);
struct gpu *gpus_at(unsigned index);
hsa_agent_t gpus_cpu(void);

enum code_origin {
    FROM_FILE,
    FROM_MEMORY
};

void gpus_load_code(struct gpu *gpu, enum code_origin origin);
void gpus_unload_code(struct gpu *gpu);

/** Zeroed host memory that every GPU sees as it changes. */
void *gpus_shared_memory(size_t bytes);
void *gpus_device_memory(const struct gpu *gpu, size_t bytes);

hsa_signal_t gpus_signal(hsa_signal_value_t value);

/** Waits until the signal is 0 or less, and aborts after a minute. */
void gpus_await(hsa_signal_t signal);

/** Copies asynchronously, and waits for that. */
void gpus_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
               size_t bytes);

struct gpu_queue {
    struct gpu *gpu;
    hsa_queue_t *hsa;
};

enum {
    DEFAULT_QUEUE_SLOTS = 4096
};

/** Any number of threads may submit to it. */
struct gpu_queue gpus_queue(unsigned gpu, uint32_t slots);
void gpus_destroy_queue(struct gpu_queue queue);

/** Sizes left zero are 1, and the job's magic is filled in. */
struct launch {
    enum kernel_index kernel;
    struct job job;
    uint32_t grid[3];
    uint16_t workgroup[3];
    uint32_t dynamic_group_bytes;
    hsa_signal_t signal;
};

/** The header of the packets below: each waits for those before it. */
#define PACKET_HEADER(type)                                              \
    ((type) | 1 << HSA_PACKET_HEADER_BARRIER |                           \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

#define LAUNCH(queue, ...) gpus_launch(queue, &(struct launch){__VA_ARGS__}, 1)

/** Writes a packet for each, and rings the doorbell once. */
void gpus_launch(struct gpu_queue queue, const struct launch *launches, unsigned count);

/** `type` is BARRIER_AND or BARRIER_OR. Any of the signals may be NO_SIGNAL. */
void gpus_barrier(struct gpu_queue queue, hsa_packet_type_t type, hsa_signal_t first,
                  hsa_signal_t second, hsa_signal_t completion);
#define NO_SIGNAL ((hsa_signal_t){0})

/** Submits any packet of 64 bytes as it is. */
void gpus_submit(struct gpu_queue queue, const void *packet);

/** Waits, by a barrier, for all that is in the queue. */
void gpus_drain(struct gpu_queue queue);

#endif

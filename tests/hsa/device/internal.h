/* What the parts of the simulated device share. */
#ifndef TESTS_HSA_DEVICE_INTERNAL_H
#define TESTS_HSA_DEVICE_INTERNAL_H

#include "gfx9.h"
#include "job.h"

#include <pthread.h>
#include <stdbool.h>

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsakmttypes.h>

#define EXPORTED __attribute__((visibility("default")))
#define THUNK_CALL EXPORTED HSAKMT_STATUS

/* For words that are shared with the runtime, as a GPU would share them. The partners are the
 * runtime's own atomic loads and stores. */
#define LOAD_ACQUIRE(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define STORE_RELEASE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)

/* Node 0 is the CPU, and the GPUs follow. */
#define CPU_NODE 0U
#define GPU_OF_NODE(node) ((node)-1U)

/* topology.c */
const struct simulated_model *the_model(void);

/* clock.c */
/** CLOCK_MONOTONIC, at the latest tick of the GPUs. */
uint64_t clock_now_ns(void);
uint64_t clock_gpu_ticks(uint32_t gpu, uint64_t time_ns);
void clock_sleep_until(uint64_t time_ns);
/** Between two looks at a word that another thread will change. */
void clock_pause(void);

/* events.c */
/** Raises the interrupt of a signal, by its event_id. 0 does nothing. */
void event_interrupt(uint32_t id);

/* journal.c */
void journal_open(void);
void journal_add(const struct journal_entry *entry);

/** A packet that a queue is executing. */
struct execution {
    union {
        hsa_kernel_dispatch_packet_t dispatch;
        hsa_barrier_and_packet_t barrier;
        uint32_t words[16];
    } packet;
    uint64_t place; /**< doorbell slot and ring slot, as a sample gives them */
    const bool *abandoned;
    struct execution *next_running; /**< for counters.c */
    struct journal_entry entry;     /**< a kind of 0 keeps it out of the journal */
};

/* packets.c */
void packet_execute(struct execution *execution);
uint64_t packet_entry_point(const struct execution *execution);

/* blit.c */
/** Does what the packet asks and returns true, if it is one of the runtime's own kernels. */
bool blit_execute(struct execution *execution);

/* pm4.c */
void pm4_execute(const struct execution *execution);

/** Whose registers are meant, as GRBM_GFX_INDEX of an XCC chooses them. A read takes the unit that
 *  is named, whatever the flags say. */
struct bank {
    uint32_t gpu;
    struct simulated_unit unit;
    bool all_engines;
    bool all_instances;
};

/* registers.c. Those that are not simulated ignore a write, and read as 0. */
void register_write(uint32_t gpu, uint32_t xcc, uint64_t address, uint32_t value);
uint32_t register_read(uint32_t gpu, uint32_t xcc, uint64_t address);
/** For the functions of the next three files, which all need it. */
extern pthread_mutex_t register_lock;

/* counters.c */
void counters_write(struct bank bank, uint32_t address, uint32_t value);
uint32_t counters_read(struct bank bank, uint32_t address);
void counters_begin_kernel(struct execution *execution);
void counters_end_kernel(const struct execution *execution);
/** The event that a unit's 16-bit streaming counter is set to, or -1. */
int counters_streamed_event(uint32_t gpu, const struct counter_block *block,
                            struct simulated_unit place, uint32_t counter);

/* thread_trace.c */
void trace_write(struct bank bank, uint32_t address, uint32_t value);
uint32_t trace_read(struct bank bank, uint32_t address);
void trace_kernel(const struct execution *execution, uint32_t extra_instructions);

/* streaming.c */
void streaming_write(struct bank bank, uint32_t address, uint32_t value);
/** Gives the segments of a job that has been busy since then. */
void streaming_observe(const struct execution *execution, uint64_t since_ns, uint32_t microseconds);

/* sampling.c */
/** Takes the samples of a job that is busy from now on, each at its time. */
void sampling_observe(const struct execution *execution, uint32_t microseconds);

#endif

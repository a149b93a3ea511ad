/* A stand-in for libhsakmt, the layer between the HSA runtime and the Linux driver, that shows the
 * real runtime a CPU and two gfx90a GPUs. This header is what tests may know of it.
 *
 * It has compute queues, memory, events, clocks and host-trap PC sampling. It has no DMA engines,
 * so the runtime copies with its own kernels, and it runs no GPU code: see job.h. */
#ifndef TESTS_HSA_DEVICE_SIMULATED_GPU_H
#define TESTS_HSA_DEVICE_SIMULATED_GPU_H

#include <stdint.h>

/* Environment variables. */
/** A file to which every struct journal_entry is appended. */
#define SIMULATED_JOURNAL "SIMULATED_GPU_JOURNAL"
/** How many GPUs there are, if fewer than SIMULATED_GPUS. */
#define SIMULATED_GPU_COUNT "SIMULATED_GPU_COUNT"
/** A letter for each GPU, from enum simulated_sampling. The default is host-trap. */
#define SIMULATED_SAMPLING "SIMULATED_GPU_SAMPLING"
/** If set, a sampled job ends with a burst of this many samples more than the buffer holds. */
#define SIMULATED_OVERFLOW "SIMULATED_GPU_OVERFLOW"

enum simulated_sampling {
    SIMULATED_NO_SAMPLING = '-',
    SIMULATED_HOST_TRAP = 'h',
    SIMULATED_ALSO_STOCHASTIC = 's',  /**< offered by the driver, but it gives no samples */
    SIMULATED_SAMPLED_ELSEWHERE = 'b' /**< another process has the sampler */
};

enum {
    SIMULATED_GPUS = 2,
    SIMULATED_COMPUTE_UNITS = 8,
    /** No real machine has this PCI domain. */
    SIMULATED_PCI_DOMAIN = 0x7fff,
    SIMULATED_FIRST_PCI_BUS = 0xc3,
    SIMULATED_MIN_INTERVAL_US = 20,
    SIMULATED_MAX_INTERVAL_US = 5000
};

#define SIMULATED_MEMORY_BYTES (UINT64_C(4) << 30)
#define SIMULATED_GPU_NAME "Simulated MI210"

enum journal_kind {
    JOURNAL_KERNEL = 1,
    JOURNAL_COPY,
    JOURNAL_BARRIER,
    JOURNAL_SAMPLING_START,
    JOURNAL_SAMPLING_STOP,
    JOURNAL_SAMPLE,
    JOURNAL_LOST_SAMPLES
};

/** What the device did. A packet's entry is written before its completion signal changes. */
struct journal_entry {
    uint32_t kind; /**< enum journal_kind */
    uint32_t gpu;
    uint64_t start_ns; /**< CLOCK_MONOTONIC */
    uint64_t end_ns;
    uint64_t tag;     /**< of the job; 0 for other kernels */
    uint64_t address; /**< kernel object; destination of a copy; program counter */
    uint64_t amount;  /**< bytes of a copy; sampling interval; lost samples; number of a sample */
    uint64_t signal;  /**< the packet's completion signal */
    uint64_t header;  /**< the packet's */
};

/* What a sample says besides its program counter follows from its number within the job. */
#define SIMULATED_EXECUTION_MASK(number) (UINT64_MAX >> (number) % 64)
#define SIMULATED_WORKGROUP(number, axis) ((uint32_t)(number) % 7 + 10 * (axis))
#define SIMULATED_WAVE(number) ((uint32_t)(number) % 4)
#define SIMULATED_HARDWARE_ID(number) (0x2500U + (uint32_t)(number) % 64)

/** The CPU time of the threads that play the GPUs' part, which real GPUs would not take. Look it
 *  up with dlsym(). */
uint64_t simulated_gpu_cpu_ns(void);

#endif

/* A stand-in for libhsakmt, the layer between the HSA runtime and the Linux driver, that shows the
 * real runtime a CPU and two GPUs. This header is what tests may know of it.
 *
 * It has compute queues, memory, events, clocks, PC sampling, counters, streaming counters and
 * thread trace. It has no DMA engines, so the runtime copies with its own kernels, and it runs no
 * GPU code: see job.h. */
#ifndef TESTS_HSA_DEVICE_SIMULATED_GPU_H
#define TESTS_HSA_DEVICE_SIMULATED_GPU_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Environment variables. */
/** A file to which every struct journal_entry is appended. */
#define SIMULATED_JOURNAL "SIMULATED_GPU_JOURNAL"
/** How many GPUs there are, if fewer than SIMULATED_GPUS. */
#define SIMULATED_GPU_COUNT "SIMULATED_GPU_COUNT"
/** What the GPUs are: a name that simulated_model_named() knows. The default is gfx90a. */
#define SIMULATED_MODEL "SIMULATED_GPU_MODEL"
/** If set, the driver refuses streaming counters, as an old one does. */
#define SIMULATED_NO_STREAMING "SIMULATED_GPU_NO_STREAMING"
/** If set, the CPU has no link to the GPUs' memory, as without a large BAR. */
#define SIMULATED_SMALL_BAR "SIMULATED_GPU_SMALL_BAR"
/** A letter for each GPU, from enum simulated_sampling. The default is what the model has. */
#define SIMULATED_SAMPLING "SIMULATED_GPU_SAMPLING"
/** If set, a sampled job ends with a burst of this many samples more than the buffer holds. */
#define SIMULATED_OVERFLOW "SIMULATED_GPU_OVERFLOW"

enum simulated_sampling {
    SIMULATED_NO_SAMPLING = '-',
    SIMULATED_HOST_TRAP = 'h',
    SIMULATED_ALSO_STOCHASTIC = 's',
    SIMULATED_SAMPLED_ELSEWHERE = 'b' /**< another process has the sampler */
};

enum {
    SIMULATED_GPUS = 2,
    SIMULATED_COMPUTE_UNITS = 8, /**< of the default model */
    SIMULATED_CLOCK_MHZ = 1700,
    /** Shader engines in each XCC. */
    SIMULATED_ENGINES = 4,
    SIMULATED_MOST_XCCS = 2,
    /** No real machine has this PCI domain. */
    SIMULATED_PCI_DOMAIN = 0x7fff,
    SIMULATED_FIRST_PCI_BUS = 0xc3,
    SIMULATED_MIN_INTERVAL_US = 20,
    SIMULATED_MAX_INTERVAL_US = 5000
};

#define SIMULATED_MEMORY_BYTES (UINT64_C(4) << 30)
#define SIMULATED_GPU_NAME "Simulated MI210"

struct simulated_model {
    const char *architecture;
    const char *name;
    uint32_t minor_version;
    uint32_t stepping;
    uint32_t pci_device;
    uint32_t xccs;
    uint32_t compute_units;  /**< in all */
    uint32_t cache_channels; /**< instances of TCC in each XCC */
    enum simulated_sampling sampling;
};

/** NULL if there is none. ROCr knows the gfx942 from release 6 on. */
static inline const struct simulated_model *simulated_model_named(const char *architecture)
{
    static const struct simulated_model models[] = {
        {"gfx90a", SIMULATED_GPU_NAME, 0, 10, 0x740f, 1, SIMULATED_COMPUTE_UNITS, 32,
         SIMULATED_HOST_TRAP},
        {"gfx942", "Simulated MI300X", 4, 2, 0x74a1, 2, 24, 16, SIMULATED_ALSO_STOCHASTIC},
        {"gfx908", "Simulated MI100", 0, 8, 0x738c, 1, 8, 32, SIMULATED_NO_SAMPLING}};
    for (size_t i = 0; i < sizeof models / sizeof models[0]; i++)
        if (strcmp(architecture, models[i].architecture) == 0)
            return &models[i];
    return NULL;
}

enum journal_kind {
    JOURNAL_KERNEL = 1,
    JOURNAL_COPY,
    JOURNAL_BARRIER,
    JOURNAL_SAMPLING_START,
    JOURNAL_SAMPLING_STOP,
    JOURNAL_SAMPLE,
    JOURNAL_LOST_SAMPLES,
    JOURNAL_AT_GATE,      /**< a job that has a gate has begun */
    JOURNAL_QUEUE_COUNTS, /**< a queue set COMPUTE_PERFCOUNT_ENABLE to `amount` */
    JOURNAL_STREAMED,     /**< `amount` segments of a job, on all XCCs, fitted the buffer */
    JOURNAL_LOST_SEGMENTS /**< and so many did not */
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
/* A stochastic sample says more. One that is not valid is in the journal all the same. */
#define SIMULATED_IS_VALID(number) ((number) % 10 != 9)
#define SIMULATED_HAS_ISSUED(number) ((number) % 3 == 0)
#define SIMULATED_INSTRUCTION_TYPE(number) ((uint32_t)(number) / 3 % 6)
#define SIMULATED_STALL_REASON(number) ((uint32_t)(number) % 8)
#define SIMULATED_WAVE_COUNT(number) (1 + (uint32_t)(number) % 32)

/** The blocks that have counters, by aqlprofile's numbers. */
enum simulated_block {
    SIMULATED_CPC = 0,
    SIMULATED_CPF = 1,
    SIMULATED_GRBM = 3,
    SIMULATED_SPI = 5,
    SIMULATED_SQ = 6,
    SIMULATED_TA = 10,
    SIMULATED_TCA = 11,
    SIMULATED_TCC = 12,
    SIMULATED_TCP = 13,
    SIMULATED_TD = 14
};

/** A unit is one set of counter registers of a block. This is the place of one, or how many there
 *  are along each axis. A block that is outside the shader engines has only engine 0. */
struct simulated_unit {
    uint32_t xcc;
    uint32_t engine; /**< within the XCC */
    uint32_t instance;
};

/** Instances beyond these, which aqlprofile accepts for TA, TCP and TD, count nothing. */
static inline struct simulated_unit simulated_units(const struct simulated_model *model,
                                                    enum simulated_block block)
{
    switch (block) {
    case SIMULATED_SPI:
    case SIMULATED_SQ:
        return (struct simulated_unit){model->xccs, SIMULATED_ENGINES, 1};
    case SIMULATED_TA:
    case SIMULATED_TCP:
    case SIMULATED_TD:
        return (struct simulated_unit){model->xccs, SIMULATED_ENGINES,
                                       model->compute_units / model->xccs / SIMULATED_ENGINES};
    case SIMULATED_TCA:
        return (struct simulated_unit){model->xccs, 1, 32};
    case SIMULATED_TCC:
        return (struct simulated_unit){model->xccs, 1, model->cache_channels};
    default:
        return (struct simulated_unit){model->xccs, 1, 1};
    }
}

/** What a kernel adds to a counter. It adds all of that if it runs, on whichever queue of the GPU,
 *  at any moment while counting is on. A kernel that is no job has the tag 0, and the runtime's
 *  copies add nothing. */
static inline uint64_t simulated_count(uint64_t tag, enum simulated_block block, uint32_t event,
                                       struct simulated_unit unit)
{
    return tag * 64 * (event + 1) +
           (1000 * (block + 1U) + 300 * unit.xcc + 50 * unit.engine + unit.instance + event);
}

/** The sum over all units. */
static inline uint64_t simulated_total(const struct simulated_model *model, uint64_t tag,
                                       enum simulated_block block, uint32_t event)
{
    struct simulated_unit units = simulated_units(model, block);
    struct simulated_unit unit;
    uint64_t total = 0;
    for (unit.xcc = 0; unit.xcc < units.xcc; unit.xcc++)
        for (unit.engine = 0; unit.engine < units.engine; unit.engine++)
            for (unit.instance = 0; unit.instance < units.instance; unit.instance++)
                total += simulated_count(tag, block, event, unit);
    return total;
}

/* Streaming counters. Hardware gives a segment, with a time and a value of each counter, at every
 * interval. This device does so only while a job is busy, so that their number is known. The time
 * of segment n is that of the GPU's clock, n intervals after the job became busy. */
#define SIMULATED_SEGMENTS(microseconds, interval_cycles) \
    ((uint64_t)(microseconds)*SIMULATED_CLOCK_MHZ / (interval_cycles))

static inline uint16_t simulated_streamed(uint64_t tag, uint64_t segment,
                                          enum simulated_block block, uint32_t event,
                                          struct simulated_unit unit)
{
    return (uint16_t)((simulated_count(tag, block, event, unit) + segment) % UINT16_MAX);
}

enum simulated_token_kind {
    SIMULATED_USER_DATA = 0x55,
    SIMULATED_INSTRUCTION = 0x49
};

/** A thread trace is a row of these, which AMD's decoder does not understand. */
struct simulated_token {
    uint32_t kind;   /**< enum simulated_token_kind */
    uint32_t engine; /**< counted through all XCCs */
    uint64_t number; /**< of the instruction within its kernel; of the user-data register */
    uint64_t value;  /**< the job's tag; the word written to that register */
    uint64_t program_counter;
};

/** How many instructions a kernel leaves in the trace of an engine, if that is on at its start. */
#define SIMULATED_INSTRUCTIONS(engine, extra_instructions) (40 + (engine) + (extra_instructions))

/** From the kernel's entry point, in traces and samples alike. Every test kernel is longer. */
#define SIMULATED_CODE_OFFSET(number) (4 * ((number) % 32))

/** The CPU time of the threads that play the GPUs' part, which real GPUs would not take. Look it
 *  up with dlsym(). */
uint64_t simulated_gpu_cpu_ns(void);

#endif

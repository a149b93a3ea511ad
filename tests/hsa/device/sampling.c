/* PC sampling: the driver's calls, and the part of the runtime's trap handler, which on
 * hardware runs on the GPU and fills a double buffer. The layouts are those of ROCr 6.2 to 7.0,
 * written out here because older headers do not have them. */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    METHOD_HOST_TRAP = 1,
    METHOD_STOCHASTIC = 2,
    UNIT_MICROSECONDS = 0,
    UNIT_CYCLES = 1,
    FLAG_POWER_OF_TWO = 1,
    MIN_INTERVAL_CYCLES = 256
};

struct configuration {
    uint64_t interval;
    uint64_t min_interval;
    uint64_t max_interval;
    uint64_t flags;
    uint32_t method;
    uint32_t unit;
};

struct sample {
    uint64_t program_counter;
    uint64_t execution_mask;
    uint32_t workgroup[3];
    uint32_t wave;
    uint32_t hardware_id;
    uint32_t snapshot[3]; /* of a stochastic sample */
    uint64_t ticks;
    uint64_t place;
};

struct half {
    uint32_t written;
    uint32_t watermark;
    amd_signal_t *full;
};

struct trap_buffer {
    uint64_t claimed;  /* the top bit says which half */
    uint32_t capacity; /* of each half */
    uint32_t reserved;
    struct half halves[2];
    uint64_t more_reserved[2];
    struct sample samples[];
};

#define HALF_BIT (UINT64_C(1) << 63)

static struct sampler {
    struct trap_buffer *const *trap_argument; /* for host trap, then for stochastic */
    struct configuration configuration;
    bool is_running;
} samplers[SIMULATED_GPUS];

/* Held while samples are written, so none is once sampling has stopped. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int ability_of(uint32_t node)
{
    const char *letters = getenv(SIMULATED_SAMPLING);
    uint32_t gpu = GPU_OF_NODE(node);
    return letters && gpu < strlen(letters) ? letters[gpu] : (int)the_model()->sampling;
}

THUNK_CALL hsaKmtSetTrapHandler(HSAuint32 node, const void *code, HSAuint64 code_bytes,
                                void *argument)
{
    (void)code;
    (void)code_bytes;
    pthread_mutex_lock(&lock);
    samplers[GPU_OF_NODE(node)].trap_argument = argument;
    pthread_mutex_unlock(&lock);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtPcSamplingQueryCapabilities(HSAuint32 node, void *list, HSAuint32 room,
                                             HSAuint32 *count)
{
    static const struct configuration offers[] = {{.min_interval = SIMULATED_MIN_INTERVAL_US,
                                                   .max_interval = SIMULATED_MAX_INTERVAL_US,
                                                   .method = METHOD_HOST_TRAP,
                                                   .unit = UNIT_MICROSECONDS},
                                                  {.min_interval = MIN_INTERVAL_CYCLES,
                                                   .max_interval = UINT64_C(1) << 31,
                                                   .flags = FLAG_POWER_OF_TWO,
                                                   .method = METHOD_STOCHASTIC,
                                                   .unit = UNIT_CYCLES}};
    if (ability_of(node) == SIMULATED_NO_SAMPLING)
        return HSAKMT_STATUS_NOT_SUPPORTED;
    *count = ability_of(node) == SIMULATED_ALSO_STOCHASTIC ? 2 : 1;
    if (room >= *count)
        memcpy(list, offers, *count * sizeof offers[0]);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtPcSamplingCreate(HSAuint32 node, const struct configuration *wanted, uint32_t *id)
{
    if (ability_of(node) == SIMULATED_SAMPLED_ELSEWHERE)
        return HSAKMT_STATUS_KERNEL_ALREADY_OPENED;
    if (wanted->method == METHOD_HOST_TRAP && (wanted->interval < SIMULATED_MIN_INTERVAL_US ||
                                               wanted->interval > SIMULATED_MAX_INTERVAL_US))
        return HSAKMT_STATUS_INVALID_PARAMETER;
    if (wanted->method == METHOD_STOCHASTIC &&
        (wanted->interval < MIN_INTERVAL_CYCLES || (wanted->interval & (wanted->interval - 1))))
        return HSAKMT_STATUS_INVALID_PARAMETER;

    pthread_mutex_lock(&lock);
    samplers[GPU_OF_NODE(node)].configuration = *wanted;
    pthread_mutex_unlock(&lock);
    *id = node;
    return HSAKMT_STATUS_SUCCESS;
}

static HSAKMT_STATUS set_running(uint32_t gpu, bool is_running)
{
    pthread_mutex_lock(&lock);
    samplers[gpu].is_running = is_running;
    journal_add(
        &(struct journal_entry){.kind = is_running ? JOURNAL_SAMPLING_START : JOURNAL_SAMPLING_STOP,
                                .gpu = gpu,
                                .amount = samplers[gpu].configuration.interval});
    pthread_mutex_unlock(&lock);
    return HSAKMT_STATUS_SUCCESS;
}

THUNK_CALL hsaKmtPcSamplingStart(HSAuint32 node)
{
    return set_running(GPU_OF_NODE(node), true);
}

THUNK_CALL hsaKmtPcSamplingStop(HSAuint32 node)
{
    return set_running(GPU_OF_NODE(node), false);
}

THUNK_CALL hsaKmtPcSamplingDestroy(void)
{
    return HSAKMT_STATUS_SUCCESS;
}

static bool is_stochastic(const struct sampler *sampler)
{
    return sampler->configuration.method == METHOD_STOCHASTIC;
}

/* gfx9's SQ_PERF_SNAPSHOT_DATA, and the wave count of SQ_PERF_SNAPSHOT_DATA1. */
static void add_snapshot(struct sample *sample, uint64_t number)
{
    sample->snapshot[0] =
        (uint32_t)SIMULATED_IS_VALID(number) | (uint32_t)SIMULATED_HAS_ISSUED(number) << 1 |
        SIMULATED_INSTRUCTION_TYPE(number) << 3 | SIMULATED_STALL_REASON(number) << 7;
    sample->snapshot[1] = SIMULATED_WAVE_COUNT(number);
}

static struct sample make_sample(const struct execution *execution, uint64_t number)
{
    struct journal_entry entry = {.kind = JOURNAL_SAMPLE,
                                  .gpu = execution->entry.gpu,
                                  .start_ns = clock_now_ns(),
                                  .tag = execution->entry.tag,
                                  .address =
                                      packet_entry_point(execution) + SIMULATED_CODE_OFFSET(number),
                                  .amount = number};
    journal_add(&entry);
    struct sample sample = {.program_counter = entry.address,
                            .execution_mask = SIMULATED_EXECUTION_MASK(number),
                            .workgroup = {SIMULATED_WORKGROUP(number, 0),
                                          SIMULATED_WORKGROUP(number, 1),
                                          SIMULATED_WORKGROUP(number, 2)},
                            .wave = SIMULATED_WAVE(number),
                            .hardware_id = SIMULATED_HARDWARE_ID(number),
                            .ticks = clock_gpu_ticks(entry.gpu, entry.start_ns),
                            .place = execution->place};
    if (is_stochastic(&samplers[entry.gpu]))
        add_snapshot(&sample, number);
    return sample;
}

/* As when `count` waves trap at once. Those that find no room are lost. */
static void trap(struct trap_buffer *buffer, const struct execution *execution,
                 uint64_t first_number, uint64_t count)
{
    uint64_t claim = __atomic_fetch_add(&buffer->claimed, count, __ATOMIC_SEQ_CST);
    size_t half_index = (claim & HALF_BIT) != 0;
    struct half *half = &buffer->halves[half_index];
    uint64_t first_slot = claim & ~HALF_BIT;

    uint64_t taken = 0;
    for (; taken < count && first_slot + taken < buffer->capacity; taken++) {
        buffer->samples[half_index * buffer->capacity + first_slot + taken] =
            make_sample(execution, first_number + taken);
        /* Release hands the sample to the acquire of WAIT_REG_MEM in pm4.c. */
        if (__atomic_add_fetch(&half->written, 1, __ATOMIC_RELEASE) == half->watermark) {
            STORE_RELEASE(&half->full->value, 0);
            event_interrupt(half->full->event_id);
        }
    }
    if (taken < count) {
        journal_add(&(struct journal_entry){
            .kind = JOURNAL_LOST_SAMPLES, .gpu = execution->entry.gpu, .amount = count - taken});
    }
}

/* NULL unless sampling runs. Needs the lock. */
static struct trap_buffer *buffer_of(const struct sampler *sampler)
{
    bool traps = sampler->is_running && sampler->trap_argument;
    return traps ? sampler->trap_argument[is_stochastic(sampler)] : NULL;
}

static uint64_t cycles_of(const struct sampler *sampler, uint64_t intervals)
{
    return intervals * sampler->configuration.interval *
           (is_stochastic(sampler) ? 1 : SIMULATED_CLOCK_MHZ);
}

void sampling_observe(const struct execution *execution, uint32_t microseconds)
{
    const struct sampler *sampler = &samplers[execution->entry.gpu];
    const uint64_t start_ns = clock_now_ns();
    uint64_t number = 0;

    pthread_mutex_lock(&lock);
    while (buffer_of(sampler) &&
           cycles_of(sampler, number + 1) <= (uint64_t)microseconds * SIMULATED_CLOCK_MHZ) {
        trap(buffer_of(sampler), execution, number++, 1);
        uint64_t next_ns = start_ns + cycles_of(sampler, number) * 1000 / SIMULATED_CLOCK_MHZ;
        pthread_mutex_unlock(&lock);
        clock_sleep_until(next_ns);
        pthread_mutex_lock(&lock);
    }
    const char *overflow = getenv(SIMULATED_OVERFLOW);
    struct trap_buffer *buffer = buffer_of(sampler);
    if (overflow && buffer)
        trap(buffer, execution, number, buffer->capacity + strtoul(overflow, NULL, 10));
    pthread_mutex_unlock(&lock);
}

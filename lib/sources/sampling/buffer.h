/* A thread's buffer of raw samples, in perf_event's layout whether the kernel or a signal handler
 * fills it. */
#ifndef PROF_SOURCES_SAMPLING_BUFFER_H
#define PROF_SOURCES_SAMPLING_BUFFER_H

#include "base/perf_buffer.h"
#include "sources/sampling/unwind/registers.h"

#define PROF_SAMPLE_FIELDS \
    (PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* How a PERF_RECORD_SAMPLE with those fields starts. There follow `stack_room` bytes, and then the
 * number of them that hold stack. */
struct prof_raw_sample {
    struct perf_event_header header;
    uint64_t time_ns;
    uint64_t period_ns;
    uint64_t abi; /* unless it is PERF_SAMPLE_REGS_ABI_64, the rest is missing */
    uint64_t registers[PROF_REGISTER_COUNT];
    uint64_t stack_room;
};

struct prof_raw_loss {
    struct perf_event_header header;
    uint64_t id;
    uint64_t count;
};

/* What to sample with. */
struct prof_sample_plan {
    uint64_t period_ns;
    uint32_t stack_bytes; /* a multiple of 8 */
    bool includes_kernel;
};

static inline size_t prof_raw_sample_size(const struct prof_sample_plan *plan)
{
    return sizeof(struct prof_raw_sample) + plan->stack_bytes + sizeof(uint64_t);
}

static inline uint64_t prof_raw_loss_count(const struct prof_perf_buffer *buffer, uint64_t position)
{
    return prof_buffer_word(buffer, position + offsetof(struct prof_raw_loss, count));
}

#endif

/* A thread's buffer of raw samples, in perf_event's layout whether the kernel or a signal handler
 * fills it. Positions count bytes, and never wrap. */
#ifndef PROF_SOURCES_SAMPLING_BUFFER_H
#define PROF_SOURCES_SAMPLING_BUFFER_H

#include "sources/sampling/registers.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <string.h>

struct prof_sample_buffer {
    struct perf_event_mmap_page *control;
    uint8_t *data;
    uint64_t size; /* a power of two */
};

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

/* There follow the path, and at the very end the time. */
struct prof_raw_mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, file_offset;
    uint32_t major, minor;
    uint64_t inode, inode_generation;
    uint32_t protection, flags;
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

static inline uint64_t prof_buffer_head(const struct prof_sample_buffer *buffer)
{
    /* Acquire pairs with the kernel's barrier, or the release in the timer's handler. */
    return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

static inline void prof_buffer_release(const struct prof_sample_buffer *buffer, uint64_t position)
{
    /* Release pairs with the producer's read of the tail: we are done with what lies before. */
    __atomic_store_n(&buffer->control->data_tail, position, __ATOMIC_RELEASE);
}

static inline void prof_buffer_read(const struct prof_sample_buffer *buffer, uint64_t position,
                                    void *result, size_t size)
{
    size_t offset = position & (buffer->size - 1);
    if (size <= buffer->size - offset) {
        memcpy(result, buffer->data + offset, size);
        return;
    }
    size_t first = buffer->size - offset;
    memcpy(result, buffer->data + offset, first);
    memcpy((char *)result + first, buffer->data, size - first);
}

static inline uint64_t prof_buffer_word(const struct prof_sample_buffer *buffer, uint64_t position)
{
    uint64_t word;
    prof_buffer_read(buffer, position, &word, sizeof word);
    return word;
}

static inline struct perf_event_header prof_buffer_header(const struct prof_sample_buffer *buffer,
                                                          uint64_t position)
{
    struct perf_event_header header;
    prof_buffer_read(buffer, position, &header, sizeof header);
    return header;
}

#endif

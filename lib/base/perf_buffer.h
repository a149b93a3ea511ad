/* perf_event's software events, and the buffer that one writes its records to. Positions count
 * bytes, and never wrap. */
#ifndef PROF_BASE_PERF_BUFFER_H
#define PROF_BASE_PERF_BUFFER_H

#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct prof_perf_buffer {
    struct perf_event_mmap_page *control;
    uint8_t *data;
    uint64_t size; /* a power of two */
};

/* Opens an event on one thread, whose records end with their time on CLOCK_MONOTONIC if its samples
 * have one. Returns the descriptor, or a negative errno value; -ESRCH if the thread has gone. */
int prof_perf_open_software_event(struct perf_event_attr attributes, uint32_t tid);

/* Buffers are locked memory, so this halves `size` until the kernel agrees. The mapping keeps the
 * event alive without its descriptor. */
bool prof_perf_buffer_map(int descriptor, uint64_t size, uint64_t smallest_size,
                          struct prof_perf_buffer *buffer);
void prof_perf_buffer_unmap(const struct prof_perf_buffer *buffer);

/* How much more this process should lock for buffers. The user's allowance is also for the other
 * ranks on the node. */
uint64_t prof_perf_lockable_bytes(uint32_t ranks);

/* In the child of a fork, which inherits no buffer. */
void prof_perf_buffers_forget(void);

struct prof_perf_mapping {
    uint64_t start, size, file_offset, inode, time_ns;
    char path[PATH_MAX + 16];
};

/* Reads the PERF_RECORD_MMAP2 at `position`. */
bool prof_perf_read_mapping(const struct prof_perf_buffer *buffer, uint64_t position,
                            struct prof_perf_mapping *mapping);

static inline uint64_t prof_buffer_head(const struct prof_perf_buffer *buffer)
{
    /* Acquire pairs with the kernel's barrier, or the release in the timer's handler. */
    return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

static inline uint64_t prof_buffer_tail(const struct prof_perf_buffer *buffer)
{
    /* Relaxed: it only tells whether there is anything left to read. */
    return __atomic_load_n(&buffer->control->data_tail, __ATOMIC_RELAXED);
}

static inline void prof_buffer_release(const struct prof_perf_buffer *buffer, uint64_t position)
{
    /* Release pairs with the producer's read of the tail: we are done with what lies before. */
    __atomic_store_n(&buffer->control->data_tail, position, __ATOMIC_RELEASE);
}

static inline void prof_buffer_read(const struct prof_perf_buffer *buffer, uint64_t position,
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

static inline uint64_t prof_buffer_word(const struct prof_perf_buffer *buffer, uint64_t position)
{
    uint64_t word;
    prof_buffer_read(buffer, position, &word, sizeof word);
    return word;
}

static inline struct perf_event_header prof_buffer_header(const struct prof_perf_buffer *buffer,
                                                          uint64_t position)
{
    struct perf_event_header header;
    prof_buffer_read(buffer, position, &header, sizeof header);
    return header;
}

#endif

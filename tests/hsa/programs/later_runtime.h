/* A tool for the HSA runtime that loads before prof, and makes the runtime look like those of later
 * ROCm releases, of which no build is at hand. It follows their headers and source. */
#ifndef TESTS_HSA_PROGRAMS_LATER_RUNTIME_H
#define TESTS_HSA_PROGRAMS_LATER_RUNTIME_H

#include <stdint.h>

/** An environment variable with any of these words:
 *  - batches: interceptors get all pending packets in one call, as from 7.2 on, and queues take the
 *    vendor's dispatch packet and one of an unknown format;
 *  - tables: the AMD table has hsa_amd_queue_create and hsa_amd_memory_async_batch_copy;
 *  - future: the same, with more functions than any release has;
 *  - intercepts: it is no runtime but a tracing tool, and intercepts each queue itself. */
#define LATER_RUNTIME "LATER_RUNTIME"

enum {
    LATER_UNKNOWN_FORMAT = 200,
    LATER_SLOT_BATCH_COPY = 78,
    LATER_SLOT_QUEUE_CREATE = 86
};

struct later_runtime {
    /** For `tables`: call it once hsa_init has returned. */
    void (*finish)(void);
    /** The AMD table's functions, with the hooks of the tools that loaded later. */
    void (**amd_slots)(void);
    /** hsa_queue_create, without those. */
    void (*bare_queue_create)(void);

    uint64_t intercepted_queues;
    uint64_t largest_batch;
    uint64_t dispatches_seen; /**< for `intercepts` */
    uint32_t priority;        /**< the latest that was set */
    uint32_t unit_mask;
};

/** Look it up with dlsym(). */
extern struct later_runtime later_runtime;

#endif

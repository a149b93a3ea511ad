/* Which thread wrote each packet, and in what region.
 *
 * The runtime hands over a packet on whichever thread rings the queue's doorbell next, or on its
 * own if the ring was full. So the context is noted when a thread reserves the packet's slot.
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_ORIGINS_H
#define PROF_SOURCES_HSA_OPERATIONS_ORIGINS_H

#include "sources/hsa/operations/queues.h"

struct prof_hsa_launch {
    struct prof_context context;
    uint64_t time_ns;
};

/* For free(). NULL, if out of memory, only makes the answers less exact. */
struct prof_hsa_origin *prof_hsa_origins_create(uint32_t queue_size);

/* The calling thread's, now, if none was noted. */
struct prof_hsa_launch prof_hsa_origin_of(const struct prof_hsa_queue *queue, uint64_t index);

void prof_hsa_origins_hook(void);

#endif

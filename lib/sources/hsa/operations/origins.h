/* Which thread wrote each packet, in what region and in which HIP call.
 *
 * The runtime hands over a packet on whichever thread rings the queue's doorbell next, or on its
 * own if the ring was full. So the context is noted when a thread reserves the packet's slot.
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_ORIGINS_H
#define PROF_SOURCES_HSA_OPERATIONS_ORIGINS_H

#include "sources/hsa/operations/queues.h"
#include "sources/hsa/runtime/api_calls.h"

struct prof_hsa_launch {
    struct prof_context context;
    uint64_t time_ns;
    struct prof_hsa_outer_call call;
};

/* For free(). NULL, if out of memory, only makes the answers less exact. */
struct prof_hsa_origin *prof_hsa_origins_create(uint32_t queue_size);

/* The calling thread's, now, if none was noted. */
struct prof_hsa_launch prof_hsa_origin_of(const struct prof_hsa_queue *queue, uint64_t index);

/* Call it once for each dispatch. The kernels of one HIP call share its id, but while samples or
 * counters refer to dispatches by their ids, only the first has it. */
uint64_t prof_hsa_dispatch_id(const struct prof_hsa_launch *launch);

void prof_hsa_origins_hook(void);

#endif

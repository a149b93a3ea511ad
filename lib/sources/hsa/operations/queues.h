/* The queues that are intercepted. That is decided as one is made, since it cannot be done later.
 * Its packets go on as they are while nothing is traced. */
#ifndef PROF_SOURCES_HSA_OPERATIONS_QUEUES_H
#define PROF_SOURCES_HSA_OPERATIONS_QUEUES_H

#include "sources/hsa/operations/pending.h"
#include "sources/hsa/operations/throttle.h"
#include "sources/hsa/pc/history.h"

/* These are reused and never freed, so the list can be walked without a lock. */
struct prof_hsa_queue {
    struct prof_hsa_queue *next;
    _Atomic bool is_taken;
    _Atomic(struct hsa_queue *) handle; /* NULL unless all of the following is valid */

    const struct prof_hsa_agent *agent;
    uint32_t id;
    uint32_t size;
    _Atomic bool program_reads_times;
    struct prof_hsa_pending pending;
    struct prof_hsa_history history; /* under the mutex of `pending` */
    struct prof_hsa_origin *origins;

    /* These belong to the thread that the runtime hands the packets to. */
    struct prof_hsa_throttle throttle;
    struct prof_bytes rewritten;
    bool is_counted; /* by the streaming counters */

    /* Under the serializer's mutex. */
    struct prof_hsa_turn *first_turn;
    struct prof_hsa_turn *last_turn;
};

struct prof_hsa_queue *prof_hsa_first_queue(void);

/* NULL if it is not intercepted. */
struct prof_hsa_queue *prof_hsa_find_queue(const struct hsa_queue *handle);

/* False unless the queue was made for interception. */
bool prof_hsa_queue_intercept(struct hsa_queue *handle, const struct prof_hsa_agent *agent);

/* Any queue, intercepted or not. */
hsa_status prof_hsa_queue_destroy(struct hsa_queue *handle);

void prof_hsa_queues_hook(void);
void prof_hsa_queue_creation_hook(void);

/* When the runtime shuts down, after the pending operations are closed. */
void prof_hsa_queues_clear(void);
void prof_hsa_cooperative_queues_release(void);

#endif

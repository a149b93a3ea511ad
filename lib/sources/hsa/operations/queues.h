/* The program's queues. Each is intercepted from its creation, since it cannot be later, and passes
 * its packets on as they are while nothing is traced. */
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
    struct prof_hsa_throttle throttle;
};

struct prof_hsa_queue *prof_hsa_first_queue(void);

/* NULL if it is not intercepted. */
struct prof_hsa_queue *prof_hsa_find_queue(const struct hsa_queue *handle);

/* Whether the program has made a GPU queue that could not be intercepted. */
bool prof_hsa_has_untraced_queue(void);

void prof_hsa_queues_hook(void);

/* When the runtime shuts down, after the pending operations are closed. */
void prof_hsa_queues_clear(void);

#endif

/* Lists of pending operations: one for each queue, and one for the copies.
 *
 * Nobody is woken when a kernel ends. Its record is emitted by whoever next looks at the list: a
 * thread that launches more, the collector's tick, or a flush.
 */
#ifndef PROF_SOURCES_HSA_OPERATIONS_PENDING_H
#define PROF_SOURCES_HSA_OPERATIONS_PENDING_H

#include "sources/hsa/operations/operation.h"

/* Zeroed and registered, it is ready. */
struct prof_hsa_pending {
    struct prof_hsa_pending *next;
    /* Not for prof_lock(), since records are emitted under it. So a lossless session that is
     * behind holds up the threads that launch. */
    pthread_mutex_t mutex;
    struct prof_hsa_operation *first;
    struct prof_hsa_operation *last;
    uint32_t added_since_look;
    size_t unreported;
};

/* Once for each list, which must then last for ever. */
void prof_hsa_pending_register(struct prof_hsa_pending *pending);

/* Takes over a reference. */
void prof_hsa_pending_add(struct prof_hsa_pending *pending, struct prof_hsa_operation *operation);

enum prof_hsa_reach {
    PROF_HSA_OLDEST, /* emits those that have ended, as far as that is quick to tell */
    PROF_HSA_ENDED,  /* all that have ended */
    PROF_HSA_ALL,    /* also the others, as open, and says nothing when they do end */
    PROF_HSA_CLOSE   /* the same, and empties the list */
};

/* These wait for a busy list until `deadline_ns` at most, and return how many are left to report.
 */
size_t prof_hsa_pending_collect(struct prof_hsa_pending *pending, enum prof_hsa_reach reach,
                                uint64_t deadline_ns);
size_t prof_hsa_pending_collect_all(enum prof_hsa_reach reach, uint64_t deadline_ns);

#endif

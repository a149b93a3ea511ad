/* Writing entries to the calling thread's ring, wherever the inline path cannot: it waits or drops
 * when the ring is full, and calls the consumer as the ring fills. */
#ifndef PROF_CAPTURE_RING_H
#define PROF_CAPTURE_RING_H

#include "capture/thread.h"

struct prof_entry {
    enum prof_slot_type type;
    uint32_t operand;
    uint64_t value; /* a begin's is filled in, after any waiting */
    const void *payload;
    size_t payload_size;
    /* What to count if it is dropped. Kind 0: it is no event of its own. */
    struct prof_loss_key counted_as;
    /* If set, zeroed once any waiting is over, right before the entry is written or dropped. */
    _Atomic uint64_t *then_clear;
};

/* Call between prof_capture_enter() and prof_capture_leave(). `thread` may be NULL. */
void prof_ring_write(struct prof_thread *thread, struct prof_entry *entry);

/* Counts a loss of `thread`, which may be NULL. */
void prof_ring_count(struct prof_thread *thread, struct prof_loss_key key);

#endif

/* Work that the program gives a GPU and that cannot be traced. It degrades the source's state. */
#ifndef PROF_SOURCES_HSA_OPERATIONS_GAPS_H
#define PROF_SOURCES_HSA_OPERATIONS_GAPS_H

#include "sources/hsa/runtime/runtime.h"

/* The state tells of the first of these that applies. */
enum prof_hsa_gap {
    PROF_HSA_EARLY_QUEUE = 1,
    PROF_HSA_UNINTERCEPTED_QUEUE,
    PROF_HSA_DMA_QUEUE,
    PROF_HSA_UNKNOWN_PACKET,
    PROF_HSA_OTHER_INTERCEPTOR,
    PROF_HSA_UNKNOWN_FUNCTIONS,
    PROF_HSA_GAP_LIMIT
};

/* For the sessions that are running. */
void prof_hsa_gap_note(enum prof_hsa_gap gap);

/* The same, and for each session that starts before the queue is destroyed. */
void prof_hsa_gap_add_queue(const struct hsa_queue *handle, enum prof_hsa_gap gap);
void prof_hsa_gap_remove_queue(const struct hsa_queue *handle);

/* A packet is being written to a queue that is not intercepted, however that was made. */
void prof_hsa_gap_note_packet(const struct hsa_queue *handle);

/* When tracing begins: forgets the gaps that are past. */
void prof_hsa_gaps_restart(void);

/* Leaves the status alone if there is no gap. */
void prof_hsa_gaps_judge(struct prof_source_status *status);

/* When the runtime shuts down. */
void prof_hsa_gaps_clear(void);

#endif

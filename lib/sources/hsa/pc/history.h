/* A queue's recent dispatches, for finding the one that a PC sample is of. A sample names only the
 * queue's doorbell and a slot of its ring, which may have held many packets since. */
#ifndef PROF_SOURCES_HSA_PC_HISTORY_H
#define PROF_SOURCES_HSA_PC_HISTORY_H

#include "sources/hsa/operations/operation.h"
#include "sources/hsa/pc/decode.h"

struct prof_hsa_sighting {
    uint64_t queued_ns; /* 0 if this one is empty */
    uint64_t end_ns;    /* 0 while it runs */
    uint64_t dispatch;  /* 0 if it was not traced */
    const char *name;
    const char *region;
    uint64_t correlation;
    uint32_t thread;
};

/* Zeroed, it is closed. */
struct prof_hsa_history {
    uint32_t agent;
    uint32_t doorbell;
    uint32_t ring_size;
    size_t capacity;
    struct prof_hsa_sighting *sightings; /* by the packet's index; allocated at the first */
};

void prof_hsa_history_open(struct prof_hsa_history *history, struct hsa_queue *queue,
                           uint32_t agent);
void prof_hsa_history_close(struct prof_hsa_history *history);

/* `operation` is NULL for a dispatch that is not traced. */
void prof_hsa_history_add(struct prof_hsa_history *history, uint64_t packet_index,
                          struct prof_hsa_operation *operation);
void prof_hsa_sighting_end(const struct prof_hsa_operation *operation, uint64_t end_ns);

/* NULL if the sample is of another queue, or of a dispatch that is not remembered. */
const struct prof_hsa_sighting *prof_hsa_history_find(const struct prof_hsa_history *history,
                                                      const struct prof_hsa_raw_sample *raw,
                                                      const prof_pc_sample *sample);

#endif

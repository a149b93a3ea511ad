/* A forwarder passes the records of one ring, or the recorder's own, to a tracee's part. For one
 * worker at a time, without the tracer's lock. */
#ifndef PROF_RECORDER_FORWARDER_H
#define PROF_RECORDER_FORWARDER_H

#include "recorder/tracer.h"

struct prof_forwarder {
    struct prof_tracee *tracee;
    const struct prof_link *link;
    struct prof_assembler assembler;
    struct prof_store_sink *store; /* NULL until something has been given to it */
    void *memory;
    uint64_t reported_losses[PROF_LOSS_CELLS];
};

void prof_forwarder_init(struct prof_forwarder *forwarder, struct prof_tracee *tracee,
                         uint32_t thread);
void prof_forwarder_deinit(struct prof_forwarder *forwarder);

/* For what comes out of the client's ring. */
struct prof_assembler_output prof_forwarder_output(struct prof_forwarder *forwarder);

/* An event or a loss that has the part's names. */
void prof_forwarder_add(struct prof_forwarder *forwarder, const prof_record *record);

void prof_forwarder_report_losses(struct prof_forwarder *forwarder,
                                  const struct prof_loss_counts *losses);

/* Gives the ranges that never ended. */
void prof_forwarder_close_ranges(struct prof_forwarder *forwarder, uint64_t end_ns);

/* True if the forwarder still has something to pass on later. */
bool prof_forwarder_checkpoint(struct prof_forwarder *forwarder, enum prof_urgency urgency);

#endif

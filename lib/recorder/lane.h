/* The way from one ring, and from the recorder's own records, into a tracee's part. For one worker
 * at a time, without the tracer's lock. */
#ifndef PROF_RECORDER_LANE_H
#define PROF_RECORDER_LANE_H

#include "recorder/tracer.h"

struct prof_tracee_lane {
    struct prof_tracee *tracee;
    const struct prof_link *link;
    struct prof_assembler assembler;
    struct prof_store_sink *store; /* NULL until something has been given to it */
    void *memory;
    uint64_t reported_losses[PROF_LOSS_CELLS];
};

void prof_lane_init(struct prof_tracee_lane *lane, struct prof_tracee *tracee, uint32_t thread);
void prof_lane_deinit(struct prof_tracee_lane *lane);

/* For what comes out of the client's ring. */
struct prof_assembler_output prof_lane_output(struct prof_tracee_lane *lane);

/* An event or a loss that has the part's names. */
void prof_lane_add(struct prof_tracee_lane *lane, const prof_record *record);

void prof_lane_report_losses(struct prof_tracee_lane *lane, const struct prof_loss_counts *losses);

/* Gives the ranges that never ended. */
void prof_lane_close_ranges(struct prof_tracee_lane *lane, uint64_t end_ns);

/* True if the lane still has something to pass on later. */
bool prof_lane_checkpoint(struct prof_tracee_lane *lane, enum prof_urgency urgency);

#endif

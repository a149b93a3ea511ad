/* The selected records of a run, one by one: on the run's timeline, and in the order asked for. */
#ifndef PROF_ANALYSIS_RUN_RECORDS_H
#define PROF_ANALYSIS_RUN_RECORDS_H

#include "analysis/run/scan.h"

#include <prof/message.h>

enum prof_record_order {
    PROF_ORDER_AS_STORED,
    /** By start, with a region before all else that starts inside it. Losses go by their time. */
    PROF_ORDER_BY_TIME,
    PROF_ORDER_BY_THREAD /**< by header.thread, and then by time */
};

/** Gets each selected part in turn: its latest descriptions, each once and by rising kind, then its
 *  events, losses and summaries. Events are cut to the window. The fields of type PROF_FIELD_NAME
 *  and the keys of arguments point into the run's strings, so equal names have one address. All
 *  else in a record lasts only for the call. */
struct prof_records_visitor {
    uint64_t kinds; /**< what `record` gets; 0 for all */
    enum prof_record_order order;
    /** Orders a device's work by its launch, so that it comes within the call that made it. */
    bool at_launch;
    bool pairs_messages; /**< see prof_pair_number() */

    prof_record_visitor *record;
    int (*end_part)(void *user); /**< may be NULL; is skipped after a failure */
};

/** All kinds but those that have no place on a timeline: summaries, and the pieces of files. */
static inline uint64_t prof_kinds_in_time(void)
{
    return ~(PROF_KIND_BIT(PROF_KIND_SUMMARY) | prof_kinds_of_shapes(PROF_SHAPE_BIT(DATA)));
}

/** What a visit met. */
struct prof_record_counts {
    struct prof_health health;
    uint64_t events;
    uint64_t summarised; /**< events of which the store has only totals */
};

/** A part that is still being recorded may have grown by the next visit. Any failure but -ENOMEM
 *  and the visitor's own comes with a message. */
int prof_records_visit(struct prof_run *run, const struct prof_records_visitor *visitor, void *user,
                       struct prof_record_counts *counts);

/** What a send shares with its receive, from 1 up to UINT32_MAX; 0 unless both are selected. */
static inline uint32_t prof_pair_number(const prof_message_record *message)
{
    return message->reserved;
}

#endif

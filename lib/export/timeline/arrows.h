/* Pairs each send with its receive, in a pass of its own.
 *
 * Between two ranks, the messages of one communicator and tag do not overtake each other: the nth
 * send goes to the nth receive, in the order in which those were posted.
 */
#ifndef PROF_EXPORT_TIMELINE_ARROWS_H
#define PROF_EXPORT_TIMELINE_ARROWS_H

#include "analysis/sorter.h"
#include "export/export.h"

#include <prof/message.h>

/** Starts as all zero. */
struct prof_arrows {
    uint64_t count;
    struct prof_sorter ends; /**< by part, and by the place among its messages */
    struct prof_sorted next;
    bool has_next;
    uint32_t part;
    uint64_t messages_seen;
};

/** Numbers the pairs of which both ends are selected, from 1. Failures are as for a scan. */
int prof_arrows_find(struct prof_arrows *arrows, struct prof_export_job *job);

/** Call it for every message of a later scan by time. Sets *arrow to its number, or to 0. */
int prof_arrows_take(struct prof_arrows *arrows, uint32_t part, const prof_message_record *message,
                     uint64_t *arrow);

/** Data leaves as the call begins, and has arrived as it returns. */
static inline uint64_t prof_moment_of(const prof_message_record *message)
{
    bool arrives = message->phase == PROF_MESSAGE_WHOLE ? message->operation == PROF_MESSAGE_RECEIVE
                                                        : message->phase != PROF_MESSAGE_POSTED;
    return arrives ? message->end_ns : message->start_ns;
}

void prof_arrows_free(struct prof_arrows *arrows);

#endif

/* Numbers each send and its receive, for those who show messages one by one. Failures are as for
 * the sorter. */
#ifndef PROF_ANALYSIS_RANKS_PAIRS_H
#define PROF_ANALYSIS_RANKS_PAIRS_H

#include "analysis/run/scan.h"
#include "analysis/sorter.h"

#include <prof/message.h>

/** Starts as all zero; free `ends`. */
struct prof_message_pairs {
    uint64_t count;
    struct prof_sorter ends; /**< by part, and by the place among its selected messages */
    struct prof_sorted next;
    bool has_next;
};

/** Finds the pairs of which both ends are selected, and notes what keeps others from being found.
 */
int prof_message_pairs_find(struct prof_message_pairs *pairs, struct prof_run *run);

/** Call it for the selected messages of each part, as stored. `place` counts those from 1. Sets
 *  *number to that of the message's pair, or to 0. */
int prof_message_pairs_take(struct prof_message_pairs *pairs, const struct prof_scan *scan,
                            uint64_t place, const prof_message_record *message, uint32_t *number);

#endif

/* Sends and receives are paired by counting, so those after a lost one would meet wrong partners.
 */
#ifndef PROF_ANALYSIS_RANKS_MESSAGE_GAPS_H
#define PROF_ANALYSIS_RANKS_MESSAGE_GAPS_H

#include <prof/reader.h>

enum prof_message_gap {
    PROF_GAP_NONE,
    PROF_GAP_IN_PLACE, /**< the messages that are stored before the loss are sound */
    PROF_GAP_ANYWHERE
};

/** What a query needs to be told of each gap in its place: the reader tells of lost regions only
 *  where regions are asked for. */
#define PROF_KINDS_WITH_GAPS                                            \
    (PROF_KIND_BIT(PROF_KIND_MESSAGE) | PROF_KIND_BIT(PROF_KIND_LOSS) | \
     PROF_KIND_BIT(PROF_KIND_REGION))

enum prof_message_gap prof_message_gap_of(const prof_loss *loss);

/** Finds the worst in a part, without reading its events. 0 or -ENOMEM. */
int prof_message_gap_in(prof_reader *reader, uint32_t part, enum prof_message_gap *worst);

#endif

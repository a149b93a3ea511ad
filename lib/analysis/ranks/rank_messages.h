/* Turns the message records of one rank into operations for the matcher. Calls that can fail
 * return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_RANKS_RANK_MESSAGES_H
#define PROF_ANALYSIS_RANKS_RANK_MESSAGES_H

#include "analysis/ranks/matching.h"
#include "analysis/run/scan.h"

/** Messages are paired by counting, so those after a lost one would meet wrong partners. */
enum prof_message_gap {
    PROF_GAP_NONE,
    PROF_GAP_IN_PLACE, /**< the messages that are stored before the loss are sound */
    PROF_GAP_ANYWHERE
};

/** Set the first two members, and the rest to zero. */
struct prof_rank_messages {
    struct prof_matching *matching;
    uint32_t rank;
    bool shares_part; /**< set for each part: some of its threads are other ranks' */
    bool has_gap;     /**< messages were lost, so later ones would meet the wrong partners */
    bool is_void;     /**< and it is not known which are the later ones */
    /* Of the present part. */
    struct prof_map posted; /**< by request: the time plus 1 */
    /** By request: its place among those posted at one time, as by MPI_Startall, unless that is 0.
     */
    struct prof_map ties;
    uint64_t latest_posted_ns;
    uint32_t latest_tie;
};

/** A query for all that matching needs of a part, and little else. Also finds its worst gap. */
int prof_rank_messages_query(const struct prof_scan *scan, prof_query *query,
                             enum prof_message_gap *gap);

/** Takes any record, and notes the losses among them. */
void prof_rank_messages_note(struct prof_rank_messages *messages, const prof_record *record);

bool prof_rank_messages_own(const struct prof_rank_messages *messages,
                            const struct prof_catalog *catalog, const prof_message_record *message);

/** Every message of the rank must be offered, or passed over. Of the operation, give `message`,
 * `site`, `is_cut`, and `call` on the part's own clock. */
int prof_rank_messages_offer(struct prof_rank_messages *messages, const struct prof_scan *scan,
                             struct prof_operation *operation);

/** In place of offering a message whose whole channel is of no interest. */
void prof_rank_messages_pass_over(struct prof_rank_messages *messages,
                                  const prof_message_record *message);

void prof_rank_messages_end_part(struct prof_rank_messages *messages);
void prof_rank_messages_finish(struct prof_rank_messages *messages);

#endif

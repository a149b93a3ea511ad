/* The processes that share one analysis. All of them make the same calls in the same order. Calls
 * return 0 or a negative errno value; after a failure the others wait forever, so end them. */
#ifndef PROF_ANALYSIS_RUN_TEAM_H
#define PROF_ANALYSIS_RUN_TEAM_H

#include "base/bytes.h"

#define PROF_NO_MEMBER UINT32_MAX

/** Sends to one member while it receives from another. Either may be PROF_NO_MEMBER. */
typedef void prof_team_transport(uint32_t to, const void *sent, size_t sent_size, uint32_t from,
                                 void *received, size_t received_size);

struct prof_team {
    uint32_t member; /**< this process, from 0 */
    uint32_t size;
    prof_team_transport *transport;
};

/** Appends what comes to `received`. A side without a member may be NULL. */
int prof_team_swap(const struct prof_team *team, uint32_t to, const struct prof_bytes *sent,
                   uint32_t from, struct prof_bytes *received);

/** Afterwards all have the bytes of member 0. */
int prof_team_broadcast(const struct prof_team *team, struct prof_bytes *bytes);
int prof_team_broadcast_number(const struct prof_team *team, uint64_t *number);

/** Afterwards all have the bytes of all, in the order of the members. */
int prof_team_concatenate(const struct prof_team *team, struct prof_bytes *bytes);

/** The tree of a reduction that keeps the order: a member takes in its children, from index 0 until
 *  there is PROF_NO_MEMBER, and passes the result to its parent, which member 0 does not have. */
uint32_t prof_team_child(const struct prof_team *team, uint32_t index);
uint32_t prof_team_parent(const struct prof_team *team);

#endif

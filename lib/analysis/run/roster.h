/* Which part of a run belongs to which rank, and which member of a team reads it. */
#ifndef PROF_ANALYSIS_RUN_ROSTER_H
#define PROF_ANALYSIS_RUN_ROSTER_H

#include "analysis/ranks/ranks.h"
#include "analysis/run/run.h"

#include <prof/reader.h>

#define PROF_NO_RANK (-1)

/** One reading of a part. */
struct prof_visit {
    int64_t rank;
    uint64_t bytes;
    uint32_t part;
    bool is_selected; /**< by the filter */
    bool is_shared;   /**< the part has other ranks too */
    bool is_repeat;   /**< another visit counts the part */
    bool is_unsplit;  /**< the part has too many ranks, and is read as if it had none */
};

/** Visits by rank and part. Those of one rank, or a single one without a rank, form a group. */
struct prof_roster {
    struct prof_visit *visits;
    uint32_t count;
};

/** Parts are named by their index, which means the same only in the same listing. 0, -ENOMEM, or
 *  -ESTALE if the members do not see the same run. */
int prof_roster_check_same_run(const struct prof_run *run);

/** Every member gets the whole roster; free() its visits. 0 or -ENOMEM. */
int prof_roster_make(struct prof_roster *roster, struct prof_run *run);

/** The group that begins at `first`. */
struct prof_roster prof_roster_group(const struct prof_roster *roster, uint32_t first);

/** Whole groups, which hold this member's share of the selected bytes, or of the others. */
struct prof_roster prof_roster_share(const struct prof_roster *roster, const struct prof_team *team,
                                     bool of_selected);

/** Sets the job's size, and the ranks that are missing. 0 or -ENOMEM. */
int prof_roster_check(const struct prof_roster *roster, struct prof_run *run,
                      struct prof_strings *strings, struct prof_ranks *ranks);

/** The same without a profile. */
int prof_roster_check_run(struct prof_run *run, struct prof_strings *strings,
                          struct prof_ranks *ranks);

#endif

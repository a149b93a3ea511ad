/* How the ranks of a run differ, and what passed between them. A process without a rank, such as a
 * launcher or a plain program, has no share in any of this. Texts come from the string pool. */
#ifndef PROF_ANALYSIS_RANKS_RANKS_H
#define PROF_ANALYSIS_RANKS_RANKS_H

#include "base/arithmetic.h"
#include "base/list.h"

#include <stdbool.h>

#define PROF_MPI_CATEGORY "mpi"

enum {
    /** A job that claims more is not checked for missing ranks. */
    PROF_MOST_RANKS = 1 << 24,
    /** A writer may put several ranks into one part, which is then read once for each. */
    PROF_MOST_RANKS_IN_PART = 256,
    PROF_MOST_RANK_PAIRS = 1 << 19,
    PROF_REGIONS_KEPT_PER_RANK = 64
};

/** From best to worst. A rank has the worst state of its parts. */
enum prof_rank_state {
    PROF_RANK_COMPLETE,
    PROF_RANK_RUNNING,
    PROF_RANK_INTERRUPTED,
    PROF_RANK_FAILED,
    PROF_RANK_DAMAGED,
    PROF_RANK_UNREADABLE /**< damaged, and without an event: it counts in no minimum or mean */
};

struct prof_traffic {
    uint64_t sent_messages;
    uint64_t sent_bytes;
    uint64_t received_messages;
    uint64_t received_bytes;
    uint64_t collectives; /**< their bytes are in the sums above, but they are no messages */
};

/** The time that calls spent before another rank had begun its side. */
struct prof_waiting {
    uint64_t calls;
    uint64_t late_sender_ns;
    uint64_t collective_ns;
};

static inline uint64_t prof_waiting_ns(const struct prof_waiting *waiting)
{
    return prof_capped_sum(waiting->late_sender_ns, waiting->collective_ns);
}

struct prof_rank_row {
    uint32_t rank;
    uint32_t parts;
    uint32_t state;    /**< enum prof_rank_state */
    bool is_unmatched; /**< it lost messages at an unknown place, so its waiting is not known */
    const char *host;
    /* From here on, only sums. */
    uint64_t events;
    uint64_t dropped;
    uint64_t elapsed_ns; /**< from the start of its first region to the end of its last */
    uint64_t mpi_ns;     /**< self time in the category "mpi", over all threads */
    struct prof_traffic traffic;
    struct prof_waiting waiting;
    uint64_t caused_wait_ns; /**< how long others waited for this rank */
};

/** Of one time per rank. See prof_spread_min_ns() and prof_spread_mean_ns(). */
struct prof_spread {
    uint64_t sum_ns;
    uint64_t least_ns; /**< among the ranks that entered the region */
    uint64_t max_ns;
    uint32_t slowest_rank; /**< the lowest, of several */
};

struct prof_region_spread {
    uint32_t name;  /**< its number in the string pool */
    uint32_t ranks; /**< how many entered it */
    struct prof_spread total;
    struct prof_spread self;
};

struct prof_rank_region {
    uint32_t rank;
    uint32_t name;
    uint64_t self_ns;
};

/** One kind of call within one region. */
struct prof_call_site {
    uint64_t key;
    const char *call;
    const char *region; /**< NULL outside of any */
    struct prof_traffic traffic;
    struct prof_waiting waiting;
};

struct prof_rank_pair {
    uint32_t from;
    uint32_t to;
    uint64_t messages;
    uint64_t bytes;
};

/** Who sent to whom, without collectives. To stay within PROF_MOST_RANK_PAIRS, neighbouring ranks
 *  are taken together: `from` and `to` are the first of 1 << shift ranks. */
struct prof_message_matrix {
    struct prof_keyed_list pairs; /**< prof_rank_pair; by sender and receiver, once read */
    uint32_t shift;
};

struct prof_rank_range {
    uint32_t first;
    uint32_t last;
};

/** Why the waiting times may be off. */
struct prof_matching_health {
    uint64_t unmatched_receives;
    uint64_t early_receives;  /**< they end before their send begins */
    uint32_t ranks_with_gaps; /**< they lost messages, and were matched at most up to there */
    int error; /**< a negative errno value of the scratch file: there are no waiting times */
};

/** Starts as all zero. */
struct prof_ranks {
    uint32_t job_size; /**< how many ranks the job had; 0 without ranks */
    uint32_t counted;  /**< the ranks that minima and means are over; one shows no spread */
    struct prof_keyed_list rows;    /**< prof_rank_row; by rising rank, once the run is read */
    struct prof_keyed_list spreads; /**< prof_region_spread, by name */
    struct prof_keyed_list sites;   /**< prof_call_site, by key */
    struct prof_message_matrix matrix;
    struct prof_matching_health matching;
    /** prof_rank_range, rising: recorded and asked for, but not in the store. */
    struct prof_list missing;
    uint32_t missing_count;
    const char *recorded;   /**< the list of the ranks that were to record; NULL for all */
    uint32_t unsplit_parts; /**< they hold too many ranks to tell them apart */

    /** Set it before the run is read to have `regions`. */
    bool keeps_regions;
    /** prof_rank_region, by rising rank: each rank's regions with the most self time. */
    struct prof_list regions;
};

static inline const struct prof_rank_row *prof_rank_row_at(const struct prof_ranks *ranks,
                                                           uint32_t index)
{
    return (const struct prof_rank_row *)ranks->rows.list.items + index;
}

/** A rank that never entered the region counts as zero, here and in the mean. */
static inline uint64_t prof_spread_min_ns(const struct prof_ranks *ranks,
                                          const struct prof_region_spread *region,
                                          const struct prof_spread *spread)
{
    return region->ranks < ranks->counted ? 0 : spread->least_ns;
}

static inline uint64_t prof_spread_mean_ns(const struct prof_ranks *ranks,
                                           const struct prof_spread *spread)
{
    return ranks->counted ? spread->sum_ns / ranks->counted : 0;
}

/** The maximum over the mean: 1 is perfect balance. */
static inline double prof_spread_imbalance(const struct prof_ranks *ranks,
                                           const struct prof_spread *spread)
{
    return spread->sum_ns ? (double)spread->max_ns * ranks->counted / (double)spread->sum_ns : 1;
}

#endif

/* A simulated job on nodes whose clocks disagree. It runs in true time, and is stored in theirs. */
#ifndef TESTS_RANKS_CLUSTER_H
#define TESTS_RANKS_CLUSTER_H

#include "base/arithmetic.h"
#include "base/list.h"
#include "job.h"
#include "support/random.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

enum {
    MOST_SIMULATED_RANKS = 64,
    LATENCY_NS = 1500
};

/** Set the members up to `one_host`, and the rest to zero. Node 0 has the true time. */
struct cluster {
    uint32_t ranks;
    uint32_t ranks_per_node; /**< 0 for 1 */
    struct rng rng;
    double drift;     /**< each node's lies within this, either way */
    double wander;    /**< and swings by this */
    double period_ns; /**< of the swings */
    bool one_host;    /**< the nodes are time namespaces, and their calendar time is right */

    uint64_t now_ns[MOST_SIMULATED_RANKS];
    struct prof_list calls;
    struct prof_list orders;
};

void cluster_compute(struct cluster *cluster, uint32_t rank, uint64_t ns);

/** Every rank computes for `ns`, and a random time of up to `spread_ns`. */
void cluster_compute_all(struct cluster *cluster, uint64_t ns, uint64_t spread_ns);

/** A send that does not wait for its receive. Returns when it began, for cluster_receive(). */
uint64_t cluster_send(struct cluster *cluster, uint32_t from, uint32_t to);
void cluster_receive(struct cluster *cluster, uint32_t from, uint32_t to, uint64_t sent_ns);

/** Each rank sends to the rank `distance` further on, around a ring, and then receives. */
void cluster_shift(struct cluster *cluster, uint32_t distance);

/** A broadcast from rank 0, a reduction to it, or one in which all wait for all. */
void cluster_collective(struct cluster *cluster, uint32_t operation);

/** What the rank's clock reads at a true time. */
uint64_t cluster_clock(const struct cluster *cluster, uint32_t rank, uint64_t true_ns);

/** Replaces the store. Each message has the true time of its start for its correlation. */
void cluster_store(struct cluster *cluster);

struct placement {
    uint64_t reversed;       /**< pairs of a begin and a later end that come out the other way */
    uint64_t worst_error_ns; /**< of any call's time, against the truth */
    uint64_t beyond_bound;   /**< calls whose error is more than their clock's bound */
    uint32_t most_points;
};

/** Stores the job, and holds the clocks that are worked out against the truth. Frees the calls. */
struct placement cluster_place(struct cluster *cluster);

void cluster_free(struct cluster *cluster);

#endif

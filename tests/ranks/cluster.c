#include "cluster.h"

#include "analysis/run/run.h"

#include <math.h>

#define START_NS (1000 * SECOND)

struct call {
    uint32_t rank;
    uint32_t operation;
    uint32_t peer;
    uint64_t start_ns;
    uint64_t end_ns;
};

/* One rank began something before another ended it. */
struct order {
    uint32_t ranks[2];
    uint64_t true_ns[2];
};

static uint32_t node_of(const struct cluster *cluster, uint32_t rank)
{
    return cluster->ranks_per_node ? rank / cluster->ranks_per_node : rank;
}

static uint64_t offset_of(uint32_t node)
{
    return node ? prof_mix(node) % (5000 * SECOND) - 900 * SECOND : 0;
}

uint64_t cluster_clock(const struct cluster *cluster, uint32_t rank, uint64_t true_ns)
{
    const uint32_t node = node_of(cluster, rank);
    double ns = cluster->drift * sin(2.4 * node) * (double)true_ns;
    if (node && cluster->wander > 0) {
        const double pace = 2 * M_PI / cluster->period_ns;
        ns += cluster->wander / pace * sin(pace * (double)true_ns + node);
    }
    return START_NS + true_ns + offset_of(node) + (uint64_t)llround(ns);
}

void cluster_compute(struct cluster *cluster, uint32_t rank, uint64_t ns)
{
    cluster->now_ns[rank] += ns;
}

void cluster_compute_all(struct cluster *cluster, uint64_t ns, uint64_t spread_ns)
{
    for (uint32_t rank = 0; rank < cluster->ranks; rank++)
        cluster_compute(cluster, rank, ns + rng_below(&cluster->rng, spread_ns + 1));
}

/* Now and then a message is held up for long. */
static uint64_t latency(struct cluster *cluster)
{
    return LATENCY_NS + rng_below(&cluster->rng, rng_one_in(&cluster->rng, 20) ? 50000 : 1000);
}

static void call(struct cluster *cluster, uint32_t rank, uint32_t operation, uint32_t peer,
                 uint64_t ready_ns)
{
    struct call *added = prof_list_append(&cluster->calls, sizeof *added);
    REQUIRE(added);
    const uint64_t start_ns = cluster->now_ns[rank];
    cluster->now_ns[rank] = prof_greater(start_ns + 300, ready_ns);
    *added = (struct call){rank, operation, peer, start_ns, cluster->now_ns[rank]};
}

static void note_order(struct cluster *cluster, uint32_t from, uint64_t begin_ns, uint32_t to)
{
    struct order *added = prof_list_append(&cluster->orders, sizeof *added);
    REQUIRE(added);
    *added = (struct order){{from, to}, {begin_ns, cluster->now_ns[to]}};
}

uint64_t cluster_send(struct cluster *cluster, uint32_t from, uint32_t to)
{
    const uint64_t sent_ns = cluster->now_ns[from];
    call(cluster, from, PROF_MESSAGE_SEND, to, 0);
    return sent_ns;
}

void cluster_receive(struct cluster *cluster, uint32_t from, uint32_t to, uint64_t sent_ns)
{
    const bool is_local = node_of(cluster, from) == node_of(cluster, to);
    call(cluster, to, PROF_MESSAGE_RECEIVE, from, sent_ns + (is_local ? 1 : latency(cluster)));
    note_order(cluster, from, sent_ns, to);
}

void cluster_shift(struct cluster *cluster, uint32_t distance)
{
    const uint32_t ranks = cluster->ranks;
    uint64_t sent_ns[MOST_SIMULATED_RANKS];
    for (uint32_t rank = 0; rank < ranks; rank++)
        sent_ns[rank] = cluster_send(cluster, rank, (rank + distance) % ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        cluster_receive(cluster, rank, (rank + distance) % ranks, sent_ns[rank]);
}

void cluster_collective(struct cluster *cluster, uint32_t operation)
{
    const uint32_t ranks = cluster->ranks;
    const uint32_t givers = operation == PROF_MESSAGE_BROADCAST ? 1 : ranks;
    const uint32_t takers = operation == PROF_MESSAGE_REDUCE ? 1 : ranks;
    uint64_t begun_ns[MOST_SIMULATED_RANKS];
    uint64_t last_ns = 0;
    for (uint32_t rank = 0; rank < givers; rank++)
        last_ns = prof_greater(last_ns, begun_ns[rank] = cluster->now_ns[rank]);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        call(cluster, rank, operation, givers == takers ? PROF_MESSAGE_NONE : 0,
             rank < takers ? last_ns + latency(cluster) : 0);
        for (uint32_t giver = 0; rank < takers && giver < givers; giver++)
            note_order(cluster, giver, begun_ns[giver], rank);
    }
}

/* On hosts of their own, the calendars are wrong by seconds. */
static prof_writer *open_on_node(const struct cluster *cluster, uint32_t rank)
{
    const uint32_t node = node_of(cluster, rank);
    const uint64_t wrong_ns = cluster->one_host ? 0 : node % 3 * 4 * SECOND;
    return open_rank_on(rank, cluster->ranks, scratch_text("node%u", cluster->one_host ? 0 : node),
                        (int64_t)(wrong_ns - offset_of(node)));
}

void cluster_store(struct cluster *cluster)
{
    const struct call *calls = cluster->calls.items;
    remove_tree(the_store());
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        prof_writer *writer = open_on_node(cluster, rank);
        for (const struct call *next = calls; next < calls + cluster->calls.count; next++) {
            if (next->rank != rank)
                continue;
            const prof_message_record message = {
                .start_ns = cluster_clock(cluster, rank, next->start_ns),
                .end_ns = cluster_clock(cluster, rank, next->end_ns),
                .operation = next->operation,
                .peer = next->peer,
                .sent_bytes = next->operation == PROF_MESSAGE_RECEIVE ? 0 : 8,
                .received_bytes = next->operation == PROF_MESSAGE_SEND ? 0 : 8,
                .correlation = START_NS + next->start_ns,
            };
            put_message(writer, message);
            put_region(writer, "call", 0, message.start_ns, message.end_ns);
        }
        close_part(writer);
    }
}

/* Parts are listed by rank. */
static uint64_t placed_ns(const struct cluster *cluster, const struct prof_timeline *timeline,
                          uint32_t rank, uint64_t true_ns)
{
    const struct prof_alignment alignment = prof_timeline_align(timeline, rank);
    return prof_align(&alignment, cluster_clock(cluster, rank, true_ns));
}

struct placement cluster_place(struct cluster *cluster)
{
    cluster_store(cluster);
    struct prof_run run = {0};
    ASSERT_OK(prof_reader_open(the_store(), NULL, &run.reader));
    ASSERT_OK(prof_run_place(&run, PROF_CLOCKS_ALIGNED));
    const struct prof_timeline timeline = run.timeline;
    struct placement placement = {0};
    const struct order *orders = cluster->orders.items;
    for (const struct order *order = orders; order < orders + cluster->orders.count; order++)
        placement.reversed += placed_ns(cluster, &timeline, order->ranks[0], order->true_ns[0]) >
                              placed_ns(cluster, &timeline, order->ranks[1], order->true_ns[1]);
    const struct call *calls = cluster->calls.items;
    for (const struct call *next = calls; next < calls + cluster->calls.count; next++) {
        const struct prof_clock *clock =
            prof_timeline_clock(&timeline, timeline.clock_of_part[next->rank]);
        const uint64_t ns = placed_ns(cluster, &timeline, next->rank, next->end_ns);
        const uint64_t true_ns = START_NS + next->end_ns;
        const uint64_t error_ns = prof_greater(ns, true_ns) - prof_lesser(ns, true_ns);
        placement.worst_error_ns = prof_greater(placement.worst_error_ns, error_ns);
        placement.beyond_bound +=
            prof_clock_method_has_bound(clock->method) && error_ns > clock->error_ns;
        placement.most_points =
            (uint32_t)prof_greater(placement.most_points, clock->alignment.points.count);
    }
    prof_run_free(&run);
    prof_reader_close(run.reader);
    cluster_free(cluster);
    return placement;
}

void cluster_free(struct cluster *cluster)
{
    prof_list_free(&cluster->calls);
    prof_list_free(&cluster->orders);
}

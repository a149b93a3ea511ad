/* Clocks that are placed by a job's messages, held against the truth of a simulation. */
#include "base/sanitizers.h"
#include "cluster.h"

#define CLOCKS ".clocks | [.count, .method]"
#define WARNINGS "[.findings[] | select(.severity == \"warning\") | .kind]"

static void assert_placed(struct cluster *cluster, uint64_t within_ns)
{
    const struct placement placement = cluster_place(cluster);
    ASSERT_EQ(placement.reversed, 0);
    ASSERT_EQ(placement.beyond_bound, 0);
    ASSERT_LE(placement.worst_error_ns, within_ns);
}

static void exchange_halos(struct cluster *cluster, int steps, uint64_t step_ns)
{
    for (int step = 0; step < steps; step++) {
        cluster_compute_all(cluster, step_ns, 20 * MICROSECOND);
        cluster_shift(cluster, 1);
        cluster_shift(cluster, cluster->ranks - 1);
    }
}

Test(clocks, with_steady_drift_are_placed_to_about_a_latency)
{
    struct cluster cluster = {.ranks = 12, .ranks_per_node = 2, .rng = {1}, .drift = 600e-6};
    exchange_halos(&cluster, 300, 10 * MILLISECOND);
    assert_placed(&cluster, 3 * LATENCY_NS);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, CLOCKS), "[6,\"messages\"]");
    ASSERT_TEXT(jq(json, WARNINGS), "[]");
    ASSERT_TEXT(jq(json, ".clocks.error_ns | . > 0 and . < 20000"), "true");
    ASSERT_CONTAINS(TEXT_OF("report"), "6 clocks, put on one timeline: 5 by messages to within");
    ASSERT_CONTAINS(TEXT_OF("report", "--format", "html"), "5 by messages to within");
    ASSERT_CONTAINS(TEXT_OF("info"), "\nclocks      6, placed: 5 by messages to within");
    /* Node 1 gains 600 ppm times sin(2.4). */
    ASSERT_TEXT(
        jq(JSON_OF("info"), ".clock_list[1] | [.hostname, .rank, .parts, (.drift_ppm | round)]"),
        "[\"node1\",2,2,-405]");
}

Test(clocks, follow_drift_that_changes)
{
    struct cluster cluster = {
        .ranks = 4, .rng = {2}, .drift = 50e-6, .wander = 20e-6, .period_ns = 900e9};
    exchange_halos(&cluster, 7200, 500 * MILLISECOND);
    assert_placed(&cluster, 10 * MICROSECOND);
}

Test(clocks, with_more_messages_than_are_kept_in_memory)
{
    struct cluster cluster = {
        .ranks = 2, .rng = {3}, .drift = 100e-6, .wander = 5e-6, .period_ns = 20e9};
    exchange_halos(&cluster, 50000, MILLISECOND);
    assert_placed(&cluster, 5 * MICROSECOND);

    const char *json =
        output_of(run_in_shell("TMPDIR=\"$1\"/none \"$0\" info -f json \"$1\" 2>&1"));
    ASSERT_CONTAINS(json, "that place their clocks cannot be sorted");
}

Test(clocks, need_only_collectives)
{
    const uint32_t operations[] = {PROF_MESSAGE_BARRIER, PROF_MESSAGE_ALLREDUCE};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        struct cluster cluster = {.ranks = 16,
                                  .rng = {4 + i},
                                  .drift = 300e-6,
                                  .wander = 2e-6 * (double)i,
                                  .period_ns = 60e9};
        for (int step = 0; step < 400; step++) {
            cluster_compute_all(&cluster, 100 * MILLISECOND, 5 * MILLISECOND);
            cluster_collective(&cluster, operations[i]);
        }
        assert_placed(&cluster, 20 * MICROSECOND);
        ASSERT_TEXT(jq(JSON_OF("info"), CLOCKS), "[16,\"messages\"]");
    }
}

Test(clocks, are_placed_by_one_barrier_at_each_end)
{
    struct cluster cluster = {.ranks = 5, .rng = {6}, .drift = 100e-6};
    for (int end = 0; end < 2; end++) {
        cluster_compute_all(&cluster, 60 * SECOND, SECOND);
        cluster_collective(&cluster, PROF_MESSAGE_BARRIER);
    }
    assert_placed(&cluster, 60 * MICROSECOND);
}

/* Halfway between the bounds would halve the waiting. */
Test(clocks, do_not_hide_a_rank_that_is_always_late)
{
    struct cluster cluster = {.ranks = 2, .rng = {7}, .drift = 200e-6};
    for (int step = 0; step < 200; step++) {
        cluster_compute_all(&cluster, MILLISECOND, 100 * MICROSECOND);
        cluster_compute(&cluster, 1, 5 * MILLISECOND);
        cluster_shift(&cluster, 1);
    }
    assert_placed(&cluster, 5 * MICROSECOND);
    ASSERT_TEXT(jq(JSON_OF("report"), "[.ranks[].wait_ns / 1e7 | round]"), "[100,0]");
}

Test(clocks, take_messages_in_one_direction)
{
    for (uint32_t backwards = 0; backwards < 2; backwards++) {
        struct cluster cluster = {
            .ranks = 4, .rng = {8}, .drift = 400e-6, .wander = 3e-6, .period_ns = 30e9};
        for (int step = 0; step < 1000; step++) {
            cluster_compute(&cluster, 3 * backwards, 50 * MILLISECOND);
            for (uint32_t hop = 0; hop < 3; hop++) {
                const uint32_t from = backwards ? 3 - hop : hop;
                const uint32_t to = backwards ? from - 1 : from + 1;
                cluster_receive(&cluster, from, to, cluster_send(&cluster, from, to));
            }
        }
        assert_placed(&cluster, 20 * MICROSECOND);
        const char *json = JSON_OF("report");
        ASSERT_TEXT(jq(json, ".clocks | [.method, .error_ns]"), "[\"one_way\",null]");
        ASSERT_TEXT(jq(json, WARNINGS), "[\"unaligned_clocks\"]");
    }
}

Test(clocks, take_only_broadcasts_or_only_reductions)
{
    const uint32_t operations[] = {PROF_MESSAGE_BROADCAST, PROF_MESSAGE_REDUCE};
    for (uint32_t i = 0; i < COUNT_OF(operations); i++) {
        struct cluster cluster = {.ranks = 2, .rng = {9}, .drift = 400e-6};
        for (int step = 0; step < 200; step++) {
            cluster_compute(&cluster, i, MILLISECOND);
            cluster_collective(&cluster, operations[i]);
        }
        assert_placed(&cluster, 3 * LATENCY_NS);
    }
}

Test(clocks, around_a_ring_have_a_bound_though_messages_go_one_way)
{
    struct cluster cluster = {.ranks = 48, .rng = {10}, .drift = 500e-6};
    for (int step = 0; step < 200; step++) {
        cluster_compute_all(&cluster, MILLISECOND, 200 * MICROSECOND);
        cluster_shift(&cluster, 1);
    }
    assert_placed(&cluster, 48 * 2 * LATENCY_NS);
    ASSERT_TEXT(jq(JSON_OF("info"), CLOCKS), "[48,\"messages\"]");
}

/* The delay grows as drift would, but no receive waits. */
Test(clocks, keep_a_right_calendar_when_messages_only_queue_up)
{
    struct cluster cluster = {.ranks = 2, .rng = {11}, .one_host = true};
    cluster_compute(&cluster, 1, 5 * MILLISECOND);
    for (int step = 0; step < 500; step++) {
        cluster_compute_all(&cluster, MILLISECOND, 0);
        cluster_compute(&cluster, 1, 2 * MICROSECOND);
        cluster_receive(&cluster, 0, 1, cluster_send(&cluster, 0, 1));
    }
    assert_placed(&cluster, 0);
}

static void do_anything(struct cluster *cluster)
{
    static const uint32_t operations[] = {PROF_MESSAGE_BROADCAST, PROF_MESSAGE_REDUCE,
                                          PROF_MESSAGE_BARRIER};
    struct rng *rng = &cluster->rng;
    const uint64_t pattern = rng_below(rng, 4);
    const uint64_t step_ns = MICROSECOND << rng_below(rng, 18);
    const uint32_t operation = operations[rng_below(rng, COUNT_OF(operations))];
    const uint32_t distance = 1 + (uint32_t)rng_below(rng, cluster->ranks - 1);
    for (uint64_t steps = 1 + rng_below(rng, 60); steps; steps--) {
        const uint32_t from = pattern == 2 ? 0 : (uint32_t)rng_below(rng, cluster->ranks);
        const uint32_t to = (from + distance) % cluster->ranks;
        cluster_compute_all(cluster, step_ns, step_ns / 4);
        if (pattern == 0)
            cluster_shift(cluster, distance);
        else if (pattern == 1)
            cluster_collective(cluster, operation);
        else
            cluster_receive(cluster, from, to, cluster_send(cluster, from, to));
    }
}

Test(clocks, never_reverse_a_message_whatever_the_program)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct cluster cluster = {.rng = {seed}, .drift = 800e-6, .period_ns = 5e9};
        cluster.ranks = 2 + (uint32_t)rng_below(&cluster.rng, 9);
        cluster.ranks_per_node = cluster.ranks > 4 ? 1 + seed % 2 : 1;
        cluster.wander = seed % 3 ? 50e-6 : 0;
        cluster.one_host = seed % 5 == 0;
        for (uint64_t phases = 1 + rng_below(&cluster.rng, 8); phases; phases--)
            do_anything(&cluster);
        cr_expect(cluster_place(&cluster).reversed == 0, "with the seed %d", (int)seed);
    }
}

Test(clocks, are_the_same_in_exports_and_in_a_saved_copy)
{
    struct cluster cluster = {.ranks = 4, .rng = {12}, .drift = 600e-6, .one_host = true};
    exchange_halos(&cluster, 50, 10 * MILLISECOND);
    assert_placed(&cluster, 3 * LATENCY_NS);
    const char *const csv_error =
        "first=$(\"$0\" info --format json \"$store\" | jq .first_ns); "
        "\"$0\" export --to csv -o - \"$store\" | awk -F, -v first=\"$first\" '"
        "NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }"
        "$1 == \"message\" { all++; wrong += (first + $at[\"start_ns\"] - "
        "$at[\"correlation\"]) ^ 2 > 25e6 }"
        "END { printf \"%d %d\", all, wrong }'";
    ASSERT_TEXT(output_of(run_in_shell(scratch_text("store=$1; %s", csv_error))), "800 0");
    ASSERT_TEXT(output_of(run_in_shell(scratch_text(
                    "store=$1.copy; \"$0\" check -o \"$store\" \"$1\" >/dev/null; %s", csv_error))),
                "800 0");

    /* A message that seems to arrive early would get no arrow. */
    const struct outcome chrome = PROF("export", "--to", "chrome", "-o", "-", the_store());
    ASSERT_TEXT(chrome.err, "");
    ASSERT_TEXT(jq(output_of(chrome), "[.traceEvents[] | select(.ph == \"f\")] | length"), "400");
}

/* Rank 1 waits 300 for a message, and answers it. */
static void put_round_trip(prof_writer *first, prof_writer *second, uint64_t lag_ns)
{
    put_call(first, PROF_MESSAGE_SEND, 1, 10400, 10410);
    put_call(first, PROF_MESSAGE_RECEIVE, 1, 10410, 20000);
    put_call(second, PROF_MESSAGE_RECEIVE, 0, 10100 - lag_ns, 10500 - lag_ns);
    put_call(second, PROF_MESSAGE_SEND, 0, 10600 - lag_ns, 10610 - lag_ns);
    close_part(first);
    close_part(second);
}

Test(clocks, that_were_measured_stay_as_measured)
{
    prof_writer *second = open_rank_on(1, 2, "other", 0);
    PUT(second, prof_clock_offset_info, PROF_KIND_CLOCK_OFFSET, 0, .id = 1, .time_ns = 1,
        .job_time_ns = 7001, .error_ns = 40);
    put_round_trip(open_rank_on(0, 2, "node", 0), second, 7000);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, WAITS), "0 190 0 300, 1 300 0 190");
    ASSERT_TEXT(jq(json, ".clocks | [.method, .error_ns]"), "[\"measured\",40]");
}

Test(clocks, of_one_host_are_one_though_a_process_read_its_calendar_late)
{
    put_round_trip(open_rank_on(0, 2, "node", 0), open_rank_on(1, 2, "node", -4000000), 0);
    ASSERT_TEXT(jq(JSON_OF("report"), WAITS), "0 190 0 300, 1 300 0 190");
    ASSERT_TEXT(jq(JSON_OF("info"), CLOCKS), "[1,\"reference\"]");

    remove_tree(the_store());
    put_round_trip(open_rank_on(0, 2, "node", 0), open_rank_on(1, 2, "node", -4000000), 7000);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, CLOCKS), "[2,\"messages\"]");
    ASSERT_TEXT(jq(json, WARNINGS), "[]");
}

Test(clocks, without_messages_go_by_the_calendar)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_rank_on(rank, 2, rank ? "b" : "a", rank ? 5000 : 0);
        /* These need not wait for each other. */
        put_message(writer, (prof_message_record){.start_ns = 1000,
                                                  .end_ns = 1100,
                                                  .operation = PROF_MESSAGE_ALLREDUCE});
        put_message(writer, (prof_message_record){.start_ns = 1200,
                                                  .end_ns = 1300,
                                                  .name = "MPI_Alltoallv",
                                                  .operation = PROF_MESSAGE_ALLTOALL,
                                                  .sent_bytes = 8,
                                                  .received_bytes = 8});
        close_part(writer);
    }
    const char *json = JSON_OF("info");
    ASSERT_TEXT(jq(json, "[.first_ns, .last_ns]"), "[1000,6300]");
    ASSERT_TEXT(jq(json, ROWS("clock_list", ".method, .offset_ns, .error_ns")),
                "reference 0 0, calendar 5000 null");
    ASSERT_CONTAINS(TEXT_OF("info"), "no messages go both to and from 1 of the 2 clocks");
}

/* As when two threads use one tag, one receive is paired with a later send. */
Test(clocks, survive_a_message_that_is_matched_wrongly)
{
    struct cluster cluster = {.ranks = 3, .rng = {13}, .drift = 200e-6};
    exchange_halos(&cluster, 100, MILLISECOND);
    cluster_receive(&cluster, 0, 1, cluster.now_ns[0]);
    cluster_receive(&cluster, 1, 0, cluster_send(&cluster, 1, 0));
    cluster_compute(&cluster, 0, 300 * MICROSECOND);
    cluster_send(&cluster, 0, 1);
    exchange_halos(&cluster, 100, MILLISECOND);
    const struct placement placement = cluster_place(&cluster);
    ASSERT_EQ(placement.reversed, 0);
    ASSERT_LE(placement.worst_error_ns, 3 * LATENCY_NS);
    ASSERT_TEXT(jq(JSON_OF("report"), ".findings[] | select(.kind == \"early_receives\").count"),
                "1");
}

Test(clocks, take_any_numbers)
{
    struct rng rng = {14};
    for (int round = 0; round < (PROF_IS_SANITIZED ? 3 : 10); round++) {
        remove_tree(the_store());
        for (uint32_t rank = 0; rank < 3; rank++) {
            prof_writer *writer =
                open_rank_on(rank, 3, scratch_text("n%u", rank), (int64_t)rng_extreme(&rng));
            for (int i = 0; i < 100; i++) {
                const uint64_t ns = rng_extreme(&rng);
                const uint32_t operations[] = {PROF_MESSAGE_SEND, PROF_MESSAGE_RECEIVE,
                                               PROF_MESSAGE_BARRIER};
                put_call(writer, operations[i % 3], (uint32_t)rng_below(&rng, 3), ns,
                         prof_greater(ns, rng_extreme(&rng)));
            }
            close_part(writer);
        }
        ASSERT_TEXT(jq(JSON_OF("info"), ".clocks.count"), "3");
    }
}

/* Which send gets an arrow to which receive. */
#include "viewing.h"

#include <prof/message.h>

#define PAIRS ARROWS(".process, .start")

/* Each rank has ids of its own for the two communicators. */
static prof_writer *open_rank(uint32_t rank)
{
    prof_writer *writer = open_part_of("job", (int)rank, PROF_LAYOUT_AUTO);
    for (uint32_t i = 1; i <= 2; i++)
        PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = 10 * rank + i,
            .global_id = 700 + i, .member_count = 2);
    return writer;
}

/* A call of 10 ns, by default on thread 1 and the first communicator. */
static void put_call(prof_writer *writer, uint32_t rank, prof_message_record message)
{
    message.header.size = sizeof message;
    message.header.kind = PROF_KIND_MESSAGE;
    message.header.thread = message.header.thread ? message.header.thread : 1;
    message.end_ns = message.start_ns + 10;
    message.name = "call";
    message.operation = rank ? PROF_MESSAGE_RECEIVE : PROF_MESSAGE_SEND;
    message.peer = message.peer ? message.peer : 1 - rank;
    message.communicator += 10 * rank + 1;
    ASSERT_OK(prof_writer_put(writer, &message.header));
}

/* Rank 0 sends and rank 1 receives. Each list ends with a start of 0. */
static void make_store(const prof_message_record *sends, const prof_message_record *receives)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_rank(rank);
        for (const prof_message_record *next = rank ? receives : sends; next->start_ns; next++)
            put_call(writer, rank, *next);
        close_part(writer);
    }
}

#define CALLS(...) ((const prof_message_record[]){__VA_ARGS__, {.start_ns = 0}})

Test(messages, tags_and_communicators_may_overtake_each_other)
{
    make_store(CALLS({.start_ns = 100, .tag = 1, .sent_bytes = 8}, {.start_ns = 200, .tag = 2},
                     {.start_ns = 300, .tag = 1, .communicator = 1}, {.start_ns = 400, .tag = 1}),
               CALLS({.start_ns = 500, .tag = 1, .communicator = 1}, {.start_ns = 600, .tag = 2},
                     {.start_ns = 700, .tag = 1}, {.start_ns = 800, .tag = 1}));
    assert_both_show("", PAIRS,
                     "rank 0 100 > rank 1 710, rank 0 200 > rank 1 610, rank 0 300 > rank 1 510, "
                     "rank 0 400 > rank 1 810");
    assert_both_show("", SHAPES(".start == 100", ".name, .args.peer, .args.tag, .args.sent_bytes"),
                     "send 1 1 8");
}

Test(messages, receives_match_in_the_order_of_posting)
{
    enum {
        POSTED = PROF_MESSAGE_POSTED,
        COMPLETED = PROF_MESSAGE_COMPLETED
    };
    make_store(CALLS({.start_ns = 400, .phase = POSTED, .request = 1}, {.start_ns = 420},
                     {.start_ns = 440, .phase = COMPLETED, .request = 1}),
               CALLS({.start_ns = 100, .phase = POSTED, .request = 5},
                     {.start_ns = 120, .phase = POSTED, .request = 6, .peer = PROF_MESSAGE_NONE},
                     {.start_ns = 140, .phase = POSTED, .request = 7},
                     {.start_ns = 200, .phase = PROF_MESSAGE_CANCELLED, .request = 5},
                     {.start_ns = 500, .phase = COMPLETED, .request = 7},
                     {.start_ns = 600, .phase = COMPLETED, .request = 6}));
    assert_both_show("", PAIRS, "rank 0 400 > rank 1 610, rank 0 420 > rank 1 510");
}

/* As MPI_Startall posts them. */
Test(messages, those_posted_at_one_moment_keep_their_order)
{
    enum {
        POSTED = PROF_MESSAGE_POSTED,
        COMPLETED = PROF_MESSAGE_COMPLETED
    };
    make_store(CALLS({.start_ns = 200}, {.start_ns = 300}),
               CALLS({.start_ns = 100, .phase = POSTED, .request = 9},
                     {.start_ns = 100, .phase = POSTED, .request = 4},
                     {.start_ns = 500, .phase = COMPLETED, .request = 4},
                     {.start_ns = 600, .phase = COMPLETED, .request = 9}));
    assert_both_show("", PAIRS, "rank 0 200 > rank 1 610, rank 0 300 > rank 1 510");
}

Test(messages, filters_leave_no_wrong_or_dangling_arrow)
{
    make_store(CALLS({.start_ns = 100}, {{.thread = 2}, .start_ns = 200}, {.start_ns = 300},
                     {.start_ns = 550}),
               CALLS({.start_ns = 400}, {.start_ns = 500}, {.start_ns = 600}, {.start_ns = 900}));
    assert_both_show("--from 150ns --until 700ns", PAIRS, "rank 0 300 > rank 1 610");
    assert_both_show("--from 150ns --until 700ns", SHAPES(".arrives", ".start"), "610");
    assert_both_show("--thread 1", PAIRS,
                     "rank 0 100 > rank 1 410, rank 0 300 > rank 1 610, rank 0 550 > rank 1 910");
    assert_both_show("--rank 1", "[.shapes[] | .arrives]", "[null,null,null,null]");
}

Test(messages, measured_offsets_align_the_ranks)
{
    make_store(CALLS({.start_ns = 5000}), CALLS({.start_ns = 100}));
    assert_both_show("", PAIRS, "");
    ASSERT_CONTAINS(PROF("export", "--to", "chrome", "-o", "-", the_store()).err,
                    "before they were sent");

    remove_tree(the_store());
    for (uint32_t rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_rank(rank);
        const uint64_t own_ns = rank ? 100 : 5000;
        PUT(writer, prof_clock_offset_info, PROF_KIND_CLOCK_OFFSET, 0, .id = 1, .time_ns = own_ns,
            .job_time_ns = 5000);
        put_call(writer, rank, (prof_message_record){.start_ns = own_ns});
        close_part(writer);
    }
    assert_both_show("", PAIRS, "rank 0 5000 > rank 1 5010");
}

/* The receive of the second send is lost, with the call around it. */
static void make_store_with_gap(enum prof_loss_cause cause)
{
    prof_writer *writer = open_rank(0);
    for (uint64_t start_ns = 100; start_ns <= 300; start_ns += 100)
        put_call(writer, 0, (prof_message_record){.start_ns = start_ns});
    close_part(writer);
    writer = open_rank(1);
    put_call(writer, 1, (prof_message_record){.start_ns = 400});
    PUT(writer, prof_loss, PROF_KIND_LOSS, 1, .time_ns = 9000, .count = 1, .cause = cause,
        .lost_kind = PROF_KIND_REGION);
    put_call(writer, 1, (prof_message_record){.start_ns = 600});
    close_part(writer);
}

Test(messages, arrows_end_where_events_were_dropped)
{
    make_store_with_gap(PROF_LOSS_FULL);
    assert_both_show("", PAIRS, "rank 0 100 > rank 1 410");
    assert_both_show("--until 1us", PAIRS, "rank 0 100 > rank 1 410");
    ASSERT_CONTAINS(PROF("export", "--to", "chrome", "-o", "-", the_store()).err,
                    "may follow lost ones");
}

Test(messages, a_rank_with_evicted_events_has_no_arrows)
{
    make_store_with_gap(PROF_LOSS_EVICTED);
    assert_both_show("", PAIRS, "");
}

/* Messages and communicators in OTF2. */
#include "reading.h"
#include "stores.h"

#include <string.h>

TestSuite(otf2_messages, .init = need_otf2);

#define NONE PROF_MESSAGE_NONE

/* A call of 10 ns, with a message on the communicator 1. */
#define CALL(writer, at, call, what, ...)                                      \
    put_call((writer), (prof_message_record){.start_ns = (at),                 \
                                             .end_ns = (at) + 10,              \
                                             .name = (call),                   \
                                             .communicator = 1,                \
                                             .operation = PROF_MESSAGE_##what, \
                                             __VA_ARGS__})

static const char *without_regions(void)
{
    write_file(scratch_path("events"), otf2_events(), strlen(otf2_events()));
    return RUN("sed", "-E", "/ (ENTER|LEAVE) /d; s/ \\(\"[^\"]*\"\\)//", scratch_path("events"))
        .out;
}

static void make_exchange_store(void)
{
    prof_writer *writer = open_rank(1);
    CALL(writer, 10, "MPI_Send", SEND, .peer = 3, .tag = 5, .sent_bytes = 64);
    CALL(writer, 20, "MPI_Bcast", BROADCAST, .peer = 3, .tag = NONE, .received_bytes = 8);
    close_part(writer);
    writer = open_rank(3);
    CALL(writer, 10, "MPI_Recv", RECEIVE, .peer = 1, .tag = 5, .received_bytes = 64);
    CALL(writer, 20, "MPI_Bcast", BROADCAST, .peer = 3, .tag = NONE, .sent_bytes = 8);
    close_part(writer);
}

Test(otf2_messages, lie_in_their_calls_and_count_ranks_within_the_communicator)
{
    make_exchange_store();
    export_otf2("");
    ASSERT_TEXT(otf2_events(),
                "0 0 ENTER \"MPI_Send\"\n"
                "0 0 MPI_SEND Receiver: 0 (\"main\"), Communicator: \"odd\", Tag: 5, Length: 64\n"
                "0 10 LEAVE \"MPI_Send\"\n"
                "0 10 ENTER \"MPI_Bcast\"\n"
                "0 10 MPI_COLLECTIVE_BEGIN\n"
                "0 20 MPI_COLLECTIVE_END Operation: BCAST, Communicator: \"odd\", Root: 0 "
                "(\"main\"), Sent: 0, Received: 8\n"
                "0 20 LEAVE \"MPI_Bcast\"\n"
                "1 0 ENTER \"MPI_Recv\"\n"
                "1 10 MPI_RECV Sender: 1 (\"main\"), Communicator: \"odd\", Tag: 5, Length: 64\n"
                "1 10 LEAVE \"MPI_Recv\"\n"
                "1 10 ENTER \"MPI_Bcast\"\n"
                "1 10 MPI_COLLECTIVE_BEGIN\n"
                "1 20 MPI_COLLECTIVE_END Operation: BCAST, Communicator: \"odd\", Root: 0 "
                "(\"main\"), Sent: 8, Received: 0\n"
                "1 20 LEAVE \"MPI_Bcast\"\n");
    const char *definitions = otf2_definitions();
    ASSERT_CONTAINS(definitions, "LOCATION_GROUP 3 Name: \"Rank 3\"");
    ASSERT_CONTAINS(definitions, "2 Members: 3 (\"main\"), 1 (\"main\")");
    ASSERT_CONTAINS(definitions, "Role: COLL_ONE2ALL, Paradigm: \"MPI\"");
    ASSERT_CONTAINS(definitions, "Role: POINT2POINT, Paradigm: \"MPI\"");
}

Test(otf2_messages, a_rank_that_is_left_out_keeps_its_place)
{
    make_exchange_store();
    export_otf2("--rank 1");
    ASSERT_CONTAINS(otf2_events(), "MPI_SEND Receiver: 0 (\"(no events)\")");
    ASSERT_CONTAINS(otf2_definitions(), "LOCATION_GROUP 3 Name: \"Rank 3\"");
}

Test(otf2_messages, a_rank_is_the_process_that_communicates)
{
    prof_writer *wrapper = open_rank(1);
    PUT(wrapper, prof_process_info, PROF_KIND_PROCESS, 0, .id = 1, .pid = 50, .rank = 1);
    put_thread(wrapper, 1, "script");
    put_region(wrapper, "wait", 0, 5, 50);
    close_part(wrapper);
    make_exchange_store();
    export_otf2("");
    ASSERT_CONTAINS(otf2_events(), "MPI_RECV Sender: 1 (\"main\")");
}

Test(otf2_messages, requests_are_posted_and_completed)
{
    prof_writer *writer = open_rank(1);
    CALL(writer, 10, "MPI_Irecv", RECEIVE, .phase = PROF_MESSAGE_POSTED, .peer = NONE,
         .request = 1);
    CALL(writer, 20, "MPI_Isend", SEND, .phase = PROF_MESSAGE_POSTED, .peer = 3, .sent_bytes = 4,
         .request = 2);
    CALL(writer, 30, "MPI_Igatherv", GATHER, .phase = PROF_MESSAGE_POSTED, .peer = 1, .request = 3);
    CALL(writer, 40, "MPI_Irecv", RECEIVE, .phase = PROF_MESSAGE_POSTED, .peer = 3, .request = 4);
    PUT(writer, prof_message_record, PROF_KIND_MESSAGE, 1, .start_ns = 50, .end_ns = 55,
        .name = "MPI_Waitall", .operation = PROF_MESSAGE_RECEIVE, .phase = PROF_MESSAGE_COMPLETED,
        .peer = 3, .tag = 9, .communicator = 1, .received_bytes = 2, .request = 1);
    CALL(writer, 50, "MPI_Waitall", SEND, .phase = PROF_MESSAGE_COMPLETED, .peer = 3, .request = 2);
    CALL(writer, 60, "MPI_Wait", GATHER, .phase = PROF_MESSAGE_COMPLETED, .peer = 1,
         .received_bytes = 16, .request = 3);
    CALL(writer, 70, "MPI_Wait", RECEIVE, .phase = PROF_MESSAGE_CANCELLED, .peer = 3, .request = 4);
    CALL(writer, 80, "MPI_Send", SEND, .peer = NONE);
    CALL(writer, 90, "MPI_Put", PUT, .peer = 3, .sent_bytes = 32);
    CALL(writer, 100, "MPI_Exscan", SCAN, .peer = NONE);
    close_part(writer);
    export_otf2("");
    ASSERT_TEXT(without_regions(),
                "0 0 MPI_IRECV_REQUEST Request: 1\n"
                "0 10 MPI_ISEND Receiver: 0, Communicator: \"odd\", Tag: 0, Length: 4, Request: 2\n"
                "0 20 NON_BLOCKING_COLLECTIVE_REQUEST Request: 3\n"
                "0 30 MPI_IRECV_REQUEST Request: 4\n"
                "0 45 MPI_IRECV Sender: 0, Communicator: \"odd\", Tag: 9, Length: 2, Request: 1\n"
                "0 50 MPI_ISEND_COMPLETE Request: 2\n"
                "0 60 NON_BLOCKING_COLLECTIVE_COMPLETE Operation: GATHER, Communicator: \"odd\", "
                "Root: 1, Sent: 0, Received: 16, Request: 3\n"
                "0 70 MPI_REQUEST_CANCELLED Request: 4\n"
                "0 80 RMA_PUT Window: \"odd\", Remote: 0, Bytes: 32, Matching: 0\n"
                "0 90 RMA_OP_COMPLETE_BLOCKING Window: \"odd\", Matching: 0\n"
                "0 90 MPI_COLLECTIVE_BEGIN\n"
                "0 100 MPI_COLLECTIVE_END Operation: EXSCAN, Communicator: \"odd\", Root: NONE, "
                "Sent: 0, Received: 0\n");
}

Test(otf2_messages, ranks_count_within_each_group_of_an_intercommunicator)
{
    static const uint64_t members[][6] = {{0, 2, 1, 2, 1, 0}, {2, 1, 0, 0, 2, 1}};
    for (uint32_t rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_of("job", (int)rank, PROF_LAYOUT_AUTO);
        PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = 1, .rank = rank % 2,
            .member_count = 2 - rank / 2, .remote_count = 1 + rank / 2, .global_id = 5,
            .name = "bridge", .members = members[rank / 2], .members_length = 6);
        CALL(writer, 10, "MPI_Bcast", BROADCAST, .peer = rank ? 1 : NONE);
        if (!rank)
            CALL(writer, 20, "MPI_Send", SEND, .peer = 2);
        close_part(writer);
    }
    export_otf2("");
    ASSERT_TEXT(without_regions(),
                "0 0 MPI_COLLECTIVE_BEGIN\n"
                "0 10 MPI_COLLECTIVE_END Operation: BCAST, Communicator: \"bridge\", Root: "
                "THIS_GROUP, Sent: 0, Received: 0\n"
                "0 10 MPI_SEND Receiver: 0, Communicator: \"bridge\", Tag: 0, Length: 0\n"
                "1 0 MPI_COLLECTIVE_BEGIN\n"
                "1 10 MPI_COLLECTIVE_END Operation: BCAST, Communicator: \"bridge\", Root: SELF, "
                "Sent: 0, Received: 0\n"
                "2 0 MPI_COLLECTIVE_BEGIN\n"
                "2 10 MPI_COLLECTIVE_END Operation: BCAST, Communicator: \"bridge\", Root: 1, "
                "Sent: 0, Received: 0\n");
    ASSERT_EQ(count_of_text(otf2_definitions(), "INTER_COMM"), 1);
}

Test(otf2_messages, an_unknown_communicator_holds_all_ranks)
{
    prof_writer *writer = open_rank(1);
    CALL(writer, 10, "MPI_Send", SEND, .peer = 2);
    close_part(writer);
    export_otf2("");
    ASSERT_CONTAINS(without_regions(), "Receiver: 2, Communicator: \"(unknown communicator)\"");
}

Test(otf2_messages, a_rank_past_the_limit_is_refused)
{
    prof_writer *writer = open_rank(1);
    CALL(writer, 10, "MPI_Send", SEND, .peer = 2000000000);
    close_part(writer);
    struct outcome outcome = PROF("export", "--to", "otf2", "-o", scratch_path("run"), the_store());
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, "names rank 2000000000");
    cr_assert_not(path_exists(scratch_path("run")));
}

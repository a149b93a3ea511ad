#include "job.h"

#include "analysis/clocks/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

static prof_writer *open_described(uint32_t rank, uint32_t job_size, const char *host)
{
    setenv("OMPI_COMM_WORLD_RANK", scratch_text("%u", rank), 1);
    prof_writer *writer = open_part_from(
        WRITER_OPTS(.store = the_store(), .run = "job", .store_layout = PROF_LAYOUT_LOG),
        (struct origin){.host = host, .rank = rank, .rank_count = job_size, .threads = 2});
    unsetenv("OMPI_COMM_WORLD_RANK");
    for (uint32_t id = WORLD; id <= OTHER_WORLD; id++)
        PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = id, .rank = rank,
            .member_count = job_size, .global_id = 100 + id);
    return writer;
}

prof_writer *open_rank(uint32_t rank, uint32_t job_size)
{
    return open_described(rank, job_size, "node");
}

/* A writer cannot choose what its status says, but a saved copy has the same as metadata. */
prof_writer *open_rank_on(uint32_t rank, uint32_t job_size, const char *host, int64_t calendar_ns)
{
    prof_writer *writer = open_described(rank, job_size, host);
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = PROF_SAVED_CLOCK_KEY,
        .value = scratch_text("%" PRId64 " %s", calendar_ns, host));
    return writer;
}

void put_message(prof_writer *writer, prof_message_record message)
{
    message.header.size = sizeof message;
    message.header.kind = PROF_KIND_MESSAGE;
    message.header.thread = message.header.thread ? message.header.thread : 1;
    message.communicator = message.communicator ? message.communicator : WORLD;
    message.name = message.name ? message.name : "call";
    ASSERT_OK(prof_writer_put(writer, &message.header));
}

void put_call(prof_writer *writer, uint32_t operation, uint32_t peer, uint64_t start_ns,
              uint64_t end_ns)
{
    const char *name = operation == PROF_MESSAGE_SEND      ? "send"
                       : operation == PROF_MESSAGE_RECEIVE ? "receive"
                                                           : "collective";
    put_message(writer, (prof_message_record){
                            .start_ns = start_ns,
                            .end_ns = end_ns,
                            .name = name,
                            .operation = operation,
                            .peer = peer,
                            .sent_bytes = operation == PROF_MESSAGE_RECEIVE ? 0 : 1000,
                            .received_bytes = operation == PROF_MESSAGE_SEND ? 0 : 1000,
                            .region = "step",
                        });
    put_region_with(
        writer,
        (prof_region){
            .start_ns = start_ns, .end_ns = end_ns, .name = name, .category = "mpi", .depth = 1});
}

void put_clock_lag(prof_writer *writer, uint64_t lag_ns)
{
    PUT(writer, prof_clock_offset_info, PROF_KIND_CLOCK_OFFSET, 0, .id = 1, .time_ns = 1,
        .job_time_ns = 1 + lag_ns);
}

void ruin_rank(uint32_t rank)
{
    assert_exit_status(run_in_shell(scratch_text(
                           "for file in \"$1\"/*/rank-%u/*; do echo junk >\"$file\"; done", rank)),
                       0);
}

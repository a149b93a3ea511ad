#include "job.h"

#include "support/check.h"
#include "support/process.h"

#include <inttypes.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEADER(type, kind, thread) .header = {sizeof(type), (kind), 0, (thread), 0}

enum {
    WRITERS = 32,
    NEIGHBOURS = 6,
    HALO_BYTES = 32768,
    /* Times within a step. */
    CALL_NS = 100,
    MOST_DELAY_NS = 20000,
    HALO_END_NS = 30000,
    SWEEP_END_NS = 900000,
    STEP_NS = 1000000
};

struct rank {
    prof_writer *writer;
    uint32_t number;
    uint32_t job_size;
    struct job_facts *facts;
    bool is_skewed;
};

/* Up to 1,000 s ahead, and up to 100 ppm fast. */
static uint64_t clock_of(const struct rank *rank, uint64_t ns)
{
    const uint64_t number = rank->is_skewed ? rank->number : 0;
    return ns + number * 7919 % 1000 * 1000000000 + ns * (number * 31 % 100) / 1000000;
}

static void put(const struct rank *rank, const prof_record *record)
{
    bench_check_prof(prof_writer_put(rank->writer, record), "writing a record");
    rank->facts->events += record->kind < PROF_KIND_SUMMARY;
}

static void put_region(const struct rank *rank, const char *name, uint32_t depth, uint64_t start_ns,
                       uint64_t end_ns)
{
    const prof_region region = {
        HEADER(prof_region, PROF_KIND_REGION, 1),  .start_ns = clock_of(rank, start_ns),
        .end_ns = clock_of(rank, end_ns),          .name = name,
        .category = name[0] == 'M' ? "mpi" : NULL, .depth = depth,
    };
    put(rank, &region.header);
}

static void put_message(const struct rank *rank, prof_message_record message)
{
    message.header = (prof_record){sizeof message, PROF_KIND_MESSAGE, 0, 1, 0};
    message.communicator = 1;
    message.start_ns = clock_of(rank, message.start_ns);
    message.end_ns = clock_of(rank, message.end_ns);
    put(rank, &message.header);
}

static uint64_t delay_of(uint32_t rank, uint64_t phase)
{
    return ((rank + 1) * UINT64_C(0x9e3779b97f4a7c15) * (2 * phase + 1) >> 32) % MOST_DELAY_NS;
}

/* Sides 2n and 2n + 1 face each other. */
static uint32_t neighbour_of(const struct rank *rank, uint32_t side)
{
    const uint32_t distance = (1U << side / 2 * 4) % rank->job_size;
    return (rank->number + (side % 2 ? rank->job_size - distance : distance)) % rank->job_size;
}

/* A rank posts its receives, and then its sends. */
static uint64_t posting_ns(uint32_t rank, uint64_t step, uint32_t call)
{
    return step * STEP_NS + delay_of(rank, 2 * step) + (uint64_t)call * CALL_NS;
}

static prof_message_record transfer_of(const struct rank *rank, uint32_t call)
{
    const bool sends = call >= NEIGHBOURS;
    const uint32_t side = call % NEIGHBOURS;
    return (prof_message_record){
        .name = sends ? "MPI_Isend" : "MPI_Irecv",
        .operation = sends ? PROF_MESSAGE_SEND : PROF_MESSAGE_RECEIVE,
        .phase = PROF_MESSAGE_POSTED,
        .peer = neighbour_of(rank, side),
        .tag = sends ? side : side ^ 1,
        .sent_bytes = sends ? HALO_BYTES : 0,
        .received_bytes = sends ? 0 : HALO_BYTES,
        .request = call + 1,
        .region = "halo",
    };
}

static void put_halo(const struct rank *rank, uint64_t step)
{
    for (uint32_t call = 0; call < 2 * NEIGHBOURS; call++) {
        prof_message_record message = transfer_of(rank, call);
        message.start_ns = posting_ns(rank->number, step, call);
        message.end_ns = message.start_ns + CALL_NS;
        put_message(rank, message);
        put_region(rank, message.name, 2, message.start_ns, message.end_ns);
    }
    const uint64_t start_ns = posting_ns(rank->number, step, 2 * NEIGHBOURS);
    const uint64_t end_ns = step * STEP_NS + HALO_END_NS;
    uint64_t ready_ns = start_ns;
    for (uint32_t call = 0; call < 2 * NEIGHBOURS; call++) {
        prof_message_record message = transfer_of(rank, call);
        message.name = "MPI_Waitall";
        message.phase = PROF_MESSAGE_COMPLETED;
        message.start_ns = start_ns;
        message.end_ns = end_ns;
        put_message(rank, message);
        const uint64_t sent_ns = posting_ns(message.peer, step, NEIGHBOURS + message.tag);
        if (call < NEIGHBOURS && sent_ns > ready_ns)
            ready_ns = sent_ns;
    }
    rank->facts->wait_ns += ready_ns - start_ns;
    put_region(rank, "MPI_Waitall", 2, start_ns, end_ns);
    put_region(rank, "halo", 1, posting_ns(rank->number, step, 0), end_ns);
}

/* Rank 0 is always the last to arrive. */
static void put_step(const struct rank *rank, uint64_t step)
{
    const uint64_t early_ns = rank->number ? delay_of(rank->number, 2 * step + 1) : 0;
    const uint64_t arrival_ns = step * STEP_NS + SWEEP_END_NS - early_ns;
    const uint64_t end_ns = (step + 1) * STEP_NS;
    put_halo(rank, step);
    put_region(rank, "sweep", 1, step * STEP_NS + HALO_END_NS, arrival_ns);
    put_message(rank, (prof_message_record){.start_ns = arrival_ns,
                                            .end_ns = end_ns,
                                            .name = "MPI_Allreduce",
                                            .operation = PROF_MESSAGE_ALLREDUCE,
                                            .peer = PROF_MESSAGE_NONE,
                                            .tag = PROF_MESSAGE_NONE,
                                            .sent_bytes = 8,
                                            .received_bytes = 8,
                                            .region = "step"});
    put_region(rank, "MPI_Allreduce", 1, arrival_ns, end_ns);
    put_region(rank, "step", 0, step * STEP_NS, end_ns);
    rank->facts->wait_ns += early_ns;
}

static void put_descriptions(const struct rank *rank)
{
    char host[16];
    snprintf(host, sizeof host, "node%" PRIu32, rank->is_skewed ? rank->number : 0);
    put(rank,
        &(prof_node_info){HEADER(prof_node_info, PROF_KIND_NODE, 0), .id = 1, .hostname = host}
             .header);
    put(rank, &(prof_process_info){HEADER(prof_process_info, PROF_KIND_PROCESS, 0), .id = 1,
                                   .node = 1, .rank = rank->number, .rank_count = rank->job_size}
                   .header);
    put(rank,
        &(prof_thread_info){HEADER(prof_thread_info, PROF_KIND_THREAD, 0), .id = 1, .process = 1}
             .header);
    put(rank, &(prof_communicator_info){HEADER(prof_communicator_info, PROF_KIND_COMMUNICATOR, 0),
                                        .id = 1, .rank = rank->number,
                                        .member_count = rank->job_size, .global_id = 1}
                   .header);
}

static void write_rank(const char *store, struct rank rank, uint32_t steps)
{
    /* As a launcher would, so that the part is named after its rank. */
    char text[16];
    snprintf(text, sizeof text, "%" PRIu32, rank.number);
    bench_check_system(setenv("OMPI_COMM_WORLD_RANK", text, 1), "setenv");
    const prof_writer_opts opts = {.size = sizeof opts, .store = store, .run = "generated"};
    bench_check_prof(prof_writer_open(&opts, &rank.writer), "opening a writer");
    put_descriptions(&rank);
    for (uint64_t step = 1; step <= steps; step++)
        put_step(&rank, step);
    bench_check_prof(prof_writer_close(rank.writer), "closing a writer");
}

/* Closing a store waits for the disk, so many processes write at once. */
struct job_facts job_generate(const char *store, uint32_t ranks, uint32_t steps, bool is_skewed)
{
    const size_t size = WRITERS * sizeof(struct job_facts);
    struct job_facts *shares =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bench_check_system(shares == MAP_FAILED ? -1 : 0, "mmap");
    pid_t children[WRITERS];
    for (uint32_t i = 0; i < WRITERS; i++) {
        children[i] = fork();
        bench_check_system(children[i], "fork");
        if (children[i])
            continue;
        for (uint32_t number = i; number < ranks; number += WRITERS)
            write_rank(store, (struct rank){NULL, number, ranks, &shares[i], is_skewed}, steps);
        _exit(0);
    }
    struct job_facts facts = {0};
    for (uint32_t i = 0; i < WRITERS; i++) {
        bench_process_wait(children[i], "a writer");
        facts.events += shares[i].events;
        facts.wait_ns += shares[i].wait_ns;
    }
    munmap(shares, size);
    return facts;
}

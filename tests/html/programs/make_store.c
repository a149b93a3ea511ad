/* Usage: make_store STORE SCENE [COUNT]
 * Writes a store with exact times, for the tests of the HTML report. */
#include "support/maker.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MS UINT64_C(1000000)
#define ORIGIN_NS (1000 * MS)

static const char *store;
static prof_writer *writer;

/* Ends the previous part. */
static void begin_part(uint32_t rank, uint32_t rank_count)
{
    close_part(writer);
    writer = open_part_from(
        WRITER_OPTS(.store = store, .run = "job", .store_layout = PROF_LAYOUT_LOG),
        (struct origin){.pid = 100 + rank, .rank = rank, .rank_count = rank_count, .threads = 1});
}

static void put_span(uint32_t thread, const char *name, uint32_t depth, uint64_t start_ns,
                     uint64_t ns)
{
    PUT(writer, prof_region, PROF_KIND_REGION, thread, .name = name, .depth = depth,
        .category = strncmp(name, "MPI_", 4) == 0 ? "mpi" : NULL, .start_ns = ORIGIN_NS + start_ns,
        .end_ns = ORIGIN_NS + start_ns + ns);
}

static void put_reading(const char *name, uint64_t time_ns, double value)
{
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = name, .value = value,
        .time_ns = ORIGIN_NS + time_ns);
}

/* Ten steps of 10 ms, each with a solve of 6 and a write of 2, beside a worker and a GPU. */
static void make_solver(uint32_t unused)
{
    (void)unused;
    begin_part(0, 0);
    put_thread(writer, 2, "worker");
    PUT(writer, prof_stream_info, PROF_KIND_STREAM, 0, .id = 1, .process = 1, .name = "compute");
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "energy", .unit = "J",
        .cumulative = 1);
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1, .process = 1,
        .path = "/absent/app");
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 2, .process = 1,
        .path = "/absent/libm.so");
    const uint64_t frames[] = {PROF_MAKE_FRAME(2, 64), PROF_MAKE_FRAME(1, 64)};
    for (uint64_t step = 0; step < 10; step++) {
        const uint64_t at_ns = step * 10 * MS;
        const uint64_t skipped_frames = step < 3;
        put_span(1, "solve", 2, at_ns, 6 * MS);
        put_span(1, "write", 2, at_ns + 7 * MS, 2 * MS);
        put_span(1, "step", 1, at_ns, 10 * MS);
        put_span(2, "MPI_Wait", 0, at_ns, MS);
        put_reading("residual", at_ns, 100 - (double)step);
        PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .counter = 1,
            .value = (double)step * 2, .time_ns = ORIGIN_NS + at_ns);
        PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = "axpy", .stream = 1,
            .id = step + 1, .start_ns = ORIGIN_NS + at_ns + MS,
            .end_ns = ORIGIN_NS + at_ns + 5 * MS);
        PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, 1, .time_ns = ORIGIN_NS + at_ns,
            .period_ns = MS, .frames = frames + skipped_frames, .frame_count = 2 - skipped_frames);
    }
    put_span(1, "run", 0, 0, 100 * MS);
}

static void make_nothing(uint32_t unused)
{
    (void)unused;
    begin_part(0, 0);
}

/* Each name is that of a thread, a region, a kernel and a counter. */
static void make_awkward(uint32_t unused)
{
    (void)unused;
    static char long_name[60000];
    memset(long_name, '<', sizeof long_name - 1);
    const char *const names[] = {
        "</script><img src=x onerror=alert(1)>",
        "<!--<script>",
        "\"quoted\" 'too' \\ &amp;",
        "bad\xff\xc0",
        (const char[]){'a', '\xe2', '\x80', '\xae', 'b', '\n', '\0'}, /* right to left, override */
        "__proto__",
        "größe 😀",
        "",
        long_name,
    };
    const double values[] = {1.7e308, -1.7e308, NAN, INFINITY, 5e-324};
    begin_part(0, 0);
    for (uint32_t i = 0; i < sizeof names / sizeof *names; i++) {
        put_thread(writer, i + 2, names[i]);
        put_span(i + 2, names[i], 0, 0, (20 - i) * MS);
        PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = names[i], .start_ns = ORIGIN_NS,
            .end_ns = ORIGIN_NS + MS);
        for (uint32_t v = 0; v < sizeof values / sizeof *values; v++)
            put_reading(names[i], v * MS, values[v]);
    }
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = "last", .time_ns = UINT64_MAX - 1);
}

/* Iterations of 1 us, of which the first half are mostly "early" and the others mostly "late".
 * One in the middle lasts 10 ms. */
static void make_regions(uint32_t count)
{
    begin_part(0, 0);
    uint64_t at_ns = 0;
    for (uint32_t i = 0; i < count / 2; i++) {
        const uint64_t stall_ns = i == count / 4 ? 10 * MS : 0;
        const char *name = i < count / 4 ? "early" : "late";
        put_span(1, stall_ns ? "stall" : name, 1, at_ns, 600 + stall_ns);
        put_span(1, "other", 1, at_ns + 650 + stall_ns, 200);
        if (i % 10 == 0)
            put_reading("level", at_ns, i == 1000 ? 1e6 : i % 100);
        at_ns += 1000 + stall_ns;
    }
    put_span(1, "run", 0, 0, at_ns);
}

/* Long names that all differ, for every table and picture at once. */
static void make_names(uint32_t count)
{
    begin_part(0, 0);
    char name[256];
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t at_ns = (uint64_t)i * MS;
        snprintf(name, sizeof name, "%" PRIu32 " %s", i,
                 "solver<<<<<<<<<<<<<<<<<<<<double, 3>, 4>, 5>, 6>, 7>, 8>::apply(const grid &)");
        put_span(1, name, 1, at_ns, 1000 + i);
        if (i % 4)
            continue;
        put_reading(name, at_ns, i);
        PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = name,
            .start_ns = ORIGIN_NS + at_ns, .end_ns = ORIGIN_NS + at_ns + 1000);
        PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = name,
            .time_ns = ORIGIN_NS + at_ns);
    }
    put_span(1, "run", 0, 0, count * MS);
}

/* One recursion, and as many threads as it is deep. */
static void make_deep(uint32_t count)
{
    begin_part(0, 0);
    for (uint32_t i = 0; i < count; i++) {
        put_thread(writer, i + 2, "worker");
        put_span(i + 2, "task", 0, i, 1);
    }
    for (uint32_t depth = count; depth--;)
        put_span(1, "descend", depth, depth, 2 * (uint64_t)(count - depth));
}

/* A ring, in which rank 5 computes twice as long as the others. */
static void make_ranks(uint32_t count)
{
    for (uint32_t rank = 0; rank < count; rank++) {
        begin_part(rank, count);
        const uint64_t compute_ns = rank == 5 ? 8 * MS : 4 * MS;
        for (uint64_t at_ns = 0; at_ns < 100 * MS; at_ns += 10 * MS) {
            put_span(1, "compute", 1, at_ns, compute_ns);
            PUT(writer, prof_message_record, PROF_KIND_MESSAGE, 1, .name = "MPI_Send",
                .operation = PROF_MESSAGE_SEND, .peer = (rank + 1) % count, .sent_bytes = 1024,
                .start_ns = ORIGIN_NS + at_ns + compute_ns, .end_ns = ORIGIN_NS + at_ns + 9 * MS);
            put_span(1, "MPI_Send", 1, at_ns + compute_ns, 9 * MS - compute_ns);
            put_reading("level", at_ns, rank);
        }
        put_span(1, "run", 0, 0, 100 * MS);
    }
}

static void put_call(uint32_t operation, uint32_t peer, uint64_t start_ns, uint64_t ns)
{
    const char *name = operation == PROF_MESSAGE_SEND ? "MPI_Send" : "MPI_Recv";
    PUT(writer, prof_message_record, PROF_KIND_MESSAGE, 1, .name = name, .operation = operation,
        .peer = peer, .communicator = 1, .start_ns = ORIGIN_NS + start_ns,
        .end_ns = ORIGIN_NS + start_ns + ns);
    put_span(1, name, 0, start_ns, ns);
}

/* In each round, each of two ranks sends for 50 us, receives for 1 ms, and makes a mark. */
static void make_ping_pong(uint32_t count)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        begin_part(rank, 2);
        PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = 1, .global_id = 1,
            .member_count = 2, .rank = rank);
        for (uint64_t at_ns = 0; at_ns < 100 * MS * count; at_ns += 100 * MS) {
            put_call(PROF_MESSAGE_SEND, 1 - rank, at_ns, MS / 20);
            put_call(PROF_MESSAGE_RECEIVE, 1 - rank, at_ns + MS, MS);
            PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = "tick",
                .time_ns = ORIGIN_NS + at_ns + 3 * MS);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(uint32_t count);
    } scenes[] = {
        {"solver", make_solver},   {"nothing", make_nothing},     {"awkward", make_awkward},
        {"regions", make_regions}, {"names", make_names},         {"deep", make_deep},
        {"ranks", make_ranks},     {"ping_pong", make_ping_pong},
    };
    for (size_t i = 0; argc >= 3 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[2], scenes[i].name) != 0)
            continue;
        store = argv[1];
        scenes[i].make(argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0);
        close_part(writer);
        return 0;
    }
    fputs("Usage: make_store STORE SCENE [COUNT]\n", stderr);
    return 2;
}

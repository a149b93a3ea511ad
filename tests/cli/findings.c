/* The findings that open a report. */
#include "support/command.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

#define MS UINT64_C(1000000)
#define KINDS "[.findings[].kind] | join(\" \")"

/* These values of the findings of a kind, as "a b, a b". */
static const char *found_in(const char *json, const char *kind, const char *values)
{
    return jq(json, scratch_text("[.findings[] | select(.kind == \"%s\") | [%s] | map(tostring) | "
                                 "join(\" \")] | join(\", \")",
                                 kind, values));
}

static const char *found(const char *kind, const char *values)
{
    return found_in(JSON_OF("report"), kind, values);
}

static void put_work(prof_writer *writer, uint32_t thread, const char *name, const char *category,
                     uint32_t depth, uint64_t start_ns, uint64_t end_ns)
{
    PUT(writer, prof_region, PROF_KIND_REGION, thread, .name = name, .category = category,
        .depth = depth, .start_ns = start_ns, .end_ns = end_ns);
}

static prof_writer *open_part_with_gpus(const char *run)
{
    prof_writer *writer = open_part_of(run, -1, PROF_LAYOUT_AUTO);
    for (uint32_t id = 1; id <= 2; id++)
        PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = id, .node = 1,
            .type = PROF_AGENT_GPU, .index = id - 1);
    return writer;
}

static void put_kernel(prof_writer *writer, uint32_t agent, uint64_t start_ns, uint64_t end_ns)
{
    const prof_dispatch dispatch = {
        .header = {.size = sizeof dispatch,
                   .kind = PROF_KIND_DISPATCH,
                   .thread = 1,
                   .agent = agent},
        .name = "stencil",
        .start_ns = start_ns,
        .end_ns = end_ns,
    };
    ASSERT_OK(prof_writer_put(writer, &dispatch.header));
}

static void put_source(prof_writer *writer, uint32_t id, const char *name, uint32_t state)
{
    PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = id, .name = name, .state = state);
}

static prof_writer *open_rank(uint32_t rank, uint32_t job_size)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_process_info, PROF_KIND_PROCESS, 0, .id = 1, .node = 1, .pid = 101,
        .rank = rank, .rank_count = job_size);
    return writer;
}

Test(findings, a_healthy_run_says_only_where_the_time_goes)
{
    prof_writer *writer = open_part();
    put_region(writer, "solve", 1, 1 * MS, 4 * MS);
    put_region(writer, "main", 0, 1 * MS, 5 * MS);
    close_part(writer);
    ASSERT_TEXT(
        jq(JSON_OF("report", "--sort", "name", "--top", "1"), ".findings"),
        "[{\"kind\":\"hot_region\",\"severity\":\"info\",\"message\":\"'solve' takes 75% of "
        "the time in regions: 3.00 ms of self time in 1 call.\",\"remedy\":null,"
        "\"name\":\"solve\",\"rank\":null,\"count\":1,\"time_ns\":3000000,\"share\":0.75}]");
    ASSERT_CONTAINS(TEXT_OF("report"),
                    "\n\nFindings\n  - 'solve' takes 75% of the time in regions: "
                    "3.00 ms of self time in 1 call.\n\nregion ");
    ASSERT_TEXT(PROF("report", "-f", "csv", the_store()).err, "");
}

Test(findings, warnings_come_first_and_hints_by_size)
{
    prof_writer *writer = open_part_with_gpus("job");
    put_work(writer, 1, "solve", NULL, 0, 0, 10 * MS);
    put_work(writer, 2, "solve", NULL, 0, 0, 6 * MS);
    put_kernel(writer, 1, 0, 1 * MS);
    put_kernel(writer, 1, 9 * MS, 10 * MS);
    put_loss(writer, 1, PROF_LOSS_EXTRA_END, 2);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), KINDS),
                "extra_ends hot_region hot_kernel gpu_idle thread_imbalance");
}

Test(findings, lost_records_are_counted_and_not_taken_for_idleness)
{
    prof_writer *writer = open_part_with_gpus("job");
    put_kernel(writer, 1, 0, 1 * MS);
    put_loss(writer, 1, PROF_LOSS_FULL, 1500);
    put_kernel(writer, 1, 9 * MS, 10 * MS);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), KINDS), "dropped_records hot_kernel");
    ASSERT_TEXT(found("dropped_records", ".severity, .name, .count"), "warning full 1500");
    ASSERT_CONTAINS(found("dropped_records", ".remedy"), "lossless");
}

Test(findings, the_other_vendors_source_is_not_missed)
{
    prof_writer *writer = open_part_of("nvidia", -1, PROF_LAYOUT_AUTO);
    put_source(writer, 1, "hsa", PROF_SOURCE_UNAVAILABLE);
    put_source(writer, 2, "hsa-pc", PROF_SOURCE_UNAVAILABLE);
    put_source(writer, 3, "cuda", PROF_SOURCE_DEGRADED);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), KINDS), "degraded_source no_events");
    cr_assert_null(strstr(TEXT_OF("info"), "source hsa"));

    writer = open_part_of("amd", -1, PROF_LAYOUT_AUTO);
    put_source(writer, 1, "hsa", PROF_SOURCE_AVAILABLE);
    put_source(writer, 2, "hsa-pc", PROF_SOURCE_UNAVAILABLE);
    put_source(writer, 3, "cuda", PROF_SOURCE_UNAVAILABLE);
    close_part(writer);
    ASSERT_TEXT(found("unavailable_source", ".name"), "hsa-pc");
}

Test(findings, a_process_without_any_gpu_is_told_of)
{
    for (int part = 0; part < 2; part++) {
        prof_writer *writer = open_part();
        put_source(writer, 1, "hsa", PROF_SOURCE_UNAVAILABLE);
        put_source(writer, 2, "cuda", part ? PROF_SOURCE_UNAVAILABLE : PROF_SOURCE_AVAILABLE);
        close_part(writer);
    }
    ASSERT_TEXT(found("unavailable_source", ".name, .count"), "cuda 1");
}

Test(findings, short_regions_matter_by_their_share)
{
    prof_writer *writer = open_part();
    for (uint64_t i = 0; i < 2000; i++)
        put_region(writer, "tiny", 1, 100 * i, 100 * i + 60);
    put_region(writer, "main", 0, 0, 1000 * MS);
    close_part(writer);
    ASSERT_TEXT(found("short_regions", ".name"), "");
    ASSERT_TEXT(found_in(JSON_OF("report", "--until", "1ms"), "short_regions",
                         ".name, .count, .time_ns, .share"),
                "tiny 2000 60 0.08");
}

/* All threads leave the barrier together, so only self times show who was late. */
Test(findings, thread_imbalance_is_in_the_work_and_not_the_wait)
{
    prof_writer *writer = open_part();
    put_thread(writer, 3, "third");
    for (uint64_t step = 0; step < 3000; step++) {
        for (uint32_t thread = 1; thread <= 3; thread++) {
            uint64_t start_ns = step * 10000;
            uint64_t busy_ns = thread == 2 ? 9000 : 3000;
            put_work(writer, thread, "barrier", "openmp.wait", 1, start_ns + busy_ns,
                     start_ns + 10000);
            put_work(writer, thread, "loop", "openmp", 0, start_ns, start_ns + 10000);
        }
    }
    close_part(writer);
    ASSERT_TEXT(found("thread_imbalance", ".name, .count, .time_ns, .share, .rank"),
                "loop 3 12000000 0.4 null");
    ASSERT_CONTAINS(found("thread_imbalance", ".message"),
                    "thread 2 'worker' takes 27.0 ms, 1.80 times the mean of the 3 threads");
    ASSERT_TEXT(found("thread_waiting", ".name, .time_ns, .share"), "barrier 45000000 0.5");
    ASSERT_TEXT(found_in(JSON_OF("report", "--thread", "1,3"), "thread_imbalance", ".name"), "");
}

Test(findings, threads_that_are_too_many_to_compare_are_told_of)
{
    prof_writer *writer = open_part();
    for (uint32_t thread = 1; thread <= 2500; thread++) {
        if (thread > 2)
            put_thread(writer, thread, "worker");
        put_work(writer, thread, scratch_text("task %u", thread), NULL, 0, 0, MS);
    }
    close_part(writer);
    ASSERT_TEXT(found("uncompared_threads", ".severity, .count"), "info 1");
    ASSERT_TEXT(found_in(JSON_OF("report", "--thread", "1,2"), "uncompared_threads", ".count"), "");
}

Test(findings, ranges_count_as_waiting_too)
{
    prof_writer *writer = open_part();
    put_work(writer, 1, "loop", "openmp", 0, 0, 3 * MS);
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 1, .name = "join", .category = "openmp.wait",
        .start_ns = 3 * MS, .end_ns = 4 * MS);
    close_part(writer);
    ASSERT_TEXT(found("thread_waiting", ".name, .share"), "join 0.25");
}

Test(findings, those_of_each_rank_are_merged)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_rank(rank, 3);
        put_work(writer, 1, "solve", NULL, 0, 0, 10 * MS);
        put_work(writer, 2, "solve", NULL, 0, 0, rank == 1 ? 2 * MS : 6 * MS);
        put_kernel(writer, 0, 0, 1 * MS);
        put_kernel(writer, 0, (2 + rank) * MS, 10 * MS);
        close_part(writer);
    }
    ASSERT_TEXT(found("thread_imbalance", ".rank, .time_ns"), "1 4000000");
    ASSERT_TEXT(found("gpu_idle", ".count, .time_ns, .share"), "3 6000000 0.2");
}

Test(findings, threads_that_take_turns_or_do_other_work_are_in_balance)
{
    for (int part = 0; part < 2; part++) {
        prof_writer *writer = open_part();
        put_thread(writer, 3, "writer");
        put_work(writer, 1, "solve", NULL, 0, 0, (9 - (uint64_t)part) * MS);
        put_work(writer, 2, "solve", NULL, 0, 9 * MS, 10 * MS);
        put_work(writer, 3, "write", NULL, 0, 0, 1 * MS);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report"), KINDS), "hot_region");
}

/* Rank 2 comes last to a barrier. `work` names the time before it, or is NULL. */
static void make_job_with_a_slow_rank(const char *work)
{
    for (uint32_t rank = 0; rank < 4; rank++) {
        prof_writer *writer = open_rank(rank, 4);
        uint64_t busy_ns = rank == 2 ? 10 * MS : 2 * MS;
        put_work(writer, 1, work ? work : "MPI_Init", work ? NULL : "mpi", 0, 0,
                 work ? busy_ns : 1 * MS);
        put_work(writer, 1, "MPI_Barrier", "mpi", 0, busy_ns, 12 * MS);
        PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = 1, .rank = rank,
            .member_count = 4, .global_id = 1, .members = (const uint64_t[]){0, 4, 1},
            .members_length = 3);
        PUT(writer, prof_message_record, PROF_KIND_MESSAGE, 1, .name = "MPI_Barrier",
            .start_ns = busy_ns, .end_ns = 12 * MS, .operation = PROF_MESSAGE_BARRIER,
            .peer = PROF_MESSAGE_NONE, .tag = PROF_MESSAGE_NONE, .communicator = 1);
        close_part(writer);
    }
}

Test(findings, rank_imbalance_names_the_slowest)
{
    make_job_with_a_slow_rank("solve");
    ASSERT_TEXT(found("rank_imbalance", ".name, .rank, .count, .time_ns, .share"),
                "solve 2 4 6000000 0.5");
    ASSERT_CONTAINS(found("rank_imbalance", ".message"), "2.50 times the mean of the 4 ranks");
    ASSERT_TEXT(found("rank_waiting", ".name, .rank, .time_ns, .share"),
                "MPI_Barrier 2 24000000 0.5");
    ASSERT_CONTAINS(found("rank_waiting", ".remedy"), "rank 2: see what delays it");
    ASSERT_CONTAINS(found("hot_region", ".message"), "of the time in regions");
}

Test(findings, a_job_with_only_mpi_calls_is_told_what_they_leave_out)
{
    make_job_with_a_slow_rank(NULL);
    ASSERT_CONTAINS(found("hot_region", ".message"), "takes 89% of the time in MPI");
    ASSERT_CONTAINS(found("hot_region", ".message"), "MPI is 75% of the ranks' time.");
    ASSERT_CONTAINS(found("rank_waiting", ".remedy"), "--cpu-sample");
}

Test(findings, a_run_with_nothing_to_show_says_what_to_record)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_thread_create_record, PROF_KIND_THREAD_CREATE, 1, .start_ns = 1, .end_ns = 2);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), ".records"), "1");
    ASSERT_CONTAINS(found("no_events", ".remedy"), "--mpi");
}

Test(findings, missing_ranks_are_listed)
{
    static const uint32_t present[] = {0, 2, 6};
    for (size_t i = 0; i < COUNT_OF(present); i++) {
        prof_writer *writer = open_rank(present[i], 8);
        put_region(writer, "solve", 0, 0, 1 * MS);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report"), KINDS), "missing_ranks hot_region");
    ASSERT_TEXT(found("missing_ranks", ".count, .message"),
                "5 5 of 8 ranks are missing from the store: 1, 3-5, 7.");
}

Test(findings, gpu_work_that_overlaps_counts_once)
{
    prof_writer *writer = open_part_with_gpus("job");
    put_kernel(writer, 1, 8 * MS, 11 * MS);
    put_kernel(writer, 1, 1 * MS, 3 * MS);
    put_kernel(writer, 1, 2 * MS, 4 * MS);
    put_kernel(writer, 2, 1 * MS, 11 * MS);
    close_part(writer);
    ASSERT_TEXT(found("gpu_idle", ".count, .time_ns, .share"), "2 4000000 0.2");
    ASSERT_CONTAINS(found("gpu_idle", ".remedy"), "The longest gap lasts 4.00 ms");
    ASSERT_TEXT(found_in(JSON_OF("report", "--until", "3ms"), "gpu_idle", ".kind"), "");
}

/* More kernels than are kept apart: in order the idle time is exact, and else never too high. */
Test(findings, gpu_idle_time_is_true_for_any_order)
{
    enum {
        TICKS = 1 << 20,
        KERNELS = 40000
    };
    static bool is_busy[TICKS];
    struct rng rng = {8};
    for (int is_shuffled = 0; is_shuffled < 2; is_shuffled++) {
        memset(is_busy, 0, sizeof is_busy);
        prof_writer *writer = open_part_with_gpus(is_shuffled ? "shuffled" : "ordered");
        put_kernel(writer, 1, 0, 0);
        for (uint64_t i = 0; i < KERNELS; i++) {
            uint64_t start = (is_shuffled ? rng_below(&rng, KERNELS) : i) * 26;
            uint64_t length = 1 + rng_below(&rng, 20);
            memset(is_busy + start, true, length);
            put_kernel(writer, 1, start, start + length);
        }
        put_kernel(writer, 1, TICKS, TICKS);
        close_part(writer);

        uint64_t idle = 0;
        for (size_t tick = 0; tick < TICKS; tick++)
            idle += !is_busy[tick];
        uint64_t told = strtoull(found("gpu_idle", ".time_ns"), NULL, 10);
        ASSERT_LE(told, idle);
        ASSERT_LE(is_shuffled ? idle * 4 / 5 : idle, told);
        ASSERT_EQ(strstr(found("gpu_idle", ".message"), "at least") != NULL, is_shuffled);
    }
}

Test(findings, fit_the_terminal_and_keep_names_as_text)
{
    const char *name = "\033[2J\"\xff gr\xc3\xb6\xc3\x9f"
                       "e 01234567890123456789012345678901\xc3\xa4\xc3\xa4 and so on";
    prof_writer *writer = open_part();
    put_work(writer, 1, name, NULL, 0, 0, 10 * MS);
    put_work(writer, 2, name, NULL, 0, 0, 6 * MS);
    put_loss(writer, 1, PROF_LOSS_MISSING_END, 1);
    close_part(writer);
    ASSERT_CONTAINS(found("hot_region", ".message"), "8901...' takes");
    ASSERT_CONTAINS(found("hot_region", ".name"), " and so on");
    static const unsigned short widths[] = {60, 80, 200};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const char *text = output_on_terminal(STRINGS("report", the_store()), widths[i], 24);
        const char *findings = strstr(text, "Findings\n");
        REQUIRE(findings);
        /* Four letters take two bytes each. */
        ASSERT_LE(longest_line(findings), widths[i] + 4U);
        cr_assert_null(strchr(text, '\033'));
    }
}

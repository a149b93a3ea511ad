/* The report under mpirun, which must equal that of one process byte for byte. */
#include "cluster.h"
#include "support/random.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static void need_mpi(void)
{
    if (!MPI_LAUNCHER[0])
        cr_skip_test("prof was built without MPI");
}

/* `line` runs in bash, with the launcher for that many ranks in $launch. */
static struct outcome run_launched(unsigned ranks, const char *line)
{
    /* MPI leaves memory allocated at exit. The same code is checked for leaks without it. */
    return run_in_shell(scratch_text(". '%s/mpi/environment.sh'; export TMPDIR=\"${1%%/*}\"; unset "
                                     "COLUMNS; launch='%s -n %u'; %s",
                                     PROF_TESTS_DIR, MPI_LAUNCHER, ranks, line));
}

/* Gives the report. */
static const char *assert_same(unsigned ranks, const char *options)
{
    const char *alone =
        output_of(run_launched(0, scratch_text("\"$0\" report %s \"$1\"", options)));
    ASSERT_TEXT(output_of(run_launched(
                    ranks, scratch_text("$launch \"$0\" report --mpi %s \"$1\"", options))),
                alone);
    return alone;
}

static const char *pick(struct rng *rng)
{
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    return names[rng_below(rng, COUNT_OF(names))];
}

static double any_real(struct rng *rng)
{
    return (double)(int64_t)rng_extreme(rng) / 3e7;
}

static void put_descriptions(prof_writer *writer, struct rng *rng)
{
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 1, .node = 1, .type = PROF_AGENT_GPU,
        .index = (uint32_t)rng_below(rng, 2));
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "energy", .cumulative = 1,
        .unit = "J");
    PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .name = pick(rng),
        .state = PROF_SOURCE_DEGRADED, .reason = pick(rng));
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1,
        .path = scratch_path("lib%s.so", pick(rng)), .build_id = "0123456789");
    char *program = realpath("/proc/self/exe", NULL);
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 2, .path = program,
        .build_id = OWN_BUILD_ID);
    free(program);
}

/* Somewhere in the first lines of a function of this program. */
static uint64_t own_frame(struct rng *rng)
{
    const uintptr_t code = rng_one_in(rng, 2) ? (uintptr_t)put_call : (uintptr_t)open_rank;
    Dl_info info;
    struct link_map *program = NULL;
    REQUIRE(dladdr1(MPI_LAUNCHER, &info, (void **)&program, RTLD_DL_LINKMAP));
    return PROF_MAKE_FRAME(2, code - program->l_addr + rng_below(rng, 100));
}

static void put_device_events(prof_writer *writer, struct rng *rng, const char *region,
                              uint64_t now)
{
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = pick(rng), .region = region,
        .launch_ns = now + 1, .start_ns = now + 2, .end_ns = now + 2 + rng_below(rng, 900));
    PUT(writer, prof_copy, PROF_KIND_COPY, 1, .region = region, .launch_ns = now + 1,
        .start_ns = now, .end_ns = now + 9, .bytes = rng_extreme(rng));
    PUT(writer, prof_allocation, PROF_KIND_ALLOCATION, 1, .name = pick(rng), .bytes = 64,
        .operation = PROF_ALLOCATION_ALLOCATE, .start_ns = now, .end_ns = now + 3);
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .name = pick(rng), .start_ns = now,
        .end_ns = now + 4);
    PUT(writer, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 1, .name = "waves",
        .kernel_name = pick(rng), .value = any_real(rng));
    PUT(writer, prof_pc_sample, PROF_KIND_PC_SAMPLE, 1, .time_ns = now, .name = pick(rng),
        .offset = rng_below(rng, 3), .stall_reason = pick(rng), .instruction_type = pick(rng));
}

static void put_host_events(prof_writer *writer, struct rng *rng, const char *region, uint64_t now)
{
    const uint64_t frames[] = {own_frame(rng), PROF_MAKE_FRAME(1, 64)};
    PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, 1, .time_ns = now, .period_ns = 10,
        .region = region, .frames = frames, .frame_count = 1 + rng_below(rng, 2));
    const prof_counter_value energy = {.header = {sizeof energy, PROF_KIND_COUNTER_VALUE, 0, 1, 1},
                                       .time_ns = now,
                                       .counter = 1,
                                       .value = (double)now / 7};
    ASSERT_OK(prof_writer_put(writer, &energy.header));
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .time_ns = now, .name = pick(rng),
        .value = any_real(rng));
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .time_ns = now, .name = pick(rng),
        .category = rng_one_in(rng, 200) ? "odd" : "even");
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 1, .name = pick(rng), .start_ns = now,
        .end_ns = now + rng_below(rng, 99));
    const prof_arg growth = {"energy", PROF_ARG_DOUBLE, {.d = any_real(rng)}};
    put_region(writer, pick(rng), 2, now + 10, now + 20);
    put_region_with(writer, (prof_region){.name = region,
                                          .depth = 1,
                                          .start_ns = now,
                                          .end_ns = now + 100,
                                          .args = &growth,
                                          .arg_count = 1});
}

/* Times are coarse, so that many tie. */
static void put_exchange(prof_writer *writer, struct rng *rng, uint32_t rank, uint32_t size,
                         uint64_t now)
{
    const uint64_t start_ns = now + 200 + 50 * rng_below(rng, 4);
    put_call(writer, PROF_MESSAGE_SEND, (rank + 1) % size, start_ns, start_ns + 1);
    put_call(writer, PROF_MESSAGE_SEND, (rank + 2) % size, start_ns + 1, start_ns + 2);
    for (uint32_t back = 1; back <= 2; back++)
        put_message(writer, (prof_message_record){.start_ns = start_ns + 2,
                                                  .end_ns = now + 500,
                                                  .name = "wait",
                                                  .operation = PROF_MESSAGE_RECEIVE,
                                                  .phase = PROF_MESSAGE_COMPLETED,
                                                  .peer = (rank + 2 * size - back) % size,
                                                  .request = back});
    put_call(writer, PROF_MESSAGE_ALLREDUCE, PROF_MESSAGE_NONE, now + 600 + 50 * rng_below(rng, 4),
             now + 900);
}

/* Has something for every section of the report. */
static void make_job(uint32_t size)
{
    struct rng rng = {size};
    for (uint32_t rank = 0; rank < size; rank++) {
        prof_writer *writer = open_rank(rank, size);
        put_descriptions(writer, &rng);
        for (uint64_t now = 1000; now < 20000; now += 1000) {
            const char *region = pick(&rng);
            put_device_events(writer, &rng, region, now);
            put_host_events(writer, &rng, region, now);
            put_exchange(writer, &rng, rank, size, now);
            put_region(writer, "step", 0, now, now + 950);
            if (rank == size - 1 && now == 10000)
                ASSERT_OK(prof_writer_flush(writer));
        }
        close_part(writer);
    }
}

Test(together, sixteen_ranks_give_every_section_as_one_does)
{
    need_mpi();
    make_job(21);
    make_solver_store();
    const char *json = assert_same(16, "--tree -f json");
    ASSERT_TEXT(
        jq(json, "[to_entries[] | select(.value | type == \"array\" and length > 0)] | "
                 "map(.key) - [\"source_lines\"] | join(\" \")"),
        "findings regions tree kernels region_kernels kernel_counters hot_spots "
        "stall_reasons functions region_functions counters agent_counters region_counters "
        "marks ranges copies region_copies allocations api_calls sources region_ranks ranks "
        "waits messages communication");
    ASSERT_EQ(strstr(json, "\"source_lines\"") != NULL, PROF_HAVE_ELFUTILS);
}

Test(together, with_filters_and_in_each_format)
{
    need_mpi();
    make_job(9);
    assert_same(3, "--tree");
    assert_same(4, "-f html");
    assert_same(2, "-f csv --tree --top 7 --rank 1,4-7 --from 2.3us --until 11.7us");
    const char *written = output_of(
        run_launched(2, "$launch \"$0\" report --mpi -o \"$1\".json \"$1\" && cat \"$1\".json"));
    ASSERT_TEXT(written, JSON_OF("report"));
}

Test(together, with_more_ranks_than_stores_and_a_damaged_one)
{
    need_mpi();
    make_job(5);
    assert_exit_status(run_in_shell("truncate -s -9 \"$1\"/*/rank-4/data*"), 0);
    ruin_rank(1);
    remove_tree(only_match(scratch_text("%s/*/rank-2", the_store())));
    const char *text = assert_same(7, "");
    ASSERT_CONTAINS(text, "rank 1 cannot be read");
    ASSERT_CONTAINS(text, "rank 4 cannot be read in full");
    ASSERT_CONTAINS(text, "missing from the store: 2");
}

Test(together, with_a_plain_program_and_without_a_launcher)
{
    need_mpi();
    make_solver_store();
    const char *json = assert_same(2, "--tree -f json");
    ASSERT_TEXT(output_of(run_launched(0, "\"$0\" report --mpi --tree -f json \"$1\"")), json);
}

Test(together, passes_messages_on_in_several_rounds)
{
    need_mpi();
    struct rng rng = {3};
    for (uint32_t rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_rank(rank, 3);
        for (uint64_t now = 0; now < UINT64_C(1000) * 20000 * (rank + 1); now += 1000)
            put_exchange(writer, &rng, rank, 3, now);
        close_part(writer);
    }
    ASSERT_CONTAINS(assert_same(3, "-f json"), "unmatched_receives");
}

Test(together, places_clocks_as_one_does)
{
    need_mpi();
    struct cluster cluster = {.ranks = 9,
                              .ranks_per_node = 2,
                              .rng = {4},
                              .drift = 300e-6,
                              .wander = 50e-6,
                              .period_ns = 1e9};
    for (uint32_t step = 0; step < 300; step++) {
        cluster_compute_all(&cluster, 10 * MILLISECOND, 100 * MICROSECOND);
        cluster_shift(&cluster, 1 + step % 8);
        if (step % 10 == 0)
            cluster_collective(&cluster, PROF_MESSAGE_ALLREDUCE);
    }
    cluster_store(&cluster);
    cluster_free(&cluster);
    ASSERT_TEXT(jq(assert_same(4, "-f json --from 1s"), ".clocks.method"), "messages");
}

Test(together, fails_when_the_ranks_see_different_runs)
{
    need_mpi();
    make_job(2);
    const struct outcome outcome =
        run_launched(1, "cp -r \"$1\" \"$1\"2 && rm -r \"$1\"2/*/rank-0 && "
                        "$launch \"$0\" report --mpi \"$1\" : -n 1 \"$0\" report --mpi \"$1\"2");
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, "rank 1 does not see the run");
    ASSERT_TEXT(outcome.out, "");
}

Test(together, needs_its_module_and_only_that_links_mpi)
{
    make_solver_store();
    const struct outcome outcome =
        run_in_shell("cp \"$0\" \"$1\".bin; \"$1\".bin report --mpi \"$1\"");
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, "--mpi needs libprof-mpi-team.so");
    cr_assert_null(strstr(output_of(RUN("ldd", PROF_COMMAND)), "libmpi"));
}

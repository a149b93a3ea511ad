/* Several runs on one path, and several processes in one run. */
#include "helpers/all.h"

/* The suite itself may run under a launcher. */
static void forget_the_launcher(void)
{
    const char *const *name =
        STRINGS("PROF_RUN_ID", "PMIX_NAMESPACE", "PMIX_RANK", "OMPI_MCA_ess_base_jobid",
                "OMPI_COMM_WORLD_RANK", "PMI_JOBID", "PMI_KVSNAME", "PMI_RANK", "SLURM_JOB_ID",
                "SLURM_STEP_ID", "SLURM_PROCID");
    for (; *name; name++)
        unsetenv(*name);
}

TestSuite(runs, .init = forget_the_launcher);

static struct process start_counting(unsigned regions, const char *const *environment)
{
    return process_start(
        STRINGS(COUNTING_PROGRAM, scratch_path("store"), scratch_text("%u", regions)), environment);
}

static void run_counting(unsigned regions, const char *const *environment)
{
    assert_exit_status(process_wait(start_counting(regions, environment)), 0);
}

static uint64_t events_of(const char *run)
{
    return tally_query(scratch_path("store"), run, NULL).events;
}

Test(runs, a_second_one_neither_overwrites_nor_mixes_and_the_newest_is_read)
{
    for (unsigned regions = 1; regions <= 11; regions++)
        run_counting(regions, NULL);
    ASSERT_EQ(events_of(NULL), 11);

    prof_reader *reader = open_run(scratch_path("store"), "2");
    prof_run_info run = {.size = sizeof run};
    for (unsigned index = 0; index < 11; index++) {
        uint64_t earlier_start = run.start_unix_ns;
        ASSERT_OK(prof_reader_run_at(reader, index, &run));
        ASSERT_LE(earlier_start + 1, run.start_unix_ns);
        ASSERT_EQ(run.part_count, 1);
        ASSERT_EQ(run.selected, index == 1);
        ASSERT_EQ(events_of(run.name), index + 1);
        ASSERT_EQ(events_of(scratch_text("%u", index + 1)), index + 1);
    }
    ASSERT_FAILS(prof_reader_run_at(reader, 11, &run), -ERANGE);
    ASSERT_EQ(reader_part(reader, 0).rank, -1);
    prof_reader_close(reader);
}

Test(runs, an_unknown_one_is_named)
{
    run_counting(1, NULL);
    for (const char *const *run = STRINGS("0", "2", "yesterday", "../store"); *run; run++) {
        prof_reader_opts opts = {.size = sizeof opts, .run = *run};
        prof_reader *reader = NULL;
        ASSERT_FAILS(prof_reader_open(scratch_path("store"), &opts, &reader), -ENOENT);
        ASSERT_CONTAINS(prof_last_error(), *run);
    }
}

Test(runs, a_process_that_opens_the_path_again_begins_a_new_one)
{
    const char *store = scratch_path("store");
    for (uint64_t regions = 1; regions <= 3; regions++) {
        prof_session *session = create_session(SESSION_OPTS(.store = store));
        ASSERT_OK(prof_session_start(session));
        record_work(regions);
        ASSERT_OK(prof_session_destroy(session));
        ASSERT_EQ(count_runs(store), regions);
        ASSERT_EQ(events_of(NULL), regions);
    }
    ASSERT_EQ(events_of("1"), 1);
}

Test(runs, a_run_id_joins_processes_and_names_their_run)
{
    run_counting(1, STRINGS("PROF_RUN_ID=baseline"));
    run_counting(2, STRINGS("PROF_RUN_ID=baseline"));
    run_counting(4, STRINGS("PROF_RUN_ID=tuned"));
    ASSERT_EQ(count_runs(scratch_path("store")), 2);
    ASSERT_EQ(events_of("baseline"), 3);
    ASSERT_EQ(events_of("tuned"), 4);
    ASSERT_EQ(events_of(NULL), 4);
}

Test(runs, names_stay_apart_and_inside_the_store_whatever_they_hold)
{
    const char *names[] = {"a b", "a_b", "a/b", "a%2Fb", "../outside", "größe"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        prof_writer *writer =
            open_writer(WRITER_OPTS(.store = scratch_path("store"), .run = names[i]), 1);
        put_region_on(writer, 1, names[i], 1, 2);
        ASSERT_OK(prof_writer_close(writer));
    }
    ASSERT_EQ(count_runs(scratch_path("store")), COUNT_OF(names));
    ASSERT_TEXT(only_match(scratch_path("*")), scratch_path("store"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct tally tally = tally_query(scratch_path("store"), names[i], NULL);
        ASSERT_EQ(tally.events, 1);
        ASSERT_EQ(tally_named(&tally, names[i]), 1);
    }
}

enum {
    RANKS = 12
};

/* All at once and in reverse; rank r records r + 1 regions. */
static void run_job(const char *job, const char *step, const char *rank_variable)
{
    struct process ranks[RANKS];
    for (unsigned rank = RANKS; rank-- > 0;)
        ranks[rank] = start_counting(
            rank + 1, STRINGS(job, scratch_text("%s=%u", rank_variable, rank), step));
    for (unsigned rank = 0; rank < RANKS; rank++)
        assert_exit_status(process_wait(ranks[rank]), 0);
}

static void assert_newest_run_has_all_ranks(uint32_t runs)
{
    const char *store = scratch_path("store");
    ASSERT_EQ(count_runs(store), runs);
    ASSERT_EQ(tally_store(store).states[PROF_PART_COMPLETE], RANKS);
    prof_reader *reader = open_run(store, NULL);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ASSERT_EQ(reader_part(reader, rank).rank, rank);
        struct trace *trace = trace_of_store(store, QUERY(.first_part = rank, .part_count = 1));
        const prof_process_info *process =
            trace_at(trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_PROCESS)), 0);
        ASSERT_EQ(process->rank, rank);
        ASSERT_EQ(trace_count(trace, PROF_KIND_REGION), rank + 1);
    }
    prof_reader_close(reader);
}

Test(runs, the_ranks_of_a_job_share_one_under_each_launcher)
{
    run_job("PMIX_NAMESPACE=prterun-node-1@1", NULL, "PMIX_RANK");
    assert_newest_run_has_all_ranks(1);
    run_job("OMPI_MCA_ess_base_jobid=77", NULL, "OMPI_COMM_WORLD_RANK");
    assert_newest_run_has_all_ranks(2);
    run_job("PMI_KVSNAME=kvs_5_0", NULL, "PMI_RANK");
    assert_newest_run_has_all_ranks(3);
}

Test(runs, another_step_or_a_repeat_of_a_job_is_another_run)
{
    run_job("SLURM_JOB_ID=9", "SLURM_STEP_ID=0", "SLURM_PROCID");
    assert_newest_run_has_all_ranks(1);
    run_job("SLURM_JOB_ID=9", "SLURM_STEP_ID=1", "SLURM_PROCID");
    assert_newest_run_has_all_ranks(2);
    run_job("SLURM_JOB_ID=9", "SLURM_STEP_ID=1", "SLURM_PROCID");
    assert_newest_run_has_all_ranks(3);
}

/* Where the threads of a hung or dead job are, by the reader, `prof stacks` and `prof top`. */
#include "ledger.h"
#include "stacks.h"

#include <signal.h>

TEST_LAYOUTS(hangs, stacks_of_a_hung_job_before_and_after_its_death)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 2);
    job_record(&job, 0, 100);
    job_record(&job, 1, 100);
    job_hang(&job, 0);
    EVENTUALLY(count_open_regions(&job) == 2);
    assert_hung(&job, 0);
    job_kill(&job, SIGKILL);
    assert_hung(&job, 0);
}

TEST_LAYOUTS(hangs, a_region_that_has_ended_leaves_the_stack)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
    job_hang(&job, 0);
    EVENTUALLY(count_open_regions(&job) == 2);
    job.board->lanes[0].hangs = false;
    EVENTUALLY(count_open_regions(&job) == 0);
    job_kill(&job, SIGKILL);

    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(tally_named(&ledger.tally, "wait for halo"), 1);
    ASSERT_EQ(ledger.tally.open, 0);
}

TEST_LAYOUTS(hangs, crash_safe_stacks_need_no_flush)
{
    prof_session_opts opts = {
        .flags = PROF_SESSION_CRASH_SAFE, .store_layout = layout, .flush_interval_ms = PROF_NEVER};
    struct job job = job_start(opts, 1);
    job_record(&job, 0, 100);
    job_hang(&job, 0);
    job_kill(&job, SIGKILL);
    assert_hung(&job, 0);
}

TEST_LAYOUTS(hangs, a_frozen_job_can_be_read)
{
    struct rng rng = {layout};
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 2);
    job_record(&job, 0, 1);
    job_hang(&job, 0);
    JOB_DO(&job, ORDER_FLUSH, 0);
    JOB_DO(&job, ORDER_KEEP_FLUSHING, 0);
    job_keep_recording(&job, 1, 500);
    for (unsigned i = 0; i < 10; i++) {
        sleep_at_random(&rng, 5000);
        job_freeze(&job);
        struct ledger ledger = ledger_read(&job);
        assert_holds_flushed(&ledger, &job);
        ASSERT_EQ(ledger.part.state, PROF_PART_RUNNING);
        assert_hung(&job, 0);
        job_thaw(&job);
    }
    job_exit(&job);
}

TEST_LAYOUTS(hangs, a_job_that_flushes_all_the_time_can_be_read)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
    JOB_DO(&job, ORDER_KEEP_FLUSHING, 0);
    job_keep_recording(&job, 0, 500);
    for (unsigned i = 0; i < SCALED(100); i++) {
        uint64_t flushed[LANES] = {job.board->lanes[0].flushed};
        struct ledger ledger = ledger_read(&job);
        assert_holds(&ledger, flushed);
        ASSERT_EQ(ledger.part.state, PROF_PART_RUNNING);
        sleep_ms(1);
    }
    job_exit(&job);
}

TEST_LAYOUTS(hangs, top_follows_a_job_until_it_dies)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 2);
    job_keep_recording(&job, 0, 1000);
    struct process top =
        process_start(STRINGS(PROF_COMMAND, "top", "--interval", "20ms", job.store), NULL);
    process_await_output(top, "step");
    job_hang(&job, 1);
    process_await_output(top, "wait for halo");
    job_kill(&job, SIGKILL);
    assert_exit_status(process_wait(top), 0);

    struct outcome afterwards = RUN(PROF_COMMAND, "top", job.store);
    assert_exit_status(afterwards, 0);
    ASSERT_CONTAINS(afterwards.out, "step");
}

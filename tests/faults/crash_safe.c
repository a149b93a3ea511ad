/* In crash-safe mode, SIGKILL loses no finished event, and doubles none. */
#include "ledger.h"

#include <signal.h>

static struct job launch(uint32_t layout, uint32_t flush_interval_ms)
{
    prof_session_opts opts = {.flags = PROF_SESSION_CRASH_SAFE,
                              .store_layout = layout,
                              .flush_interval_ms = flush_interval_ms};
    return job_launch(VICTIM, opts);
}

static struct ledger kill_and_lose_nothing(struct job *job)
{
    job_kill(job, SIGKILL);
    struct ledger ledger = ledger_read(job);
    ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
    ASSERT_EQ(ledger.tally.dropped, 0);
    assert_holds_finished(&ledger, job);
    return ledger;
}

TEST_LAYOUTS(crash_safe, random_kills)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(100); i++) {
        struct job job = launch(layout, rng_one_in(&rng, 2) ? PROF_NEVER : 2);
        job.board->fresh_names = rng_one_in(&rng, 2);
        job_begin(&job, 4);
        job_record(&job, 2, 1 + rng_below(&rng, 100));
        job_record(&job, 3, 1 + rng_below(&rng, 100));
        JOB_DO(&job, ORDER_RETIRE_LANE, 3);
        if (rng_one_in(&rng, 3))
            JOB_DO(&job, ORDER_KEEP_FLUSHING, 1000);
        job_keep_recording(&job, 0, 100);
        job_keep_recording(&job, 1, 0);
        sleep_at_random(&rng, 15000);
        kill_and_lose_nothing(&job);
        job_discard(&job);
    }
}

TEST_LAYOUTS(crash_safe, kills_after_the_rings_have_wrapped)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(10); i++) {
        struct job job = launch(layout, PROF_NEVER);
        job_begin(&job, 1);
        job_keep_recording(&job, 0, 0);
        uint64_t steps = 100000 + rng_below(&rng, 100000);
        EVENTUALLY(job.board->lanes[0].finished > steps);
        kill_and_lose_nothing(&job);
        job_discard(&job);
    }
}

TEST_LAYOUTS(crash_safe, names_first_used_just_before_the_kill)
{
    struct job job = launch(layout, PROF_NEVER);
    job.board->fresh_names = true;
    job_begin(&job, 1);
    job_record(&job, 0, 100);
    JOB_DO(&job, ORDER_FLUSH, 0);
    job_record(&job, 0, 8);
    ASSERT_EQ(kill_and_lose_nothing(&job).tally.events, 108);
    assert_state(&job, PROF_PART_INTERRUPTED);
}

TEST_LAYOUTS(crash_safe, a_thread_that_recorded_in_an_earlier_session)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
    job_record(&job, 0, 100);
    JOB_DO(&job, ORDER_DESTROY, 0);

    job.board->opts.flags = PROF_SESSION_CRASH_SAFE;
    job.board->opts.flush_interval_ms = PROF_NEVER;
    remove_tree(job.store);
    job_begin(&job, 0);
    job_record(&job, 0, 50);
    job_kill(&job, SIGKILL);

    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(ledger.lanes[0].first, 100);
    ASSERT_EQ(ledger.lanes[0].count, 50);
}

TEST_LAYOUTS(crash_safe, a_restarted_session)
{
    struct job job = launch(layout, PROF_NEVER);
    job_begin(&job, 1);
    job_record(&job, 0, 100);
    JOB_DO(&job, ORDER_STOP, 0);
    JOB_DO(&job, ORDER_START, 0);
    job_record(&job, 0, 100);
    kill_and_lose_nothing(&job);
}

TEST_LAYOUTS(crash_safe, threads_that_have_exited)
{
    struct job job = launch(layout, PROF_NEVER);
    job_begin(&job, 0);
    JOB_DO(&job, ORDER_CHURN, 300);
    struct ledger ledger = kill_and_lose_nothing(&job);
    ASSERT_EQ(tally_named(&ledger.tally, "task"), 300);
    ASSERT_EQ(tally_named(&ledger.tally, "cut short"), 200);
}

TEST_LAYOUTS(crash_safe, an_orderly_end_doubles_nothing_and_leaves_no_rings)
{
    struct job job = launch(layout, 0);
    job_begin(&job, 2);
    job_record(&job, 0, 100000);
    job_record(&job, 1, 10);
    JOB_DO(&job, ORDER_DESTROY, 0);
    job_exit(&job);

    struct ledger ledger = ledger_read(&job);
    assert_holds_finished(&ledger, &job);
    ASSERT_EQ(ledger.part.state, PROF_PART_COMPLETE);
    ASSERT_EQ(count_matches(scratch_text("%s/ring-*", ledger.part.path)), 0);
}

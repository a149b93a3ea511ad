/* A killed job leaves a store that opens, says so, and holds all but the last moments. */
#include "ledger.h"

#include <errno.h>
#include <signal.h>

enum {
    KILLS_OF_EACH_KIND = 50,
    BUSY_LANES = 2,
    IDLE_LANE = 2,
    EXITED_LANE = 3,
    SHORT_INTERVAL_MS = 5,
    /* Hundreds of intervals, since a loaded machine can hold any thread up for long. */
    SURELY_OLD_MS = 1500
};

static struct job start_busy_job(uint32_t layout, struct rng *rng)
{
    prof_session_opts opts = {.store_layout = layout, .flush_interval_ms = SHORT_INTERVAL_MS};
    struct job job = job_start(opts, EXITED_LANE + 1);
    job_record(&job, IDLE_LANE, 1 + rng_below(rng, 100));
    job_record(&job, EXITED_LANE, 1 + rng_below(rng, 100));
    JOB_DO(&job, ORDER_RETIRE_LANE, EXITED_LANE);
    for (unsigned lane = 0; lane < BUSY_LANES; lane++)
        job_keep_recording(&job, lane, 100);
    return job;
}

static void kill_while_flushing(uint32_t layout, int signal, struct rng *rng)
{
    struct job job = start_busy_job(layout, rng);
    JOB_DO(&job, ORDER_KEEP_FLUSHING, rng_below(rng, 3000));
    if (rng_one_in(rng, 2))
        EVENTUALLY(job.board->lanes[IDLE_LANE].flushed > 0);
    job.board->lanes[0].pause_us = rng_one_in(rng, 2) ? 0 : 100;
    sleep_at_random(rng, 15000);
    job_kill(&job, signal);

    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
    ASSERT_EQ(ledger.part.layout, layout);
    ASSERT_EQ(ledger.tally.dropped, 0);
    assert_holds_flushed(&ledger, &job);
    job_discard(&job);
}

static void kill_without_flush_calls(uint32_t layout, int signal, struct rng *rng)
{
    struct job job = start_busy_job(layout, rng);
    sleep_at_random(rng, 15000);
    uint64_t old[LANES];
    job_progress(&job, old);
    sleep_ms(SURELY_OLD_MS);
    job_kill(&job, signal);

    struct ledger ledger = ledger_read(&job);
    assert_holds(&ledger, old);
    assert_state(&job, PROF_PART_INTERRUPTED);
}

static void kill_at_random(uint32_t layout, int signal)
{
    struct rng rng = {100 * layout + (unsigned)signal};
    for (unsigned i = 0; i < SCALED(KILLS_OF_EACH_KIND); i++)
        kill_while_flushing(layout, signal, &rng);
    kill_without_flush_calls(layout, signal, &rng);
}

TEST_LAYOUTS(kills, by_sigkill)
{
    kill_at_random(layout, SIGKILL);
}

TEST_LAYOUTS(kills, by_sigterm)
{
    kill_at_random(layout, SIGTERM);
}

TEST_LAYOUTS(kills, by_segfault)
{
    kill_at_random(layout, SIGSEGV);
}

TEST_LAYOUTS(kills, by_immediate_exit)
{
    kill_at_random(layout, 0);
}

TEST_LAYOUTS(kills, an_idle_threads_events_reach_the_disk_by_default)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 2);
    for (unsigned lane = 0; lane < 2; lane++) {
        job_record(&job, lane, 5);
        EVENTUALLY(ledger_read(&job).lanes[lane].count == 5);
    }
    assert_state(&job, PROF_PART_RUNNING);
    job_kill(&job, SIGKILL);

    struct ledger ledger = ledger_read(&job);
    assert_holds_finished(&ledger, &job);
    assert_state(&job, PROF_PART_INTERRUPTED);
    struct outcome report = RUN(PROF_COMMAND, "report", job.store);
    assert_exit_status(report, 0);
    ASSERT_CONTAINS(report.out, "step");
}

TEST_LAYOUTS(kills, a_kill_during_stop_never_leaves_a_false_complete)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(30); i++) {
        struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
        job_record(&job, 0, 5000);
        job_post(&job, ORDER_STOP, 0);
        sleep_at_random(&rng, 3000);
        job_kill(&job, SIGKILL);

        struct ledger ledger = ledger_read(&job);
        if (ledger.part.state == PROF_PART_COMPLETE)
            assert_holds_finished(&ledger, &job);
        else
            ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
        job_discard(&job);
    }
}

TEST_LAYOUTS(kills, a_kill_during_create_does_not_spoil_the_path)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(30); i++) {
        struct job killed = job_launch(VICTIM, (prof_session_opts){.store_layout = layout});
        job_post(&killed, ORDER_CREATE, 0);
        sleep_at_random(&rng, 1500);
        job_kill(&killed, SIGKILL);

        prof_reader *reader = NULL;
        int error = prof_reader_open(killed.store, NULL, &reader);
        prof_reader_close(reader);
        if (error == 0)
            ASSERT_EQ(tally_store(killed.store).states[PROF_PART_COMPLETE], 0);
        else
            cr_assert(error == -ENOENT || error == -EINVAL, "%s", prof_last_error());

        struct job next =
            job_start((prof_session_opts){.store = killed.store, .store_layout = layout}, 1);
        job_record(&next, 0, 10);
        job_exit(&next);
        struct ledger ledger = ledger_read(&next);
        assert_holds_finished(&ledger, &next);
        job_discard(&next);
        job_discard(&killed);
    }
}

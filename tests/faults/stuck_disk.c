/* A disk that does not answer holds up the recording threads, and no other consumer. */
#include "ledger.h"

/* Without a timeout, the thread waits for good once the store's queue and its ring are full. */
static void assert_callback_is_served(prof_session_opts opts)
{
    opts.timeout_ms = PROF_NEVER;
    struct job job = job_launch(VICTIM_ON_BAD_FILESYSTEM, opts);
    JOB_DO(&job, ORDER_CREATE, 0);
    JOB_DO(&job, ORDER_ADD_BUFFER, 0);
    JOB_DO(&job, ORDER_START, 0);
    JOB_DO(&job, ORDER_START_LANE, 0);
    /* Crash-safe mode writes each new name on the thread that first uses it. */
    job_record(&job, 0, 10000);
    JOB_DO(&job, ORDER_FLUSH, 0);

    job.board->filesystem.disk = DISK_HANGS;
    job_keep_recording(&job, 0, 0);
    /* Only a thread that stands still lets the callback catch up for so long. */
    uint64_t emitted;
    EVENTUALLY((emitted = job_emitted(&job), sleep_ms(300),
                job_emitted(&job) == emitted && job.board->callback_events == emitted));

    job.board->filesystem.disk = DISK_WORKS;
    EVENTUALLY(job_emitted(&job) > emitted);
    job_exit(&job);
    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(ledger.tally.dropped, 0);
    ASSERT_LE(emitted, ledger.steps);
}

TEST_LAYOUTS(stuck_disk, a_callback_gets_all_that_was_recorded)
{
    assert_callback_is_served((prof_session_opts){.store_layout = layout});
}

Test(stuck_disk, a_callback_gets_all_that_was_recorded_in_crash_safe_mode)
{
    assert_callback_is_served((prof_session_opts){.flags = PROF_SESSION_CRASH_SAFE});
}

/* fork leaves the parent unharmed and stores nothing twice; exec inherits nothing. */
#include "ledger.h"

#include <sys/wait.h>

enum {
    FORKS = 200
};

static void fork_children(struct job *job, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        int status = job_ask(job, ORDER_FORK, i % CHILD_KINDS);
        if (!WIFEXITED(status) || WEXITSTATUS(status) != VICTIM_STATUS)
            cr_assert_fail("child %u has wait status %#x: %s", i, status,
                           read_file(job->process.err_path, NULL));
    }
    uint64_t before_exit[LANES];
    job_progress(job, before_exit);
    job_exit(job);
    ASSERT_TEXT(job->board->warnings, "");

    struct ledger ledger = ledger_read(job);
    assert_holds(&ledger, before_exit);
    struct tally tally = tally_store(job->store);
    unsigned child_sessions = count / CHILD_KINDS * 2;
    ASSERT_EQ(tally.parts, 1 + child_sessions);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], tally.parts);
    ASSERT_EQ(tally.dropped, 0);
    ASSERT_EQ(tally_named(&tally, "before fork"), count);
    ASSERT_EQ(tally_named(&tally, "fork"), count);
    ASSERT_EQ(tally_named(&tally, "in the child"), child_sessions * CHILD_REGIONS);
    ASSERT_EQ(tally_named(&tally, "in no session"), 0);
}

static void fork_while_busy(prof_session_opts opts)
{
    SKIP_IF(SANITIZED, "a sanitizer's allocator can be left locked in the child of a busy process");
    struct job job = job_start(opts, 2);
    JOB_DO(&job, ORDER_KEEP_FLUSHING, 500);
    job_keep_recording(&job, 0, 100);
    job_keep_recording(&job, 1, 100);
    fork_children(&job, FORKS);
}

TEST_LAYOUTS(forks, while_recording_and_flushing)
{
    fork_while_busy((prof_session_opts){.store_layout = layout});
}

/* Here the child inherits the very memory of the parent's rings, and not a copy. */
Test(forks, in_crash_safe_mode)
{
    fork_while_busy((prof_session_opts){.flags = PROF_SESSION_CRASH_SAFE});
}

TEST_LAYOUTS(forks, with_everything_still_unflushed)
{
    struct job job =
        job_start((prof_session_opts){.store_layout = layout, .flush_interval_ms = PROF_NEVER}, 0);
    fork_children(&job, 2 * CHILD_KINDS);
}

static size_t count_descriptors(const struct job *job)
{
    return count_matches(scratch_text("/proc/%d/fd/*", job->process.pid));
}

TEST_LAYOUTS(forks, no_descriptor_survives_exec)
{
    const prof_session_opts modes[] = {
        {.store_layout = layout},
        {.store_layout = layout, .flags = PROF_SESSION_CRASH_SAFE},
        {.store_layout = layout, .flags = PROF_SESSION_SUMMARY},
        {.store_layout = layout, .disk_budget = MIB},
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        struct job job = job_launch(VICTIM, modes[i]);
        size_t hosts_own = count_descriptors(&job);
        job_begin(&job, 1);
        job_record(&job, 0, 200000);
        JOB_DO(&job, ORDER_FLUSH, 0);
        ASSERT_EQ(count_descriptors(&job), hosts_own);

        JOB_DO(&job, ORDER_EXEC, 0);
        JOB_DO(&job, ORDER_NOTHING, 0);
        ASSERT_EQ(count_descriptors(&job), hosts_own);
        job_exit(&job);
    }
}

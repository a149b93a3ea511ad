/* A store that is deleted during the run does not swallow events in silence. */
#include "ledger.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS = 100
};

static struct job start_and_flush(prof_session_opts opts)
{
    struct job job = job_start(opts, 1);
    job_record(&job, 0, STEPS);
    JOB_DO(&job, ORDER_FLUSH, 0);
    return job;
}

static void assert_warned_once(const struct job *job)
{
    const char *warning = strstr(job->board->warnings, "deleted");
    cr_assert_not_null(warning, "%s", job->board->warnings);
    cr_assert_null(strstr(warning + 1, "deleted"), "%s", job->board->warnings);
    ASSERT_CONTAINS(job->board->warnings, job->store);
}

TEST_LAYOUTS(deletion, of_the_store_gets_one_warning_and_later_events_are_counted)
{
    static const uint32_t modes[] = {0, PROF_SESSION_SUMMARY, PROF_SESSION_CRASH_SAFE};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        struct job job =
            start_and_flush((prof_session_opts){.store_layout = layout, .flags = modes[i]});
        remove_tree(job.store);
        ASSERT_EQ(job_ask(&job, ORDER_FLUSH, 0), -ENOENT);
        job_record(&job, 0, STEPS);
        ASSERT_EQ(job_ask(&job, ORDER_STOP, 0), -ENOENT);
        ASSERT_EQ(job_assert_balance(&job).dropped, STEPS);
        job_exit(&job);
        assert_warned_once(&job);
        ASSERT_EQ(path_exists(job.store), false);
    }
}

TEST_LAYOUTS(deletion, is_noticed_by_a_program_that_only_exits)
{
    struct job job = start_and_flush((prof_session_opts){.store_layout = layout});
    remove_tree(job.store);
    job_exit(&job);
    assert_warned_once(&job);
}

/* NFS renames a file that is deleted while it is open. */
TEST_LAYOUTS(deletion, of_one_file_is_noticed_also_where_that_only_renames_it)
{
    for (int renames = 0; renames <= 1; renames++) {
        struct job job = start_and_flush((prof_session_opts){.store_layout = layout});
        const char *data = only_match(scratch_text("%s/*/*/data.*", job.store));
        REQUIRE((renames ? rename(data, scratch_path("renamed")) : remove(data)) == 0);
        ASSERT_EQ(job_ask(&job, ORDER_STOP, 0), -ENOENT);
        job_exit(&job);
        assert_warned_once(&job);
    }
}

TEST_LAYOUTS(deletion, a_store_that_is_moved_goes_on)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout}, 1);
    const char *moved = scratch_path("moved.prof");
    REQUIRE(rename(job.store, moved) == 0);
    job.store = moved;
    job_record(&job, 0, STEPS);
    JOB_DO(&job, ORDER_STOP, 0);
    job_exit(&job);
    ASSERT_TEXT(job.board->warnings, "");
    ASSERT_EQ(ledger_read(&job).steps, STEPS);
}

TEST_LAYOUTS(deletion, fails_a_writer)
{
    const char *store = scratch_path("written.prof");
    prof_writer_opts opts = {.size = sizeof opts, .store = store, .store_layout = layout};
    prof_writer *writer = NULL;
    ASSERT_OK(prof_writer_open(&opts, &writer));
    remove_tree(store);
    ASSERT_FAILS(prof_writer_close(writer), -ENOENT);
    ASSERT_CONTAINS(prof_last_error(), "deleted");
}

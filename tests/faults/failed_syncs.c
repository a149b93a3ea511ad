/* A flush or stop succeeds only if its syncs have. */
#include "ledger.h"
#include "victims/traced_disk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS = 100
};

static struct job start_with_fault(uint32_t layout, const char *ending, int error)
{
    struct job job = job_launch(VICTIM_ON_TRACED_DISK, (prof_session_opts){.store_layout = layout});
    struct sync_fault fault = {.error = error};
    snprintf(fault.ending, sizeof fault.ending, "%s", ending);
    write_file(scratch_text("%s" SYNC_FAULT_ENDING, job.store), &fault, sizeof fault);
    return job;
}

static void assert_reported(uint32_t layout, const char *ending, enum order order)
{
    struct job job = start_with_fault(layout, ending, EIO);
    job_begin(&job, 1);
    job_record(&job, 0, STEPS);
    cr_assert_eq(job_ask(&job, order, 0), -EIO, "the failed sync of %s is not reported", ending);
    ASSERT_CONTAINS(job.board->error, job.store);
    ASSERT_CONTAINS(job.board->warnings, strerror(EIO));
    /* The kernel reports a lost write only once, so a later sync proves nothing. */
    remove_tree(scratch_text("%s" SYNC_FAULT_ENDING, job.store));
    ASSERT_EQ(job_ask(&job, ORDER_STOP, 0), -EIO);
    job_exit(&job);
    ASSERT_EQ(ledger_read(&job).part.state, PROF_PART_FAILED);
}

TEST_LAYOUTS(failed_syncs, of_any_file_or_directory_are_errors)
{
    const char *const endings[] = {layout == PROF_LAYOUT_LMDB ? "/data.mdb" : "/data.log",
                                   "/status", "/main", ".prof"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        assert_reported(layout, endings[i], ORDER_FLUSH);
        assert_reported(layout, endings[i], ORDER_STOP);
    }
}

TEST_LAYOUTS(failed_syncs, fail_the_writer_too)
{
    struct job job = start_with_fault(layout, "/status", ENOSPC);
    ASSERT_EQ(job_ask(&job, ORDER_WRITE, STEPS), -ENOSPC);
    job_exit(&job);
}

TEST_LAYOUTS(failed_syncs, a_filesystem_without_syncs_is_no_error)
{
    static const int errors[] = {EINVAL, ENOTSUP, ENOSYS};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        struct job job = start_with_fault(layout, "", errors[i]);
        job_begin(&job, 1);
        job_record(&job, 0, STEPS);
        JOB_DO(&job, ORDER_FLUSH, 0);
        job_exit(&job);
        ASSERT_EQ(ledger_read(&job).part.state, PROF_PART_COMPLETE);
    }
}

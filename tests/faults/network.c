/* Filesystems on which LMDB is unsafe get the log layout, and stay correct after a kill. */
#include "ledger.h"

#include <signal.h>

static struct job launch(long type, uint32_t flags)
{
    struct job job = job_launch(VICTIM_ON_BAD_FILESYSTEM, (prof_session_opts){.flags = flags});
    job.board->filesystem.type = type;
    return job;
}

/* Each returns the layout that the store got. */

static uint32_t record_and_exit(struct job *job)
{
    job_begin(job, 1);
    job_record(job, 0, 20000);
    job_exit(job);
    struct ledger ledger = ledger_read(job);
    assert_holds_finished(&ledger, job);
    ASSERT_EQ(ledger.part.state, PROF_PART_COMPLETE);
    return ledger.part.layout;
}

static uint32_t record_and_die(struct job *job)
{
    job_begin(job, 1);
    JOB_DO(job, ORDER_KEEP_FLUSHING, 0);
    job_keep_recording(job, 0, 100);
    EVENTUALLY(job->board->lanes[0].flushed > 500);
    job_kill(job, SIGKILL);
    struct ledger ledger = ledger_read(job);
    assert_holds_flushed(&ledger, job);
    ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
    return ledger.part.layout;
}

static uint32_t (*const endings[])(struct job *) = {record_and_exit, record_and_die};

Test(network, each_cluster_filesystem_is_recognised)
{
    static const struct {
        const char *name;
        long type;
    } filesystems[] = {
        {"NFS", 0x6969},      {"Lustre", 0x0BD00BD0}, {"GPFS", 0x47504653},   {"CIFS", 0xFF534D42},
        {"SMB2", 0xFE534D42}, {"Ceph", 0x00C36400},   {"BeeGFS", 0x19830326}, {"PanFS", 0xAAD7AAEA},
        {"FUSE", 0x65735546}, {"DVS", 0x3E3F},
    };
    for (size_t i = 0; i < COUNT_OF(filesystems); i++) {
        for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
            struct job job = launch(filesystems[i].type, 0);
            cr_assert_eq(endings[ending](&job), PROF_LAYOUT_LOG, "%s", filesystems[i].name);
            ASSERT_EQ(job.board->filesystem.mappings, 0);
            ASSERT_EQ(job.board->filesystem.locks, 0);
        }
    }
}

Test(network, a_local_filesystem_gets_lmdb)
{
    SKIP_IF(!PROF_HAVE_LMDB, "built without LMDB");
    const long ext4 = 0xEF53;
    struct job job = launch(ext4, 0);
    ASSERT_EQ(record_and_exit(&job), PROF_LAYOUT_LMDB);
    ASSERT_LE(1, job.board->filesystem.mappings);
}

Test(network, files_cannot_be_mapped)
{
    for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
        struct job job = launch(0, 0);
        job.board->filesystem.mapping_fails = true;
        ASSERT_EQ(endings[ending](&job), PROF_LAYOUT_LOG);
    }
}

Test(network, files_cannot_be_locked)
{
    for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
        struct job job = launch(0, 0);
        job.board->filesystem.locking_fails = true;
        endings[ending](&job);
        ASSERT_EQ(job.board->filesystem.locks, 0);
    }
}

Test(network, crash_safe_mode_warns_and_records_where_rings_cannot_be_mapped)
{
    for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
        struct job job = launch(0, PROF_SESSION_CRASH_SAFE);
        job.board->filesystem.mapping_fails = true;
        ASSERT_EQ(endings[ending](&job), PROF_LAYOUT_LOG);
        ASSERT_CONTAINS(job.board->warnings, job.store);
    }
}

TEST_LAYOUTS(network, reading_needs_neither_mappings_nor_locks)
{
    struct job job =
        job_launch(VICTIM_ON_BAD_FILESYSTEM, (prof_session_opts){.store_layout = layout});
    JOB_DO(&job, ORDER_WRITE, 100000);
    job.board->filesystem.mapping_fails = true;
    job.board->filesystem.locking_fails = true;
    ASSERT_EQ(job_ask(&job, ORDER_READ, 0), 100000);
    job_exit(&job);
}

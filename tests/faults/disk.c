/* A disk that fills, fails, hangs or refuses: a clear error, earlier data whole, loss counted. */
#include "ledger.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

enum {
    EARLY_STEPS = 1000,
    /* Several MiB in the store, and many rings full. */
    FLOOD_STEPS = 600000,
    TMPFS_KIB = 1536
};

/* With no timeout, only noticing that the store is dead can release a lossless producer. */
static struct job start_and_flush_early_steps(const char *victim, prof_session_opts opts)
{
    opts.timeout_ms = PROF_NEVER;
    struct job job = job_launch(victim, opts);
    job_begin(&job, 2);
    job_record(&job, 0, EARLY_STEPS);
    JOB_DO(&job, ORDER_FLUSH, 0);
    return job;
}

static void assert_error_names_store(struct job *job, enum order order, int error)
{
    cr_assert_eq(job_ask(job, order, FLOOD_STEPS), -error, "%d, not %d: %s", job->board->result,
                 -error, job->board->error);
    ASSERT_CONTAINS(job->board->error, job->store);
    ASSERT_CONTAINS(job->board->error, strerror(error));
}

static struct ledger flood_failing_store(struct job *job, int error)
{
    job_record(job, 0, FLOOD_STEPS);
    job_record(job, 1, EARLY_STEPS);
    assert_error_names_store(job, ORDER_FLUSH, error);
    assert_error_names_store(job, ORDER_STOP, error);
    ASSERT_CONTAINS(job->board->warnings, job->store);
    prof_stats stats = job_assert_balance(job);
    ASSERT_LE(1, stats.dropped);
    job_exit(job);

    struct ledger ledger = ledger_read(job);
    assert_holds_flushed(&ledger, job);
    ASSERT_EQ(ledger.steps, stats.delivered);
    return ledger;
}

/* The store itself tells of the failure, as long as its status can be rewritten. */
static void assert_failure_is_survived(struct job *job, int error)
{
    struct ledger ledger = flood_failing_store(job, error);
    assert_state(job, PROF_PART_FAILED);
    ASSERT_CONTAINS(ledger.part.problem, strerror(error));
    ASSERT_EQ(ledger.steps + ledger.tally.losses[PROF_LOSS_STORE], job_emitted(job));
}

/* The mount is private to this test's process and its children. */
static const char *mount_small_disk(unsigned kib)
{
    const char *disk = scratch_path("disk");
    REQUIRE(mkdir(disk, 0700) == 0);
    SKIP_IF(unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
                mount("tmpfs", disk, "tmpfs", 0, scratch_text("size=%uk", kib)) != 0,
            "not permitted to mount a tmpfs in a private namespace");
    return disk;
}

TEST_LAYOUTS(disk, really_full)
{
    const char *disk = mount_small_disk(TMPFS_KIB);
    prof_session_opts opts = {.store = scratch_text("%s/run.prof", disk), .store_layout = layout};
    struct job job = start_and_flush_early_steps(VICTIM, opts);
    assert_failure_is_survived(&job, ENOSPC);
    umount2(disk, MNT_DETACH);
}

/* A ring in a file without its blocks would kill the host with SIGBUS. Only one ring fits. */
TEST_LAYOUTS(disk, really_full_in_crash_safe_mode)
{
    const char *disk = mount_small_disk(TMPFS_KIB);
    prof_session_opts opts = {.store = scratch_text("%s/run.prof", disk),
                              .store_layout = layout,
                              .flags = PROF_SESSION_CRASH_SAFE};
    struct job job = start_and_flush_early_steps(VICTIM, opts);
    job_record(&job, 1, FLOOD_STEPS);
    job_record(&job, 0, FLOOD_STEPS);
    assert_error_names_store(&job, ORDER_STOP, ENOSPC);
    job_assert_balance(&job);
    job_exit(&job);
    ASSERT_LE(EARLY_STEPS, ledger_read(&job).lanes[0].count);
    umount2(disk, MNT_DETACH);
}

TEST_LAYOUTS(disk, full)
{
    struct job job = start_and_flush_early_steps(VICTIM_ON_BAD_FILESYSTEM,
                                                 (prof_session_opts){.store_layout = layout});
    job.board->filesystem.disk = DISK_FULL;
    assert_failure_is_survived(&job, ENOSPC);
}

TEST_LAYOUTS(disk, full_from_the_start)
{
    struct job job =
        job_launch(VICTIM_ON_BAD_FILESYSTEM, (prof_session_opts){.store_layout = layout});
    job.board->filesystem.disk = DISK_FULL;
    assert_error_names_store(&job, ORDER_CREATE, ENOSPC);
    job_exit(&job);
}

TEST_LAYOUTS(disk, every_write_fails)
{
    struct job job = start_and_flush_early_steps(VICTIM_ON_BAD_FILESYSTEM,
                                                 (prof_session_opts){.store_layout = layout});
    job.board->filesystem.disk = DISK_BROKEN;
    cr_assert_neq(flood_failing_store(&job, EIO).part.state, PROF_PART_COMPLETE);
}

static struct job flood_hanging_disk(uint32_t layout)
{
    struct job job = job_launch(VICTIM_ON_BAD_FILESYSTEM,
                                (prof_session_opts){.store_layout = layout, .timeout_ms = 300});
    job_begin(&job, 1);
    job_record(&job, 0, EARLY_STEPS);
    EVENTUALLY(job_ask(&job, ORDER_FLUSH, 0) == 0);
    job.board->filesystem.disk = DISK_HANGS;
    job_record(&job, 0, 3 * FLOOD_STEPS);
    ASSERT_EQ(job_ask(&job, ORDER_FLUSH, 0), -ETIMEDOUT);
    ASSERT_CONTAINS(job.board->error, job.store);
    return job;
}

TEST_LAYOUTS(disk, hangs_for_ever)
{
    struct job job = flood_hanging_disk(layout);
    job_exit(&job);
    struct ledger ledger = ledger_read(&job);
    assert_holds_flushed(&ledger, &job);
    ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
}

TEST_LAYOUTS(disk, hangs_and_recovers)
{
    struct job job = flood_hanging_disk(layout);
    job.board->filesystem.disk = DISK_WORKS;
    EVENTUALLY(job_ask(&job, ORDER_FLUSH, 0) == 0);
    job_record(&job, 0, EARLY_STEPS);
    EVENTUALLY(job_ask(&job, ORDER_STOP, 0) == 0);
    prof_stats stats = job_assert_balance(&job);
    job_exit(&job);

    struct ledger ledger = ledger_read(&job);
    ASSERT_LE(1, stats.dropped);
    ASSERT_EQ(ledger.steps, stats.delivered);
    ASSERT_EQ(ledger.tally.losses[PROF_LOSS_STALLED], stats.dropped);
    ASSERT_EQ(ledger.lanes[0].end, job_emitted(&job));
}

TEST_LAYOUTS(disk, file_size_limit)
{
    struct job job =
        start_and_flush_early_steps(VICTIM, (prof_session_opts){.store_layout = layout});
    job_limit(&job, RLIMIT_FSIZE, 512 * KIB);
    assert_failure_is_survived(&job, EFBIG);
}

/* These write on the host's threads, where SIGXFSZ is fatal. */
TEST_LAYOUTS(disk, file_size_limit_in_create_and_the_writer)
{
    struct job job = job_launch(VICTIM, (prof_session_opts){.store_layout = layout});
    job_limit(&job, RLIMIT_FSIZE, 0);
    assert_error_names_store(&job, ORDER_CREATE, EFBIG);
    job_limit(&job, RLIMIT_FSIZE, 512 * KIB);
    assert_error_names_store(&job, ORDER_WRITE, EFBIG);
    job_exit(&job);
    assert_state(&job, PROF_PART_FAILED);
}

TEST_LAYOUTS(disk, file_size_limit_below_a_crash_safe_ring)
{
    struct job job = job_launch(
        VICTIM, (prof_session_opts){.store_layout = layout, .flags = PROF_SESSION_CRASH_SAFE});
    job.board->fresh_names = true;
    job_limit(&job, RLIMIT_FSIZE, 256 * KIB);
    job_begin(&job, 1);
    job_record(&job, 0, 100000);
    assert_error_names_store(&job, ORDER_STOP, EFBIG);
    job_assert_balance(&job);
    job_exit(&job);
}

static void assert_path_is_refused(const char *store, int error)
{
    struct job job = job_launch(VICTIM, (prof_session_opts){.store = store});
    SKIP_IF(job_ask(&job, ORDER_DROP_PRIVILEGES, 0) != 0, "root cannot become another user here");
    assert_error_names_store(&job, ORDER_CREATE, error);
    ASSERT_CONTAINS(job.board->warnings, store);
    assert_error_names_store(&job, ORDER_WRITE, error);
    JOB_DO(&job, ORDER_START_LANE, 0);
    job_record(&job, 0, 100000);
    /* LeakSanitizer cannot inspect a process that has changed its user. */
    job_kill(&job, 0);
}

Test(disk, unwritable_path)
{
    const char *directory = scratch_path("read-only");
    REQUIRE(chmod(scratch_dir(), 0755) == 0 && mkdir(directory, 0555) == 0);
    assert_path_is_refused(directory, EACCES);
    assert_path_is_refused(scratch_text("%s/run.prof", directory), EACCES);
}

Test(disk, a_file_in_the_way_is_left_alone)
{
    const char *file = scratch_path("results");
    write_file(file, "precious", strlen("precious"));
    REQUIRE(chmod(scratch_dir(), 0755) == 0);
    assert_path_is_refused(file, ENOTDIR);
    assert_path_is_refused(scratch_text("%s/run.prof", file), ENOTDIR);
    ASSERT_TEXT(RUN("cat", file).out, "precious");
}

TEST_LAYOUTS(disk, the_store_is_deleted_while_in_use)
{
    struct job job = start_and_flush_early_steps(
        VICTIM, (prof_session_opts){.store_layout = layout, .disk_budget = MIB});
    remove_tree(job.store);
    job_record(&job, 0, FLOOD_STEPS);
    assert_error_names_store(&job, ORDER_STOP, ENOENT);
    job_assert_balance(&job);
    job_exit(&job);
}

/* Out of memory: each call works or says why not, and every event is delivered or counted. */
#include "ledger.h"

#include <errno.h>

enum {
    STEPS = 40
};

static bool succeeds(struct job *job, enum order order)
{
    int result = job_ask(job, order, STEPS);
    if (result < 0 && ((result != -ENOMEM && result != -EAGAIN) || !job->board->error[0]))
        cr_assert_fail("order %d gave %d (failing allocation %d): %s", order, result,
                       (int)job->board->allocations.first_failure, job->board->error);
    return result >= 0;
}

static struct job launch_with_lanes(const char *victim, prof_session_opts opts)
{
    opts.timeout_ms = PROF_NEVER;
    opts.flush_interval_ms = PROF_NEVER;
    struct job job = job_launch(victim, opts);
    JOB_DO(&job, ORDER_START_LANE, 0);
    JOB_DO(&job, ORDER_START_LANE, 1);
    return job;
}

static void record_and_exit(struct job *job, uint64_t steps)
{
    job_record(job, 0, steps);
    succeeds(job, ORDER_FLUSH);
    job_record(job, 1, steps);
    JOB_DO(job, ORDER_RETIRE_LANE, 1);
    bool stopped = succeeds(job, ORDER_STOP);
    prof_stats stats = job_assert_balance(job);
    succeeds(job, ORDER_DESTROY);
    job_exit(job);

    struct ledger ledger = ledger_read(job);
    if (!(job->board->opts.flags & PROF_SESSION_SUMMARY) && !job->board->opts.disk_budget)
        cr_assert_eq(ledger.tally.events, stats.delivered,
                     "%ju stored, %ju delivered (failing allocation %d)",
                     (uintmax_t)ledger.tally.events, (uintmax_t)stats.delivered,
                     (int)job->board->allocations.first_failure);
    if (stopped)
        cr_assert_eq(ledger.tally.dropped, stats.dropped,
                     "%ju losses stored, of %ju (failing allocation %d)",
                     (uintmax_t)ledger.tally.dropped, (uintmax_t)stats.dropped,
                     (int)job->board->allocations.first_failure);
}

static bool begins(struct job *job, bool with_buffer)
{
    return succeeds(job, ORDER_CREATE) && (!with_buffer || succeeds(job, ORDER_ADD_BUFFER)) &&
           succeeds(job, ORDER_START);
}

static void exit_without_session(struct job *job)
{
    job_record(job, 0, STEPS);
    job_exit(job);
}

static void use_session(struct job *job)
{
    job->board->fresh_names = true;
    if (begins(job, false))
        record_and_exit(job, STEPS);
    else
        exit_without_session(job);
}

static void use_buffer(struct job *job)
{
    if (!begins(job, true)) {
        exit_without_session(job);
        return;
    }
    record_and_exit(job, STEPS);
    prof_stats stats = job->board->buffer_stats;
    ASSERT_EQ(stats.delivered, job->board->callback_events);
    ASSERT_EQ(stats.delivered + stats.dropped, job_emitted(job));
}

static void use_writer_and_reader(struct job *job)
{
    if (succeeds(job, ORDER_WRITE) && succeeds(job, ORDER_READ))
        cr_assert_eq(job->board->result, STEPS, "%d events read (failing allocation %d)",
                     job->board->result, (int)job->board->allocations.first_failure);
    job_exit(job);
}

/* Returns whether the job got as far as the allocation that was to fail. */
static bool run_with_failures(prof_session_opts opts, void (*use)(struct job *), uint64_t first,
                              uint64_t last)
{
    struct job job = launch_with_lanes(VICTIM_WITH_BAD_ALLOCATOR, opts);
    job.board->allocations.last_failure = last;
    job.board->allocations.first_failure = first;
    use(&job);
    bool reached = job.board->allocations.count >= first;
    job_discard(&job);
    return reached;
}

static void fail_each_allocation(prof_session_opts opts, void (*use)(struct job *))
{
    uint64_t number = 1;
    while (run_with_failures(opts, use, number, number) &&
           run_with_failures(opts, use, number, FOR_EVER))
        number++;
    cr_assert_gt(number, 5, "the allocations do not pass through the wrappers");
}

TEST_LAYOUTS(memory, each_allocation_of_a_session)
{
    fail_each_allocation((prof_session_opts){.store_layout = layout}, use_session);
}

Test(memory, each_allocation_with_a_buffer)
{
    fail_each_allocation((prof_session_opts){0}, use_buffer);
}

Test(memory, each_allocation_in_crash_safe_mode)
{
    fail_each_allocation((prof_session_opts){.flags = PROF_SESSION_CRASH_SAFE}, use_session);
}

Test(memory, each_allocation_in_summary_mode)
{
    fail_each_allocation((prof_session_opts){.flags = PROF_SESSION_SUMMARY}, use_buffer);
}

Test(memory, each_allocation_under_a_disk_budget)
{
    fail_each_allocation((prof_session_opts){.disk_budget = MIB}, use_buffer);
}

TEST_LAYOUTS(memory, each_allocation_of_the_writer_and_reader)
{
    fail_each_allocation((prof_session_opts){.store_layout = layout}, use_writer_and_reader);
}

#define NO_ADDRESS_LIMIT_HERE "a sanitizer needs terabytes of address space"

static void leave_address_space(struct job *job, uint64_t bytes)
{
    job_limit(job, RLIMIT_AS, job_memory(job, "VmSize") + bytes);
}

Test(memory, address_space_limit_from_the_start)
{
    SKIP_IF(SANITIZED, NO_ADDRESS_LIMIT_HERE);
    for (uint64_t room = 64 * KIB; room <= 256 * MIB; room *= 2) {
        struct job job = launch_with_lanes(VICTIM, (prof_session_opts){0});
        leave_address_space(&job, room);
        if (begins(&job, false))
            record_and_exit(&job, 50000);
        else
            exit_without_session(&job);
        if (room == 256 * MIB)
            ASSERT_EQ(job.board->store_stats.delivered, job_emitted(&job));
        job_discard(&job);
    }
}

TEST_LAYOUTS(memory, address_space_runs_out_while_recording)
{
    SKIP_IF(SANITIZED, NO_ADDRESS_LIMIT_HERE);
    struct job job = launch_with_lanes(VICTIM, (prof_session_opts){.store_layout = layout});
    job.board->fresh_names = true;
    job_begin(&job, 0);
    job_record(&job, 0, STEPS);
    JOB_DO(&job, ORDER_FLUSH, 0);
    leave_address_space(&job, 0);
    record_and_exit(&job, 100000);
    ASSERT_LE(1, job.board->store_stats.dropped);
    ASSERT_LE(STEPS, ledger_read(&job).lanes[0].count);
}

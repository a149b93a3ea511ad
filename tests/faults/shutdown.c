/* However awkwardly a session or the process ends, nothing crashes and nothing waits for ever. */
#include "ledger.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SHORT_TIMEOUT_MS = 200
};

static struct job start_with_buffer(prof_session_opts opts, unsigned lanes)
{
    struct job job = job_launch(VICTIM, opts);
    JOB_DO(&job, ORDER_CREATE, 0);
    JOB_DO(&job, ORDER_ADD_BUFFER, 0);
    JOB_DO(&job, ORDER_START, 0);
    for (unsigned lane = 0; lane < lanes; lane++)
        JOB_DO(&job, ORDER_START_LANE, lane);
    return job;
}

static void keep_all_recording(struct job *job, struct rng *rng)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        job_keep_recording(job, lane, 1000);
    for (unsigned lane = 0; lane < LANES; lane++)
        job->board->lanes[lane].pause_us = 0;
    sleep_at_random(rng, 3000);
}

TEST_LAYOUTS(shutdown, exit_while_eight_threads_record)
{
    struct rng rng = {layout};
    /* Six rounds have each combination. */
    for (unsigned i = 0; i < (SANITIZED ? 6 : 12); i++) {
        bool has_buffer = i % 2;
        prof_session_opts opts = {.store_layout = layout,
                                  .flags = i % 3 == 0 ? PROF_SESSION_CRASH_SAFE : 0};
        struct job job = has_buffer ? start_with_buffer(opts, LANES) : job_start(opts, LANES);
        keep_all_recording(&job, &rng);
        uint64_t before_exit[LANES];
        job_progress(&job, before_exit);
        job_exit(&job);

        struct ledger ledger = ledger_read(&job);
        ASSERT_EQ(ledger.part.state, PROF_PART_COMPLETE);
        ASSERT_EQ(ledger.tally.dropped, 0);
        assert_holds(&ledger, before_exit);
        if (has_buffer)
            ASSERT_EQ(job.board->callback_events, ledger.tally.events);
        job_discard(&job);
    }
}

/* The signal finds a thread anywhere inside prof: the main thread flushes, or a lane records. */
Test(shutdown, exit_from_a_signal_handler)
{
    SKIP_IF(SANITIZED, "a sanitizer's own locks may be held when the signal comes");
    struct rng rng = {1};
    for (unsigned i = 0; i < 40; i++) {
        prof_session_opts opts = {.timeout_ms = SHORT_TIMEOUT_MS};
        struct job job = i % 2 ? start_with_buffer(opts, 2) : job_start(opts, 2);
        job.board->fresh_names = i % 3 == 0;
        job_record(&job, 0, 100);
        job_ask(&job, ORDER_FLUSH, 0);
        job_keep_recording(&job, 0, 0);
        job_keep_recording(&job, 1, 100);
        job_post(&job, ORDER_FLUSH, 0);
        sleep_at_random(&rng, 3000);
        int thread = rng_one_in(&rng, 3) ? job.process.pid : job.board->lanes[0].tid;
        REQUIRE(syscall(SYS_tgkill, job.process.pid, thread, SIGUSR1) == 0);
        job_await_exit(&job);

        struct ledger ledger = ledger_read(&job);
        ASSERT_LE(job.board->lanes[0].flushed, ledger.lanes[0].count);
        job_discard(&job);
    }
}

Test(shutdown, exit_from_a_callback)
{
    struct job job = start_with_buffer((prof_session_opts){.timeout_ms = PROF_NEVER}, 2);
    job_keep_recording(&job, 0, 100);
    job_keep_recording(&job, 1, 0);
    uint64_t before_exit[LANES];
    job_progress(&job, before_exit);
    job.board->callback_action = CALLBACK_EXITS;
    job_await_exit(&job);

    struct ledger ledger = ledger_read(&job);
    assert_holds(&ledger, before_exit);
}

Test(shutdown, the_process_ends_after_main_calls_pthread_exit)
{
    SKIP_IF(THREAD_SANITIZED, "ThreadSanitizer's own thread keeps such a process alive");
    for (unsigned has_buffer = 0; has_buffer <= 1; has_buffer++) {
        prof_session_opts opts = {.flush_interval_ms = has_buffer ? 0 : PROF_NEVER};
        struct job job = has_buffer ? start_with_buffer(opts, 1) : job_start(opts, 1);
        job_record(&job, 0, 100);
        JOB_DO(&job, ORDER_END_MAIN_THREAD, 0);
        sleep_ms(300);
        job_record(&job, 0, 100000);
        job.board->lanes[0].retires = true;
        assert_exit_status(process_wait(job.process), 0);

        struct ledger ledger = ledger_read(&job);
        ASSERT_EQ(ledger.part.state, PROF_PART_COMPLETE);
        assert_holds_finished(&ledger, &job);
    }
}

/* Records far more than the buffer and the ring hold, which ends only if prof stops waiting. */
static struct job start_with_blocked_callback(void)
{
    struct job job = start_with_buffer((prof_session_opts){.timeout_ms = SHORT_TIMEOUT_MS}, 1);
    job.board->callback_action = CALLBACK_BLOCKS;
    job_record(&job, 0, 100000);
    EVENTUALLY(job.board->callback_is_blocked);
    return job;
}

Test(shutdown, stop_during_a_blocked_callback)
{
    struct job job = start_with_blocked_callback();
    ASSERT_EQ(job_ask(&job, ORDER_FLUSH, 0), -ETIMEDOUT);
    ASSERT_EQ(job_ask(&job, ORDER_STOP, 0), -ETIMEDOUT);
    ASSERT_CONTAINS(job.board->error, "callback");

    job.board->callback_action = CALLBACK_COUNTS;
    EVENTUALLY(job_ask(&job, ORDER_FLUSH, 0) == 0);
    prof_stats store = job_assert_balance(&job);
    prof_stats buffer = job.board->buffer_stats;
    ASSERT_LE(1, buffer.dropped);
    ASSERT_EQ(buffer.delivered, job.board->callback_events);
    ASSERT_EQ(buffer.delivered + buffer.dropped, job_emitted(&job));
    job_exit(&job);
    ASSERT_EQ(ledger_read(&job).steps, store.delivered);
}

Test(shutdown, destroy_during_a_blocked_callback)
{
    struct job job = start_with_blocked_callback();
    ASSERT_EQ(job_ask(&job, ORDER_DESTROY, 0), -ETIMEDOUT);
    uint64_t events = job.board->callback_events;
    job.board->callback_action = CALLBACK_COUNTS;
    EVENTUALLY(!job.board->callback_is_blocked);
    sleep_ms(100);
    job_exit(&job);
    ASSERT_EQ(job.board->callback_events, events);
}

Test(shutdown, exit_during_a_blocked_callback)
{
    struct job job = start_with_blocked_callback();
    job_exit(&job);
    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(ledger.steps + ledger.tally.dropped, job_emitted(&job));
}

Test(shutdown, calls_during_and_after_destroy)
{
    static const enum order calls[] = {ORDER_START, ORDER_FLUSH,      ORDER_STOP,   ORDER_STATS,
                                       ORDER_PIN,   ORDER_ADD_BUFFER, ORDER_DESTROY};
    struct rng rng = {1};
    for (unsigned i = 0; i < 6; i++) {
        prof_session_opts opts = {.flags = i % 2 ? PROF_SESSION_CRASH_SAFE : 0};
        struct job job = start_with_buffer(opts, LANES);
        job.board->pin_to_ns = 1;
        JOB_DO(&job, ORDER_KEEP_FLUSHING, 0);
        keep_all_recording(&job, &rng);
        uint64_t before_destroy[LANES];
        job_progress(&job, before_destroy);
        JOB_DO(&job, ORDER_DESTROY, 0);
        uint64_t events = job.board->callback_events;
        for (size_t call = 0; call < COUNT_OF(calls); call++)
            ASSERT_EQ(job_ask(&job, calls[call], 0), -EBADF);
        uint64_t emitted = job_emitted(&job);
        EVENTUALLY(job_emitted(&job) > emitted + 100000);
        job_exit(&job);

        struct ledger ledger = ledger_read(&job);
        assert_holds(&ledger, before_destroy);
        ASSERT_EQ(ledger.tally.events, events);
        ASSERT_EQ(job.board->callback_events, events);
        job_discard(&job);
    }
}

static struct ledger exit_with_late_calls(struct job *job)
{
    job->board->late_calls = true;
    job_exit(job);
    struct ledger ledger = ledger_read(job);
    ASSERT_EQ(ledger.part.state, PROF_PART_COMPLETE);
    assert_holds_finished(&ledger, job);
    return ledger;
}

Test(shutdown, a_store_receives_the_events_of_static_destructors)
{
    struct job job = job_start((prof_session_opts){0}, 1);
    job_record(&job, 0, 100);
    struct ledger ledger = exit_with_late_calls(&job);
    ASSERT_EQ(tally_named(&ledger.tally, "exit handler"), 1);
    ASSERT_EQ(tally_named(&ledger.tally, "static destructor"), 1);
}

Test(shutdown, no_callback_runs_after_static_destructors)
{
    struct job job = start_with_buffer((prof_session_opts){0}, 1);
    job_record(&job, 0, 100);
    exit_with_late_calls(&job);
    ASSERT_EQ(job.board->callback_events, 100);
}

Test(shutdown, static_destructors_may_use_a_destroyed_session)
{
    struct job job = job_start((prof_session_opts){0}, 1);
    job_record(&job, 0, 100);
    JOB_DO(&job, ORDER_DESTROY, 0);
    ASSERT_EQ(exit_with_late_calls(&job).tally.events, 100);
}

Test(shutdown, a_threads_destructors_may_record)
{
    struct job job = job_start((prof_session_opts){0}, 1);
    job_record(&job, 0, 100);
    job.board->late_calls = true;
    JOB_DO(&job, ORDER_RETIRE_LANE, 0);
    struct ledger ledger = exit_with_late_calls(&job);
    ASSERT_EQ(tally_named(&ledger.tally, "thread destructor"), 1);
}

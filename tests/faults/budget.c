/* The flight recorder: within its disk budget, it keeps the newest events and the pinned ones. */
#include "ledger.h"
#include "stacks.h"

#include <errno.h>
#include <signal.h>

#define BUDGET (2 * MIB)

enum {
    /* Several budgets' worth. */
    FLOOD_STEPS = 1000000,
    PINNED_STEPS = 2000,
    MOST_PINS = 1024
};

static struct job start(uint32_t layout, unsigned lanes)
{
    return job_start((prof_session_opts){.store_layout = layout, .disk_budget = BUDGET}, lanes);
}

/* The job is frozen for each look, so that the sizes are of one moment. */
static void flood_within_budget(struct job *job, unsigned lane, uint64_t steps)
{
    struct lane *state = &job->board->lanes[lane];
    state->target += steps;
    struct patience patience = patience_begin();
    while (state->finished < state->target) {
        job_freeze(job);
        ASSERT_LE(store_bytes(job->store), job->board->opts.disk_budget);
        job_thaw(job);
        cr_assert(patience_pause(&patience), "the lane is stuck");
    }
    JOB_DO(job, ORDER_FLUSH, 0);
    ASSERT_LE(store_bytes(job->store), job->board->opts.disk_budget);
}

static void assert_newest_are_kept(const struct job *job)
{
    struct ledger ledger = ledger_read(job);
    const struct stored_lane *lane = &ledger.lanes[0];
    ASSERT_LE(1, lane->first);
    ASSERT_EQ(lane->end, job_emitted(job));
    ASSERT_EQ(lane->count, lane->end - lane->first);
    ASSERT_EQ(ledger.tally.losses[PROF_LOSS_EVICTED], lane->first);
    ASSERT_EQ(ledger.tally.dropped, 0);
    ASSERT_LE(job->board->opts.disk_budget / 4, store_bytes(job->store));
    ASSERT_LE(store_bytes(job->store), job->board->opts.disk_budget);
}

TEST_LAYOUTS(budget, keeps_the_newest)
{
    struct job job = start(layout, 1);
    flood_within_budget(&job, 0, FLOOD_STEPS);
    job_exit(&job);
    assert_newest_are_kept(&job);
    assert_state(&job, PROF_PART_COMPLETE);
}

TEST_LAYOUTS(budget, the_smallest_holds_with_ever_new_names)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout, .disk_budget = MIB}, 1);
    job.board->fresh_names = true;
    flood_within_budget(&job, 0, FLOOD_STEPS / 4);
    job_exit(&job);
    assert_newest_are_kept(&job);
}

TEST_LAYOUTS(budget, holds_with_many_small_flushes)
{
    struct job job = job_start((prof_session_opts){.store_layout = layout, .disk_budget = MIB}, 1);
    for (unsigned i = 0; i < 400; i++) {
        job_record(&job, 0, 500);
        JOB_DO(&job, ORDER_FLUSH, 0);
        ASSERT_LE(store_bytes(job.store), MIB);
    }
    job_exit(&job);
    assert_newest_are_kept(&job);
}

Test(budget, holds_under_thread_churn)
{
    struct job job = job_start((prof_session_opts){.disk_budget = MIB}, 0);
    JOB_DO(&job, ORDER_CHURN, SCALED(30000));
    job_exit(&job);
    ASSERT_LE(store_bytes(job.store), MIB);
    struct tally tally = tally_store(job.store);
    ASSERT_EQ(tally.events + tally.losses[PROF_LOSS_EVICTED], SCALED(30000) * 5 / 3);
}

TEST_LAYOUTS(budget, random_kills_during_eviction)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(10); i++) {
        struct job job =
            job_start((prof_session_opts){.store_layout = layout, .disk_budget = MIB}, 1);
        JOB_DO(&job, ORDER_KEEP_FLUSHING, 5000);
        job_keep_recording(&job, 0, 0);
        EVENTUALLY(job.board->lanes[0].flushed > 200000);
        sleep_at_random(&rng, 10000);
        job_kill(&job, SIGKILL);

        struct ledger ledger = ledger_read(&job);
        const struct stored_lane *lane = &ledger.lanes[0];
        ASSERT_EQ(ledger.part.state, PROF_PART_INTERRUPTED);
        ASSERT_LE(job.board->lanes[0].flushed, lane->end);
        ASSERT_EQ(lane->count, lane->end - lane->first);
        ASSERT_LE(store_bytes(job.store), MIB);
        job_discard(&job);
    }
}

static int pin(struct job *job, uint64_t from_ns, uint64_t to_ns)
{
    job->board->pin_from_ns = from_ns;
    job->board->pin_to_ns = to_ns;
    return job_ask(job, ORDER_PIN, 0);
}

static void flood_and_find_pinned_lane(struct job *job)
{
    flood_within_budget(job, 0, FLOOD_STEPS);
    job_exit(job);
    struct ledger ledger = ledger_read(job);
    ASSERT_EQ(ledger.lanes[1].count, PINNED_STEPS);
    ASSERT_EQ(ledger.lanes[0].end, job->board->lanes[0].finished);
    ASSERT_LE(1, ledger.tally.losses[PROF_LOSS_EVICTED]);
    ASSERT_EQ(ledger.steps + ledger.tally.losses[PROF_LOSS_EVICTED], job_emitted(job));
}

TEST_LAYOUTS(budget, keeps_a_pinned_window_of_the_past)
{
    struct job job = start(layout, 2);
    flood_within_budget(&job, 0, FLOOD_STEPS / 2);
    uint64_t from_ns = monotonic_ns();
    job_record(&job, 1, PINNED_STEPS);
    uint64_t to_ns = monotonic_ns();
    JOB_DO(&job, ORDER_FLUSH, 0);
    ASSERT_EQ(pin(&job, from_ns, to_ns), 0);
    flood_and_find_pinned_lane(&job);
}

TEST_LAYOUTS(budget, keeps_a_pinned_window_of_the_future)
{
    /* A busy machine may not record within the window, and then gets a longer one. */
    struct job job;
    uint64_t to_ns;
    for (uint64_t window_ns = 500 * MILLISECOND;; window_ns *= 2) {
        ASSERT_LE(window_ns, 32000 * MILLISECOND);
        job = start(layout, 2);
        uint64_t from_ns = monotonic_ns();
        to_ns = from_ns + window_ns;
        ASSERT_EQ(pin(&job, from_ns, to_ns), 0);
        job_record(&job, 1, PINNED_STEPS);
        if (monotonic_ns() <= to_ns)
            break;
        job_exit(&job);
        job_discard(&job);
    }
    EVENTUALLY(monotonic_ns() > to_ns);
    flood_and_find_pinned_lane(&job);
}

TEST_LAYOUTS(budget, holds_when_everything_is_pinned)
{
    struct job job = start(layout, 1);
    ASSERT_EQ(pin(&job, 1, UINT64_MAX), 0);
    flood_within_budget(&job, 0, FLOOD_STEPS);
    ASSERT_EQ(pin(&job, monotonic_ns() - 1000 * MILLISECOND, monotonic_ns()), -ENOSPC);
    job_exit(&job);

    struct ledger ledger = ledger_read(&job);
    ASSERT_EQ(ledger.lanes[0].first, 0);
    ASSERT_EQ(ledger.lanes[0].end, FLOOD_STEPS);
    ASSERT_EQ(ledger.steps + ledger.tally.losses[PROF_LOSS_EVICTED], FLOOD_STEPS);
}

Test(budget, refuses_too_many_pins)
{
    struct job job = start(PROF_LAYOUT_AUTO, 0);
    for (uint64_t i = 1; i <= MOST_PINS; i++)
        ASSERT_EQ(pin(&job, 10 * i, 10 * i + 1), 0);
    ASSERT_EQ(pin(&job, 1, 2), -ENOSPC);
    job_exit(&job);
}

TEST_LAYOUTS(budget, a_hung_threads_stack_outlives_its_events)
{
    struct job job = start(layout, 2);
    job_record(&job, 1, 10);
    job_hang(&job, 1);
    JOB_DO(&job, ORDER_FLUSH, 0);
    flood_within_budget(&job, 0, FLOOD_STEPS);
    ASSERT_EQ(ledger_read(&job).lanes[1].count, 0);
    assert_hung(&job, 1);
    job_kill(&job, SIGKILL);
    assert_hung(&job, 1);
}

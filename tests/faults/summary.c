/* Summary mode: the totals of a full store, in constant space. */
#include "ledger.h"
#include "stacks.h"

#include <signal.h>
#include <string.h>

struct totals {
    const char *name; /**< NULL for all */
    uint64_t count;
    uint64_t total_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    double value_sum;
};

static void add(struct totals *totals, const prof_summary *summary)
{
    if (totals->count == 0 || summary->min_ns < totals->min_ns)
        totals->min_ns = summary->min_ns;
    if (summary->max_ns > totals->max_ns)
        totals->max_ns = summary->max_ns;
    totals->count += summary->count;
    totals->total_ns += summary->total_ns;
    totals->value_sum += summary->value_sum;
}

static prof_summary summarise(const prof_record *event)
{
    prof_summary summary = {.count = 1};
    if (event->kind == PROF_KIND_REGION) {
        const prof_region *region = (const prof_region *)event;
        summary.total_ns = summary.min_ns = summary.max_ns = region->end_ns - region->start_ns;
    } else if (event->kind == PROF_KIND_COUNTER_VALUE) {
        summary.value_sum = ((const prof_counter_value *)event)->value;
    }
    return summary;
}

static void add_batch(const prof_batch *batch, void *user)
{
    struct totals *totals = user;
    PROF_BATCH_FOREACH (record, batch) {
        bool is_summary = record->kind == PROF_KIND_SUMMARY;
        if (!is_summary && (!record_is_event(record) || record->flags & PROF_RECORD_OPEN))
            continue;
        prof_summary summary = is_summary ? *(const prof_summary *)record : summarise(record);
        if (!totals->name || strcmp(record_name(record), totals->name) == 0)
            add(totals, &summary);
    }
}

static struct totals totals_of(const char *store, const char *name)
{
    struct totals totals = {.name = name};
    read_store(store, NULL, NULL, add_batch, &totals);
    return totals;
}

static struct job start(uint32_t layout, unsigned lanes)
{
    prof_session_opts opts = {.flags = PROF_SESSION_SUMMARY, .store_layout = layout};
    return job_start(opts, lanes);
}

/* Room for a few copies of the totals, and far less than any of these runs fills with events. */
#define SMALL (512 * KIB)

TEST_LAYOUTS(summary, space_is_constant_over_events_and_flushes)
{
    struct job job = start(layout, 1);
    for (unsigned i = 0; i < SCALED(400); i++) {
        job_record(&job, 0, 5000);
        JOB_DO(&job, ORDER_FLUSH, 0);
        ASSERT_LE(store_bytes(job.store), SMALL);
    }
    JOB_DO(&job, ORDER_STOP, 0);
    ASSERT_EQ(job_assert_balance(&job).dropped, 0);
    job_exit(&job);
    ASSERT_EQ(tally_store(job.store).events, 0);
    ASSERT_EQ(totals_of(job.store, NULL).count, job_emitted(&job));
}

Test(summary, space_is_constant_under_thread_churn)
{
    /* More than a summary describes one by one. */
    const unsigned threads = 5000;
    struct job job = start(PROF_LAYOUT_AUTO, 0);
    JOB_DO(&job, ORDER_CHURN, threads);
    JOB_DO(&job, ORDER_FLUSH, 0);
    uint64_t bytes = store_bytes(job.store);
    JOB_DO(&job, ORDER_CHURN, 2 * threads);
    job_exit(&job);
    ASSERT_LE(store_bytes(job.store), bytes + SMALL / 2);
    ASSERT_EQ(totals_of(job.store, "task").count, 3 * threads);
}

TEST_LAYOUTS(summary, random_kills_keep_the_flushed_totals)
{
    struct rng rng = {layout};
    for (unsigned i = 0; i < SCALED(30); i++) {
        struct job job = start(layout, 1);
        JOB_DO(&job, ORDER_KEEP_FLUSHING, 0);
        job_keep_recording(&job, 0, 100);
        EVENTUALLY(job.board->lanes[0].flushed > 0);
        sleep_at_random(&rng, 20000);
        job_kill(&job, SIGKILL);

        uint64_t count = totals_of(job.store, NULL).count;
        ASSERT_LE(job.board->lanes[0].flushed, count);
        ASSERT_LE(count, job_emitted(&job) + 1);
        ASSERT_EQ(ledger_read(&job).part.state, PROF_PART_INTERRUPTED);
        job_discard(&job);
    }
}

Test(summary, a_hung_threads_stack_is_kept)
{
    struct job job = start(PROF_LAYOUT_AUTO, 2);
    job_hang(&job, 1);
    for (unsigned i = 0; i < 10; i++) {
        job_record(&job, 0, 1000);
        JOB_DO(&job, ORDER_FLUSH, 0);
    }
    job_kill(&job, SIGKILL);
    assert_hung(&job, 1);
}

static void *solve(void *unused)
{
    for (unsigned i = 0; i < 20000; i++) {
        PROF_SCOPE("iteration");
        prof_begin(i % 3 ? "smooth" : "restrict");
        PROF_BEGIN("halo");
        PROF_END();
        prof_end();
        prof_mark("swept");
        prof_counter("residual", i % 100);
    }
    return unused;
}

Test(summary, totals_equal_those_of_a_full_store)
{
    const char *full_store = scratch_path("full.prof");
    const char *summary_store = scratch_path("summary.prof");
    prof_session *full = session_start_here(full_store, 0);
    prof_session *summary = session_start_here(summary_store, PROF_SESSION_SUMMARY);
    run_threads(3, solve, NULL);
    ASSERT_OK(prof_session_destroy(summary));
    ASSERT_OK(prof_session_destroy(full));

    static const char *const names[] = {"iteration", "smooth", "restrict",
                                        "halo",      "swept",  "residual"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct totals expected = totals_of(full_store, names[i]);
        struct totals actual = totals_of(summary_store, names[i]);
        ASSERT_LE(20000, expected.count);
        ASSERT_EQ(actual.count, expected.count);
        ASSERT_EQ(actual.total_ns, expected.total_ns);
        ASSERT_EQ(actual.min_ns, expected.min_ns);
        ASSERT_EQ(actual.max_ns, expected.max_ns);
        ASSERT_EQ(actual.value_sum, expected.value_sum);
    }
    struct outcome report = RUN(PROF_COMMAND, "report", "--format", "json", summary_store);
    assert_exit_status(report, 0);
    ASSERT_CONTAINS(report.out,
                    scratch_text("%ju", (uintmax_t)totals_of(full_store, "halo").total_ns));
}

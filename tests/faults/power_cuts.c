/* What a flush or stop has returned for is there after a power cut at any later moment. */
#include "disk_image.h"
#include "ledger.h"
#include "victims/steps.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CUTS = SCALED(300),
    MOST_PROMISES = 64
};

/* After so many bytes of the trace, that many steps were safe. */
struct promise {
    size_t trace_size;
    uint64_t steps;
};

struct history {
    struct job job;
    struct rng rng;
    struct promise promises[MOST_PROMISES];
    size_t promise_count;
    uint64_t pinned_steps;
};

static struct history begin(prof_session_opts opts)
{
    opts.flush_interval_ms = 2;
    struct history history = {.job = job_launch(VICTIM_ON_TRACED_DISK, opts),
                              .rng = {opts.store_layout}};
    write_file(scratch_text("%s" TRACE_ENDING, history.job.store), "", 0);
    job_begin(&history.job, 1);
    return history;
}

static void promise_by(struct history *history, enum order order)
{
    JOB_DO(&history->job, order, 0);
    struct stat trace;
    REQUIRE(stat(scratch_text("%s" TRACE_ENDING, history->job.store), &trace) == 0);
    ASSERT_LE(history->promise_count + 1, MOST_PROMISES);
    history->promises[history->promise_count++] =
        (struct promise){(size_t)trace.st_size, job_emitted(&history->job)};
}

static bool has_stored_everything(struct job *job)
{
    JOB_DO(job, ORDER_STATS, 0);
    return job->board->store_stats.delivered == job_emitted(job);
}

/* Each burst is written on its own. Most make frames that lie inside LMDB's leaves. */
static void record_unsynced(struct history *history, unsigned bursts, uint64_t largest)
{
    for (unsigned i = 0; i < bursts; i++) {
        uint64_t bound = rng_one_in(&history->rng, 4) ? largest : 40;
        job_record(&history->job, 0, 1 + rng_below(&history->rng, bound));
        EVENTUALLY(has_stored_everything(&history->job));
        /* A summary counts events as delivered before it writes them. */
        sleep_ms(history->job.board->opts.flags & PROF_SESSION_SUMMARY ? 3 : 0);
    }
}

static void record_with_flushes(struct history *history, unsigned flushes, uint64_t largest)
{
    for (unsigned i = 0; i < flushes; i++) {
        record_unsynced(history, 1 + (unsigned)rng_below(&history->rng, 12), largest);
        bool restarts = i % 4 == 2;
        promise_by(history, restarts ? ORDER_STOP : ORDER_FLUSH);
        if (restarts)
            JOB_DO(&history->job, ORDER_START, 0);
    }
}

struct findings {
    const struct history *history;
    uint64_t promised;
    uint8_t *is_found; /* for each step */
    uint64_t wrong;    /* found twice, never recorded, or promised and changed */
    uint64_t summarised;
    uint64_t evicted;
};

static uint64_t id_of(const prof_record *record)
{
    if (record->kind == PROF_KIND_COUNTER_VALUE)
        return (uint64_t)((const prof_counter_value *)record)->value;
    return record->kind == PROF_KIND_MARK ? ((const prof_mark_record *)record)->args[0].value.u
                                          : ((const prof_region *)record)->args[0].value.u;
}

static void find_step(struct findings *findings, const prof_record *record)
{
    const struct job *job = &findings->history->job;
    uint64_t id = id_of(record);
    char name[STEP_NAME_SIZE];
    step_name(id, job->board->fresh_names, name);
    const char *expected = id % STEP_FORMS == STEP_LITERAL_REGION ? STEP_LITERAL_NAME : name;
    findings->wrong += id >= job_emitted(job) || findings->is_found[id]++ ||
                       (id < findings->promised && strcmp(record_name(record), expected) != 0);
}

static void find_in_batch(const prof_batch *batch, void *user)
{
    struct findings *findings = user;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_loss *loss = (const prof_loss *)record;
        if (record->kind == PROF_KIND_SUMMARY)
            findings->summarised += ((const prof_summary *)record)->count;
        else if (record->kind == PROF_KIND_LOSS && loss->cause == PROF_LOSS_EVICTED)
            findings->evicted += loss->count;
        else if (record_is_event(record) && !(record->flags & PROF_RECORD_OPEN))
            find_step(findings, record);
    }
}

/* Steps are evicted oldest first, except for the pinned ones, which come first. */
static void assert_promise_kept(const struct findings *findings, const char *what)
{
    const struct history *history = findings->history;
    cr_assert_eq(findings->wrong, 0, "%s: %ju wrong steps", what, (uintmax_t)findings->wrong);
    if (history->job.board->opts.flags & PROF_SESSION_SUMMARY) {
        cr_assert_geq(findings->summarised, findings->promised, "%s: the summary is old", what);
        return;
    }
    uint64_t evicted_end = findings->evicted ? history->pinned_steps + findings->evicted : 0;
    for (uint64_t step = 0; step < job_emitted(&history->job); step++) {
        bool is_evicted = step >= history->pinned_steps && step < evicted_end;
        if (is_evicted ? findings->is_found[step]
                       : step < findings->promised && !findings->is_found[step])
            cr_assert_fail("%s: step %ju of %ju promised is %s", what, (uintmax_t)step,
                           (uintmax_t)findings->promised,
                           is_evicted ? "there, but counted as evicted" : "missing");
    }
}

/* The steps that were safe before the operation `count`. */
static uint64_t promised_before(const struct history *history, const struct disk_trace *trace,
                                size_t count)
{
    uint64_t steps = 0;
    for (size_t i = 0; i < history->promise_count; i++)
        if (count == trace->count ||
            history->promises[i].trace_size <=
                (size_t)((const char *)trace->operations[count] - trace->bytes))
            steps = history->promises[i].steps;
    return steps;
}

/* Half of the cuts come around a deletion, if there are any: few moments are as delicate. */
static size_t pick_moment(const struct disk_trace *trace, struct rng *rng)
{
    size_t count = rng_below(rng, trace->count + 1);
    size_t near = rng_one_in(rng, 2) ? count : trace->count;
    while (near < trace->count && trace->operations[near]->type != OPERATION_UNLINK)
        near++;
    return near > 8 && near + 8 < trace->count ? near - 8 + rng_below(rng, 16) : count;
}

static void cut_the_power(struct history *history)
{
    job_kill(&history->job, SIGKILL);
    struct disk_trace trace = disk_trace_read(history->job.store);
    const char *image = scratch_path("image");
    struct rng rng = {7};
    unsigned checked = 0;
    for (unsigned cut = 0; cut < CUTS; cut++) {
        static const unsigned kept_percents[] = {0, 15, 50, 85, 97};
        size_t count = cut ? pick_moment(&trace, &rng) : trace.count;
        struct findings findings = {history, .promised = promised_before(history, &trace, count)};
        if (!findings.promised)
            continue;
        disk_image_write(&trace, count, kept_percents[cut % COUNT_OF(kept_percents)], &rng, image);
        findings.is_found = calloc(job_emitted(&history->job), 1);
        REQUIRE(findings.is_found);
        read_store(image, NULL, NULL, find_in_batch, &findings);
        assert_promise_kept(&findings, scratch_text("cut %u after operation %zu", cut, count));
        free(findings.is_found);
        remove_tree(image);
        checked++;
    }
    ASSERT_LE(CUTS / 4, checked);
    disk_trace_free(&trace);
}

static void assert_has_evicted(const struct history *history)
{
    ASSERT_EQ(count_matches(scratch_text("%s/*/*/data-1.*", history->job.store)), 0);
}

TEST_LAYOUTS(power_cuts, between_flushes_stops_and_periodic_writes)
{
    struct history history = begin((prof_session_opts){.store_layout = layout});
    record_with_flushes(&history, 16, 1000);
    record_unsynced(&history, 8, 1000);
    cut_the_power(&history);
}

TEST_LAYOUTS(power_cuts, while_new_names_keep_coming)
{
    struct history history = begin((prof_session_opts){.store_layout = layout});
    history.job.board->fresh_names = true;
    record_with_flushes(&history, 12, 300);
    promise_by(&history, ORDER_STOP);
    cut_the_power(&history);
}

TEST_LAYOUTS(power_cuts, under_a_disk_budget_with_a_pin)
{
    struct history history = begin((prof_session_opts){.store_layout = layout, .disk_budget = MIB});
    record_unsynced(&history, 6, 40);
    promise_by(&history, ORDER_FLUSH);
    history.pinned_steps = job_emitted(&history.job);
    history.job.board->pin_to_ns = prof_now();
    JOB_DO(&history.job, ORDER_PIN, 0);
    sleep_ms(2);
    while (job_emitted(&history.job) < 120000)
        record_with_flushes(&history, 3, 6000);
    assert_has_evicted(&history);
    cut_the_power(&history);
}

TEST_LAYOUTS(power_cuts, of_a_summary)
{
    struct history history =
        begin((prof_session_opts){.store_layout = layout, .flags = PROF_SESSION_SUMMARY});
    record_with_flushes(&history, 4, 100);
    /* Long enough without a flush for the volumes that were flushed to be replaced. */
    EVENTUALLY((record_unsynced(&history, 10, 100),
                count_matches(scratch_text("%s/*/*/data-[12].*", history.job.store)) == 0));
    record_with_flushes(&history, 4, 100);
    cut_the_power(&history);
}

Test(power_cuts, a_flush_syncs_every_directory_that_was_made_for_the_store)
{
    REQUIRE(mkdir(scratch_path("a"), 0700) == 0 && mkdir(scratch_path("a/b"), 0700) == 0);
    struct history history = begin((prof_session_opts){.store = scratch_path("a/b/job.prof")});
    promise_by(&history, ORDER_FLUSH);
    job_kill(&history.job, SIGKILL);
    struct disk_trace trace = disk_trace_read(history.job.store);
    char path[PATH_MAX];
    REQUIRE(realpath(only_match(scratch_text("%s/*/*", history.job.store)), path));
    /* The part, the run, the store, b, a, and the directory that holds a. */
    for (int level = 0; level < 6; level++) {
        cr_assert(disk_trace_has_synced(&trace, trace.count, path), "%s is not synced", path);
        *strrchr(path, '/') = '\0';
    }
    disk_trace_free(&trace);
}

/* The spare copies of a flush cost a finished store nothing. */
TEST_LAYOUTS(power_cuts, a_stop_leaves_the_status_one_sector_long)
{
    struct history history = begin((prof_session_opts){.store_layout = layout});
    record_with_flushes(&history, 4, 40);
    job_exit(&history.job);
    struct stat status;
    REQUIRE(stat(only_match(scratch_text("%s/*/*/status", history.job.store)), &status) == 0);
    ASSERT_EQ(status.st_size, 512);
}

/* When the sampler reads. No test has an upper bound on time that a busy machine could break. */
#include "base/sync.h"
#include "scripted.h"
#include "sources/counters/schedule.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/tally.h"
#include "support/warnings.h"

static struct script script;

Test(schedule, stays_on_its_grid_and_accounts_for_every_tick_however_late)
{
    struct rng rng = {5};
    for (int round = 0; round < 500; round++) {
        struct prof_timing timing = {rng_below(&rng, 1000), 1 + rng_below(&rng, 100), 0};
        uint64_t ticks = 1 + rng_below(&rng, 200);
        timing.duration_ns = (ticks - 1) * timing.interval_ns;
        uint64_t first = 7000 + timing.delay_ns;
        struct prof_schedule schedule = prof_schedule_begin(timing, 7000);
        ASSERT_EQ(prof_schedule_deadline(&schedule), first);

        uint64_t accounted = 0;
        for (uint64_t due; (due = prof_schedule_deadline(&schedule)) != PROF_FOREVER;) {
            ASSERT_EQ(due, first + accounted * timing.interval_ns);
            uint64_t lateness = rng_below(&rng, timing.interval_ns * (rng_one_in(&rng, 5) ? 9 : 1));
            accounted += 1 + prof_schedule_advance(&schedule, due + lateness);
        }
        ASSERT_EQ(accounted, ticks);
    }
}

Test(schedule, ends_between_ticks_and_survives_endless_times)
{
    struct prof_schedule schedule = prof_schedule_begin((struct prof_timing){0, 100, 150}, 1000);
    ASSERT_EQ(prof_schedule_advance(&schedule, 1100), 1);
    ASSERT_EQ(prof_schedule_deadline(&schedule), 1150);
    ASSERT_EQ(prof_schedule_advance(&schedule, 9999), 0);
    ASSERT_EQ(prof_schedule_deadline(&schedule), PROF_FOREVER);

    schedule = prof_schedule_begin((struct prof_timing){0, PROF_FOREVER, PROF_FOREVER}, 1000);
    ASSERT_EQ(prof_schedule_advance(&schedule, 1001), 0);
    ASSERT_EQ(prof_schedule_deadline(&schedule), PROF_FOREVER);
}

static size_t missed_ticks(struct listener *recording)
{
    const char *name = "sampler.missed_ticks";
    return count_values(recording, name) ? (size_t)series_of(recording, name, NULL)->last : 0;
}

static void read_slowly_once(prof_counter_set *set, unsigned call)
{
    if (call == 0)
        sleep_ms(30);
    set_all_readings(set, call);
}

Test(timing, each_tick_of_the_duration_is_read_or_counted_as_missed)
{
    script.read = read_slowly_once;
    script_register(&script);
    uint64_t before_ns = prof_now();
    struct listener *recording = counting_start(
        "counters=test.calls; counter-delay=20ms; counter-interval=1ms; counter-duration=200ms");
    EVENTUALLY(script.closes == 1);
    counting_stop(recording);

    const struct series *calls = series_of(recording, "test.calls", NULL);
    ASSERT_EQ(calls->count + missed_ticks(recording), 201);
    ASSERT_LE(29, missed_ticks(recording));
    ASSERT_EQ(series_of(recording, "sampler.missed_ticks", NULL)->values[0], 0);
    for (size_t i = 0; i < calls->count; i++)
        ASSERT_LE(before_ns + (20 + i) * PROF_MILLISECOND, calls->times[i]);
    ASSERT_EQ(script.closes, 1);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_AVAILABLE);
}

Test(timing, missed_ticks_reach_the_store)
{
    script.read = read_slowly_once;
    script_register(&script);
    prof_session_opts opts = {.size = sizeof opts,
                              .store = scratch_path("store"),
                              .settings = "counters=test.calls; counter-interval=1ms"};
    prof_session *session;
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_session_start(session));
    ASSERT_OK(prof_session_destroy(session));

    struct tally tally = tally_store(opts.store);
    ASSERT_EQ(tally_named(&tally, "test.calls"), script.reads);
    ASSERT_LE(2, tally_named(&tally, "sampler.missed_ticks"));
    ASSERT_EQ(tally.dropped, 0);
}

Test(timing, stop_does_not_wait_for_the_interval_and_takes_a_last_reading, .timeout = 60)
{
    script_register(&script);
    struct listener *recording = counting_start("counters=test.calls; counter-interval=1h");
    ASSERT_EQ(script.reads, 1);
    counting_stop(recording);
    ASSERT_EQ(count_values(recording, "test.calls"), 2);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_AVAILABLE);
    ASSERT_EQ(script.closes, 1);
    ASSERT_EQ(prof_own_thread_count(), 0);
}

Test(timing, a_stop_within_the_delay_says_why_there_are_no_values, .timeout = 60)
{
    script_register(&script);
    struct listener *recording = record_briefly("counters=test.calls; counter-delay=1h");
    ASSERT_EQ(script.reads, 0);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(status_of(recording)->reason, "counter-delay");
}

static struct gate blocker = GATE_INIT;

static void block_after_the_first(prof_counter_set *set, unsigned call)
{
    if (call)
        gate_pass(&blocker);
    set_all_readings(set, call);
}

Test(timing, stop_leaves_a_blocked_provider_behind)
{
    warnings_capture();
    script.read = block_after_the_first;
    script_register(&script);
    struct listener *recording = counting_start("counters=test.calls; counter-interval=1ms");
    gate_await_arrivals(&blocker, 1);
    counting_stop(recording);
    ASSERT_CONTAINS(warnings_text(), "did not stop in time");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_DEGRADED);

    gate_open(&blocker);
    EVENTUALLY(script.closes == 1);
    ASSERT_LE(2, count_values(record_briefly("counters=test.calls"), "test.calls"));
}

Test(timing, an_interval_below_a_millisecond_is_refused)
{
    ASSERT_CONTAINS(refusal_of("counters=process.rss; counter-interval=999us"), "at least 1 ms");
}

/* The sampler among several sessions, restarts and forks. */
#include "base/sync.h"
#include "scripted.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <sys/wait.h>
#include <unistd.h>

static struct script script;

Test(sessions, two_that_ask_for_the_same_get_each_value_once)
{
    script_register(&script);
    const char *settings = "counters=test.calls; counter-interval=1ms";
    struct listener *first = counting_start(settings);
    struct listener *second = counting_start(settings);
    await_values(first, "test.calls", 3);
    counting_stop(first);
    await_values(second, "test.calls", 3);
    counting_stop(second);

    ASSERT_EQ(script.opens, 1);
    ASSERT_EQ(script.closes, 1);
    const struct series *calls = series_of(second, "test.calls", NULL);
    ASSERT_EQ(calls->last - calls->values[0] + 1, calls->count);
}

static void read_thread_id(prof_counter_set *set, unsigned call)
{
    (void)call;
    set_all_readings(set, (uint64_t)gettid());
}

Test(sessions, two_that_differ_share_the_thread_but_not_the_ids)
{
    script.read = read_thread_id;
    script_register(&script);
    struct listener *first = counting_start("counters=test.calls; counter-interval=1h");
    struct listener *second = counting_start("counters=test.calls; counter-interval=2h");
    ASSERT_EQ(script.opens, 2);
    counting_stop(second);
    counting_stop(first);
    ASSERT_EQ(count_described(first, PROF_KIND_COUNTER), 2);
    ASSERT_EQ(series_at(first, 0)->count, 2);
    ASSERT_EQ(series_at(first, 1)->count, 2);
    ASSERT_EQ(series_at(first, 0)->last, series_at(first, 1)->last);
}

static _Atomic uint64_t odometer = 1000;

static void read_odometer(prof_counter_set *set, unsigned call)
{
    (void)call;
    set_all_readings(set, odometer);
}

Test(sessions, a_total_goes_on_after_a_restart_without_what_came_between)
{
    static const prof_counter_spec counters[] = {{.name = "km", .flags = PROF_COUNTER_CUMULATIVE},
                                                 {0}};
    script = (struct script){.counters = counters, .read = read_odometer};
    script_register(&script);
    struct listener *recording = counting_start("counters=test.km");
    odometer += 5;
    ASSERT_OK(prof_session_stop(recording->session));
    odometer += 100;
    ASSERT_OK(prof_session_start(recording->session));
    odometer += 7;
    counting_stop(recording);
    ASSERT_EQ(series_of(recording, "test.km", NULL)->last, 12);
    ASSERT_EQ(script.closes, 2);
}

static void *come_and_go(void *settings)
{
    for (int i = 0; i < 25; i++) {
        prof_session_opts opts = {.size = sizeof opts, .settings = settings};
        prof_session *session;
        REQUIRE(prof_session_create(&opts, &session) == 0);
        REQUIRE(prof_session_start(session) == 0);
        PROF_BEGIN("step");
        PROF_END();
        REQUIRE(prof_session_destroy(session) == 0);
    }
    return NULL;
}

Test(sessions, many_at_once_close_all_they_open_and_reuse_their_descriptions)
{
    script_register(&script);
    run_threads(4, come_and_go, "counters=test.calls; region-counters=page_faults");
    ASSERT_EQ(script.opens, script.closes);
    ASSERT_EQ(prof_own_thread_count(), 0);
    /* For each thread: two of test.calls (one may outlive its session), page faults, missed ticks.
     */
    ASSERT_LE(count_described(record_briefly("counters=test.calls"), PROF_KIND_COUNTER), 4 * 4);
}

Test(sessions, a_forked_child_is_not_sampled_until_it_starts_its_own)
{
    script_register(&script);
    const char *settings = "counters=test.calls; counter-interval=1h";
    struct listener *recording = counting_start(settings);
    ASSERT_OK(prof_session_flush(recording->session));
    pid_t child = fork();
    if (child == 0) {
        prof_session_opts opts = {.size = sizeof opts, .settings = settings};
        prof_session *session;
        REQUIRE(prof_session_destroy(recording->session) == 0 && script.reads == 1);
        REQUIRE(prof_session_create(&opts, &session) == 0 && prof_session_start(session) == 0);
        REQUIRE(prof_session_destroy(session) == 0 && script.reads == 3);
        _exit(0);
    }
    int status;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
    counting_stop(recording);
    ASSERT_EQ(count_values(recording, "test.calls"), 2);
}

static void assert_complete_after(const char *way_to_end)
{
    const char *store = scratch_path("store");
    assert_exit_status(RUN(ENDING_PROGRAM, store, way_to_end), 0);
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    ASSERT_LE(2, tally_named(&tally, "process.rss"));
}

Test(sessions, one_that_samples_at_exit_is_completed)
{
    assert_complete_after("exit");
}

Test(sessions, the_sampler_does_not_outlive_the_last_thread_of_the_host)
{
    if (THREAD_SANITIZED)
        cr_skip_test("ThreadSanitizer's own thread keeps such a process alive");
    assert_complete_after("pthread_exit");
}

/* Several sessions at once, and sessions driven from several threads. */
#include "helpers/all.h"

enum {
    SESSIONS = 80, /* more than a word has bits */
    THREADS = 4,
    ROUNDS = 25
};

Test(many_sessions, each_receives_everything_once)
{
    prof_session *sessions[SESSIONS];
    struct listener *listeners[SESSIONS];
    for (size_t i = 0; i < SESSIONS; i++) {
        sessions[i] = create_session(NULL);
        listeners[i] = add_counter(sessions[i], NULL);
        ASSERT_OK(prof_session_start(sessions[i]));
        record_work(10);
    }
    for (size_t i = 0; i < SESSIONS; i++) {
        ASSERT_OK(prof_session_destroy(sessions[i]));
        record_work(1);
    }
    for (size_t i = 0; i < SESSIONS; i++)
        ASSERT_EQ(listeners[i]->events, (SESSIONS - i) * 10 + i);
}

Test(many_sessions, overlapping_ones_see_their_own_stretch)
{
    struct recording first = recording_start();
    prof_mark("a");
    struct recording second = recording_start();
    prof_mark("b");
    struct recording third = recording_start();
    prof_mark("c");
    ASSERT_TEXT(trace_names(recording_finish(third)), "c");
    prof_mark("d");
    ASSERT_TEXT(trace_names(recording_finish(first)), "a b c d");
    prof_mark("e");
    ASSERT_TEXT(trace_names(recording_finish(second)), "b c d e");
}

Test(many_sessions, simultaneous_ones_get_identical_records)
{
    struct recording first = recording_start();
    struct recording second = recording_start();
    PROF_BEGIN("outer");
    prof_arg_string("mesh", "fine");
    record_work(1000);
    prof_counter("residual", 0.5);
    PROF_END();
    struct trace *expected = recording_finish(first);
    ASSERT_EQ(trace_count(expected, PROF_KIND_REGION), 1001);
    assert_same_records(recording_finish(second), expected, PROF_KINDS_EVENTS);
}

static void *start_on_thread(void *session)
{
    REQUIRE(prof_session_start(session) == 0);
    prof_mark("started");
    return NULL;
}

static void *destroy_session(void *session)
{
    REQUIRE(prof_session_destroy(session) == 0);
    return NULL;
}

Test(many_sessions, each_step_may_come_from_another_thread)
{
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store));
    run_threads(1, start_on_thread, session);
    prof_mark("main");
    run_threads(1, destroy_session, session);
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally.events, 2);
    ASSERT_EQ(tally_named(&tally, "started"), 1);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
}

/* Other threads' sessions come and go meanwhile; a category tells this thread's marks apart. */
static void *cycle_own_sessions(void *next_number)
{
    const char *category = scratch_text("%u", atomic_fetch_add((atomic_uint *)next_number, 1));
    for (unsigned round = 0; round < ROUNDS; round++) {
        prof_mark_with(ANNOTATION(.name = "outside", .category = category));
        prof_session *session = create_session(NULL);
        struct listener *listener =
            add_counter(session, BUFFER_OPTS(.categories = &category, .category_count = 1));
        REQUIRE(prof_session_start(session) == 0);
        for (unsigned i = 0; i < round; i++)
            prof_mark_with(ANNOTATION(.name = "inside", .category = category));
        REQUIRE(prof_session_destroy(session) == 0);
        REQUIRE(listener->events == round);
    }
    return NULL;
}

Test(many_sessions, threads_cycle_sessions_of_their_own)
{
    atomic_uint next_number = 0;
    run_threads(THREADS, cycle_own_sessions, &next_number);
    ASSERT_EQ(next_number, THREADS);
}

static void *toggle_shared_session(void *session)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        REQUIRE(prof_session_start(session) == 0);
        record_work(20);
        REQUIRE(prof_session_flush(session) == 0);
        REQUIRE(prof_session_stop(session) == 0);
    }
    return NULL;
}

Test(many_sessions, racing_starts_and_stops_do_not_disturb_a_steady_session)
{
    struct recording steady = recording_start();
    struct recording toggled = recording_start();
    run_threads(THREADS, toggle_shared_session, toggled.session);
    recording_finish(toggled);
    recording_finish(steady);
    struct tally tally = listener_tally(steady.listener);
    ASSERT_EQ(tally.events, THREADS * ROUNDS * 20);
    ASSERT_EQ(tally.open, 0);
    ASSERT_EQ(tally.kinds[PROF_KIND_LOSS], 0);
}

static void *nest_until_told(void *done)
{
    while (!*(atomic_bool *)done) {
        PROF_BEGIN("outer");
        PROF_BEGIN("inner");
        PROF_END();
        PROF_END();
    }
    return NULL;
}

static void require_sane_regions(const prof_batch *batch, void *user)
{
    (void)user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind != PROF_KIND_REGION)
            continue;
        const prof_region *region = (const prof_region *)record;
        REQUIRE(region->start_ns <= region->end_ns);
        REQUIRE(region->depth <= (strcmp(region->name, "inner") == 0 ? 1U : 0U));
    }
}

Test(many_sessions, restarts_under_busy_threads_leave_no_stale_nesting)
{
    prof_session *session = create_session(NULL);
    struct listener *listener = add_counter(session, NULL);
    listener->hook = require_sane_regions;
    atomic_bool done = false;
    pthread_t busy = thread_start(nest_until_told, &done);
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t before = listener->events;
        ASSERT_OK(prof_session_start(session));
        EVENTUALLY(listener->events > before);
        ASSERT_OK(prof_session_stop(session));
    }
    done = true;
    thread_join(busy);
    ASSERT_EQ(listener_stats(listener).dropped, 0);
    ASSERT_OK(prof_session_destroy(session));
}

struct destroy_race {
    prof_session *session;
    atomic_uint winners;
};

static void *use_then_destroy(void *argument)
{
    struct destroy_race *race = argument;
    int flushed = prof_session_flush(race->session);
    REQUIRE(flushed == 0 || flushed == -EBADF);
    int destroyed = prof_session_destroy(race->session);
    REQUIRE(destroyed == 0 || destroyed == -EBADF);
    race->winners += destroyed == 0;
    return NULL;
}

Test(many_sessions, one_of_several_racing_destroys_wins)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct destroy_race race = {.session = create_session(NULL)};
        struct listener *listener = add_counter(race.session, NULL);
        ASSERT_OK(prof_session_start(race.session));
        record_work(100);
        run_threads(THREADS, use_then_destroy, &race);
        ASSERT_EQ(race.winners, 1);
        ASSERT_EQ(listener->events, 100);
    }
}

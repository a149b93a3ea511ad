/* A callback that does not return costs the other consumers nothing, and memory stays bounded. */
#include "helpers/all.h"

enum {
    /* More than the smallest buffer takes, and less than a ring. */
    FEW_REGIONS = 20000,
    RING_REGIONS = 32768,
    SHORT_TIMEOUT_MS = 100
};

struct stuck {
    prof_session *session;
    struct listener *listener;
};

/* On return its callback is waiting at the gate. */
static struct stuck start_stuck(const prof_session_opts *opts)
{
    struct stuck stuck = {.session = create_session(opts)};
    stuck.listener = add_counter(stuck.session, BUFFER_OPTS(.capacity = SMALLEST_CAPACITY));
    gate_close(&stuck.listener->gate);
    ASSERT_OK(prof_session_start(stuck.session));
    gate_await_arrivals(&stuck.listener->gate, 1);
    return stuck;
}

static struct tally finish(struct stuck stuck)
{
    gate_open(&stuck.listener->gate);
    EVENTUALLY(prof_session_stop(stuck.session) == 0);
    struct tally tally = listener_tally(stuck.listener);
    prof_stats stats = listener_stats(stuck.listener);
    ASSERT_EQ(stats.delivered, tally.events);
    ASSERT_EQ(stats.dropped, tally.dropped);
    ASSERT_EQ(tally.batch_dropped, tally.dropped);
    ASSERT_OK(prof_session_destroy(stuck.session));
    return tally;
}

static prof_session *start_bystander(const char *store)
{
    prof_session *session = create_session(SESSION_OPTS(.store = store));
    ASSERT_OK(prof_session_start(session));
    return session;
}

static void *record_and_count(void *finished)
{
    for (int i = 0; i < RING_FILLING_REGIONS; i++) {
        record_work(1);
        atomic_fetch_add((atomic_uint *)finished, 1);
    }
    return NULL;
}

/* Nobody flushes, so the stores hold what a kill would leave. */
Test(stuck_callback, what_a_waiting_thread_has_recorded_reaches_every_store)
{
    const char *own = scratch_path("own");
    const char *other = scratch_path("other");
    struct stuck stuck = start_stuck(SESSION_OPTS(.store = own, .timeout_ms = PROF_NEVER));
    prof_session *bystander = start_bystander(other);
    atomic_uint finished = 0;
    pthread_t producer = thread_start(record_and_count, &finished);
    EVENTUALLY(finished > FEW_REGIONS && tally_store(own).events == finished &&
               tally_store(other).events == finished);
    ASSERT_LE(finished, 2 * RING_REGIONS);

    ASSERT_OK(prof_session_flush(bystander));
    ASSERT_OK(prof_session_destroy(bystander));
    ASSERT_EQ(only_part(other).state, PROF_PART_COMPLETE);
    gate_open(&stuck.listener->gate);
    thread_join(producer);
    ASSERT_EQ(finish(stuck).events, RING_FILLING_REGIONS);
    ASSERT_EQ(tally_store(own).events, RING_FILLING_REGIONS);
}

Test(stuck_callback, a_buffer_on_another_thread_gets_everything)
{
    prof_callback_thread *thread = NULL;
    ASSERT_OK(prof_callback_thread_create(&thread));
    prof_session *session = create_session(SESSION_OPTS(.timeout_ms = PROF_NEVER));
    struct stuck stuck = {session,
                          add_counter(session, BUFFER_OPTS(.capacity = SMALLEST_CAPACITY))};
    struct listener *neighbour = add_counter(session, BUFFER_OPTS(.thread = thread));
    gate_close(&stuck.listener->gate);
    ASSERT_OK(prof_session_start(session));
    record_work(FEW_REGIONS);
    EVENTUALLY(neighbour->events == FEW_REGIONS);
    ASSERT_EQ(finish(stuck).events, FEW_REGIONS);
    ASSERT_OK(prof_callback_thread_destroy(thread));
}

static void *record_few(void *unused)
{
    (void)unused;
    record_work(FEW_REGIONS);
    return NULL;
}

Test(stuck_callback, threads_that_have_ended_do_not_hold_up_another_sessions_stop)
{
    const char *store = scratch_path("store");
    struct stuck stuck = start_stuck(SESSION_OPTS(.timeout_ms = PROF_NEVER));
    prof_session *bystander = start_bystander(store);
    run_threads(8, record_few, NULL);
    ASSERT_OK(prof_session_destroy(bystander));
    ASSERT_EQ(tally_store(store).events, 8 * FEW_REGIONS);
    ASSERT_EQ(finish(stuck).events, 8 * FEW_REGIONS);
}

Test(stuck_callback, its_own_flush_stores_everything_before_it_times_out)
{
    warnings_capture();
    const char *store = scratch_path("store");
    struct stuck stuck = start_stuck(SESSION_OPTS(.store = store, .timeout_ms = SHORT_TIMEOUT_MS));
    record_work(FEW_REGIONS);
    ASSERT_FAILS(prof_session_flush(stuck.session), -ETIMEDOUT);
    EVENTUALLY(tally_store(store).events == FEW_REGIONS);
    struct tally tally = finish(stuck);
    ASSERT_EQ(tally.events + tally.dropped, FEW_REGIONS);
}

/* Else a callback that returns once in a long while would gain a ring's worth each time. */
Test(stuck_callback, after_the_timeout_no_more_than_the_capacity_waits)
{
    warnings_capture();
    const char *store = scratch_path("store");
    struct stuck stuck = start_stuck(SESSION_OPTS(.timeout_ms = SHORT_TIMEOUT_MS));
    prof_session *bystander = start_bystander(store);
    record_work(RING_FILLING_REGIONS);
    ASSERT_OK(prof_session_destroy(bystander));
    ASSERT_EQ(tally_store(store).events, RING_FILLING_REGIONS);
    ASSERT_EQ(warnings_count(), 1);

    struct tally tally = finish(stuck);
    ASSERT_EQ(tally.events + tally.losses[PROF_LOSS_STALLED], RING_FILLING_REGIONS);
    ASSERT_LE(tally.events * sizeof(prof_region), 2 * SMALLEST_CAPACITY);
}

static void keep_last_step(const prof_batch *batch, void *last)
{
    PROF_BATCH_FOREACH (record, batch) {
        const prof_metadata_info *info = (const prof_metadata_info *)record;
        if (record->kind != PROF_KIND_METADATA || strcmp(info->key, "step") != 0)
            continue;
        unsigned step = (unsigned)strtoul(info->value, NULL, 10);
        REQUIRE(step > atomic_exchange((atomic_uint *)last, step));
    }
}

Test(stuck_callback, only_the_latest_of_a_flood_of_descriptions_waits)
{
    const unsigned steps = 100000;
    struct stuck stuck = start_stuck(SESSION_OPTS(.timeout_ms = PROF_NEVER));
    atomic_uint last = 0;
    stuck.listener->hook = keep_last_step;
    stuck.listener->hook_user = &last;
    for (unsigned step = 1; step <= steps; step++) {
        char value[16];
        snprintf(value, sizeof value, "%u", step);
        prof_metadata("step", value);
    }
    /* It comes without a flush. */
    gate_open(&stuck.listener->gate);
    EVENTUALLY(atomic_load(&last) == steps);
    ASSERT_EQ(listener_stats(stuck.listener).truncated, 0);
    ASSERT_LE(finish(stuck).kinds[PROF_KIND_METADATA] * sizeof(prof_metadata_info), 1 << 20);
}

Test(stuck_callback, threads_that_come_and_go_are_counted_in_bounded_space)
{
    const unsigned threads = 12000;
    warnings_capture();
    struct stuck stuck = start_stuck(SESSION_OPTS(.timeout_ms = SHORT_TIMEOUT_MS));
    for (unsigned i = 0; i < threads; i++)
        run_threads(1, mark_on_thread, "passing");
    ASSERT_FAILS(prof_session_flush(stuck.session), -ETIMEDOUT);
    ASSERT_LE(1, listener_stats(stuck.listener).truncated);

    struct tally tally = finish(stuck);
    ASSERT_EQ(tally.events + tally.dropped, threads);
    ASSERT_LE(tally.kinds[PROF_KIND_LOSS], threads / 2);
    ASSERT_LE(tally.kinds[PROF_KIND_THREAD] * sizeof(prof_thread_info), 3 << 19);
}

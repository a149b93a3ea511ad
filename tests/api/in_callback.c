/* Calls made from inside a callback. None may wait for that callback. */
#include "helpers/all.h"

#include <prof/counters.h>

/* A session whose first callback runs an action, while the producer waits for room. */
struct scene {
    prof_session *session;
    prof_session *other;
    prof_callback_thread *thread;
    struct listener *listener;
    void (*action)(struct scene *scene);
    atomic_bool acted;
};

static void act_once(const prof_batch *batch, void *user)
{
    (void)batch;
    struct scene *scene = user;
    if (scene->acted)
        return;
    sleep_ms(20);
    scene->action(scene);
    scene->acted = true;
}

static void play(struct scene *scene)
{
    warnings_capture();
    ASSERT_OK(prof_callback_thread_create(&scene->thread));
    scene->other = create_session(NULL);
    scene->session = create_session(SESSION_OPTS(.store = scratch_path("store")));
    scene->listener =
        add_counter(scene->session, BUFFER_OPTS(.thread = scene->thread, .capacity = 1 << 16));
    scene->listener->hook = act_once;
    scene->listener->hook_user = scene;
    ASSERT_OK(prof_session_start(scene->other));
    ASSERT_OK(prof_session_start(scene->session));
    record_work(RING_FILLING_REGIONS);
    EVENTUALLY(scene->acted);
}

/* A wait that only the timeout ends would show as dropped events. */
static void finish(struct scene *scene)
{
    ASSERT_OK(prof_session_stop(scene->session));
    ASSERT_EQ(listener_stats(scene->listener).dropped, 0);
    ASSERT_OK(prof_session_destroy(scene->session));
    ASSERT_OK(prof_session_destroy(scene->other));
    ASSERT_OK(prof_callback_thread_destroy(scene->thread));
    ASSERT_TEXT(warnings_text(), "");
}

static void assert_undisturbed_by(void (*action)(struct scene *scene))
{
    struct scene scene = {.action = action};
    play(&scene);
    finish(&scene);
    struct tally tallies[] = {listener_tally(scene.listener), tally_store(scratch_path("store"))};
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        ASSERT_EQ(tallies[i].events, RING_FILLING_REGIONS);
        ASSERT_EQ(tallies[i].kinds[PROF_KIND_LOSS], 0);
        ASSERT_EQ(tallies[i].thread_count, 1);
    }
}

static void annotate(struct scene *scene)
{
    (void)scene;
    prof_thread_name("callback");
    record_work(RING_FILLING_REGIONS);
    prof_begin("left open");
    prof_arg_int("key", 1);
    prof_mark("mark");
    prof_counter("counter", 1);
    prof_range_end(prof_range_begin("range", NULL));
}

Test(in_callback, annotations_are_ignored)
{
    assert_undisturbed_by(annotate);
}

static void flush(struct scene *scene)
{
    REQUIRE(prof_session_flush(scene->session) == -EDEADLK);
    REQUIRE(strstr(prof_last_error(), "callback"));
    REQUIRE(prof_session_flush(scene->other) == -EDEADLK);
}

Test(in_callback, flush_is_refused)
{
    assert_undisturbed_by(flush);
}

static void destroy(struct scene *scene)
{
    REQUIRE(prof_session_destroy(scene->session) == -EBUSY);
    REQUIRE(prof_session_destroy(scene->other) == -EBUSY);
    REQUIRE(prof_buffer_destroy(scene->listener->buffer) == -EBUSY);
    REQUIRE(prof_callback_thread_destroy(scene->thread) == -EBUSY);
}

Test(in_callback, destroying_says_busy_and_does_nothing)
{
    assert_undisturbed_by(destroy);
}

static void ask_for_statistics(struct scene *scene)
{
    prof_stats stats = {.size = sizeof stats};
    REQUIRE(prof_session_stats(scene->session, &stats) == 0);
    REQUIRE(prof_buffer_stats(scene->listener->buffer, &stats) == 0);
    REQUIRE(prof_session_start(scene->session) == 0);
    prof_metadata("from", "callback");
}

Test(in_callback, statistics_and_other_harmless_calls_work)
{
    assert_undisturbed_by(ask_for_statistics);
}

static int accept_version(uint32_t version, void *user)
{
    (void)version;
    (void)user;
    return 0;
}

static void register_tool(struct scene *scene)
{
    (void)scene;
    prof_tool tool = {.size = sizeof tool, .name = "late", .initialize = accept_version};
    REQUIRE(prof_tool_register(&tool) == -EDEADLK);
}

Test(in_callback, registering_a_tool_is_refused)
{
    assert_undisturbed_by(register_tool);
}

static void stop(struct scene *scene)
{
    REQUIRE(prof_session_stop(scene->session) == 0);
}

Test(in_callback, stop_returns_at_once_and_the_rest_follows)
{
    const char *store = scratch_path("store");
    struct scene scene = {.action = stop};
    play(&scene);
    EVENTUALLY(only_part(store).state == PROF_PART_COMPLETE);
    prof_mark("too late");
    finish(&scene);
    struct tally stored = tally_store(store);
    ASSERT_EQ(tally_named(&stored, "too late"), 0);
    ASSERT_EQ(scene.listener->events, stored.events);
}

/* A counter whose reading waits for the test, as a slow device would make it wait. */
static struct gate reading_gate = GATE_INIT;

static void list_slow_counter(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    visit(&(prof_counter_spec){.size = sizeof(prof_counter_spec), .name = "level"}, context);
}

static void read_slow_counter(prof_counter_set *set)
{
    gate_pass(&reading_gate);
    set->readings[0].type = PROF_ARG_UINT;
    set->readings[0].value.u = 1;
}

static void stop_at_the_mark(const prof_batch *batch, void *user)
{
    struct scene *scene = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_MARK && !scene->acted) {
            stop(scene);
            scene->acted = true;
        }
    }
}

Test(in_callback, stop_does_not_wait_for_a_source_and_keeps_its_last_records)
{
    prof_counter_provider provider = {.size = sizeof provider,
                                      .name = "slow",
                                      .list = list_slow_counter,
                                      .read = read_slow_counter};
    ASSERT_OK(prof_counter_provider_register(&provider));
    const char *store = scratch_path("store");
    struct scene scene = {0};
    scene.session = create_session(
        SESSION_OPTS(.store = store, .settings = "counters=slow.level; counter-interval=1h"));
    scene.listener = add_counter(scene.session, NULL);
    scene.listener->hook = stop_at_the_mark;
    scene.listener->hook_user = &scene;
    gate_open(&reading_gate);
    ASSERT_OK(prof_session_start(scene.session));
    gate_await_arrivals(&reading_gate, 1);
    gate_close(&reading_gate);

    prof_mark("stop now");
    EVENTUALLY(scene.acted);
    gate_await_arrivals(&reading_gate, 2);
    prof_mark("too late");
    run_threads(1, mark_on_thread, "too late");
    gate_open(&reading_gate);
    EVENTUALLY(only_part(store).state == PROF_PART_COMPLETE);

    struct tally stored = tally_store(store);
    ASSERT_EQ(tally_named(&stored, "stop now"), 1);
    ASSERT_EQ(tally_named(&stored, "too late"), 0);
    ASSERT_EQ(stored.kinds[PROF_KIND_COUNTER_VALUE], 2);
    ASSERT_OK(prof_session_destroy(scene.session));
    ASSERT_EQ(scene.listener->events, stored.events);
}

static void restart_other(struct scene *scene)
{
    REQUIRE(prof_session_stop(scene->other) == 0);
    /* The stop may still be under way, and a callback cannot wait for it. */
    int started = prof_session_start(scene->other);
    REQUIRE(started == 0 || started == -EBUSY);
}

Test(in_callback, restarting_another_session_does_not_wait)
{
    assert_undisturbed_by(restart_other);
}

static prof_session *made_in_callback;
static struct listener *its_listener;

static void create_and_start(struct scene *scene)
{
    (void)scene;
    made_in_callback = create_session(NULL);
    its_listener =
        add_listener(made_in_callback, BUFFER_OPTS(.kinds = PROF_KIND_BIT(PROF_KIND_MARK)));
    REQUIRE(prof_session_start(made_in_callback) == 0);
}

Test(in_callback, a_session_may_be_created_and_started)
{
    struct scene scene = {.action = create_and_start};
    play(&scene);
    prof_mark("heard");
    ASSERT_OK(prof_session_destroy(made_in_callback));
    finish(&scene);
    ASSERT_TEXT(trace_names(its_listener->trace), "heard");
}

static void call_back_into(const prof_batch *batch, void *session)
{
    (void)batch;
    int stopped = prof_session_stop(session);
    REQUIRE(stopped == 0 || stopped == -EBADF);
    int destroyed = prof_session_destroy(session);
    REQUIRE(destroyed == -EBUSY || destroyed == -EBADF);
}

Test(in_callback, calls_during_the_final_flush_do_not_block_destroy)
{
    prof_session *session = create_session(SESSION_OPTS(.flush_interval_ms = PROF_NEVER));
    struct listener *listener = add_counter(session, NULL);
    listener->hook = call_back_into;
    listener->hook_user = session;
    ASSERT_OK(prof_session_start(session));
    record_work(3);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(listener->events, 3);
}

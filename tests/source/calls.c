/* The calls of <prof/source.h> within one process. check.sh has those that need several. */
#include "session/source.h"
#include "support/check.h"
#include "support/warnings.h"

#include <errno.h>
#include <prof/prof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(source, .timeout = 120, .init = warnings_capture);

/* What the source "toy" was called with, and what it is to do. */
static struct {
    char calls[256];
    uint64_t numbers[5];
    char text[32];
    uint64_t timeout_ns;
    int result;
    void (*action)(void);
} toy;

/* The latest of what a session's buffer has had. */
struct seen {
    prof_session *session;
    uint32_t state;
    char reason[256];
    uint32_t agents, dispatches, thread, node;
    char agent_name[32];
    const char *region;
    uint64_t correlation, dropped, losses[PROF_LOSS_EXTRA_END];
    char detail[32];
};

static void see(const prof_batch *batch, void *user)
{
    struct seen *seen = user;
    seen->dropped += batch->dropped;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_source_info *source = (const void *)record;
        const prof_agent_info *agent = (const void *)record;
        const prof_dispatch *dispatch = (const void *)record;
        const prof_loss *loss = (const void *)record;
        if (record->kind == PROF_KIND_SOURCE) {
            seen->state = source->state;
            snprintf(seen->reason, sizeof seen->reason, "%s: %s", source->name,
                     source->reason ? source->reason : "");
        } else if (record->kind == PROF_KIND_AGENT) {
            seen->agents++;
            seen->node = agent->node;
            snprintf(seen->agent_name, sizeof seen->agent_name, "%s", agent->name);
        } else if (record->kind == PROF_KIND_LOSS && PROF_LOSS_IS_DROP(loss->cause)) {
            seen->losses[loss->cause] += loss->count;
            if (loss->detail)
                snprintf(seen->detail, sizeof seen->detail, "%s", loss->detail);
        } else if (record->kind == PROF_KIND_DISPATCH) {
            seen->dispatches++;
            seen->thread = record->thread;
            seen->region = dispatch->region;
            seen->correlation = dispatch->correlation;
        }
    }
}

static int create(const char *settings, prof_session **session)
{
    return prof_session_create(
        &(prof_session_opts){.size = sizeof(prof_session_opts), .settings = settings}, session);
}

static void watch(struct seen *seen, const char *settings)
{
    *seen = (struct seen){0};
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = see, .user = seen};
    REQUIRE(create(settings, &seen->session) == 0);
    REQUIRE(prof_buffer_create(seen->session, &buffer, NULL) == 0);
    REQUIRE(prof_session_start(seen->session) == 0);
}

static const prof_dispatch a_dispatch = {
    .header = {.size = sizeof a_dispatch, .kind = PROF_KIND_DISPATCH}, .name = "kernel"};

static void note(const char *call)
{
    size_t length = strlen(toy.calls);
    snprintf(toy.calls + length, sizeof toy.calls - length, "%s%s", length ? " " : "", call);
    if (toy.action)
        toy.action();
}

static int start(const prof_source_value *values, void *user)
{
    REQUIRE(user == &toy);
    for (size_t i = 0; i < COUNT_OF(toy.numbers); i++)
        toy.numbers[i] = values[i].number;
    snprintf(toy.text, sizeof toy.text, "%s", values[4].text ? values[4].text : "(none)");
    note(values[0].number ? "start" : "decline");
    return values[0].number ? toy.result : PROF_SOURCE_DECLINE;
}

static void flush(uint64_t timeout_ns, void *user)
{
    REQUIRE(user == &toy && prof_source_emit(&a_dispatch.header) == 0);
    toy.timeout_ns = timeout_ns;
    note("flush");
}

static void stop(uint64_t timeout_ns, void *user)
{
    REQUIRE(user == &toy && prof_source_emit(&a_dispatch.header) == 0);
    toy.timeout_ns = timeout_ns;
    note("stop");
}

static const prof_source_setting toy_settings[] = {{"toy", PROF_SETTING_SWITCH, 1},
                                                   {"toy-depth", PROF_SETTING_NUMBER, 8},
                                                   {"toy-period", PROF_SETTING_DURATION, 5},
                                                   {"toy-memory", PROF_SETTING_SIZE, 6},
                                                   {"toy-mode", PROF_SETTING_TEXT, 0}};
static const prof_source_spec toy_spec = {
    sizeof toy_spec, "toy", toy_settings, COUNT_OF(toy_settings), start, flush, stop, &toy};

Test(source, runs_once_from_the_session_that_asks_to_the_last_that_stops)
{
    ASSERT_OK(prof_source_register(&toy_spec));
    ASSERT_TEXT(toy.calls, "");
    struct seen early;
    struct seen asking;
    struct seen late;
    watch(&early, "toy = off");
    ASSERT_OK(prof_session_flush(early.session));
    ASSERT_EQ(early.state, 0);
    watch(&asking, "timeout = 70 s");
    watch(&late, NULL);
    ASSERT_OK(prof_session_destroy(asking.session));
    ASSERT_EQ(toy.timeout_ns, UINT64_C(70000000000));
    ASSERT_OK(prof_session_destroy(early.session));
    ASSERT_OK(prof_session_stop(late.session));
    ASSERT_TEXT(toy.calls, "decline start flush flush stop");
    ASSERT_EQ(asking.dispatches, 1);
    ASSERT_EQ(late.dispatches, 3);
    ASSERT_EQ(late.state, PROF_SOURCE_AVAILABLE);

    ASSERT_OK(prof_session_start(late.session));
    ASSERT_OK(prof_session_destroy(late.session));
    ASSERT_TEXT(toy.calls, "decline start flush flush stop start stop");
    ASSERT_EQ(warnings_count(), 0);
}

Test(source, takes_settings_from_the_program_then_variables_then_defaults)
{
    setenv("PROF_TOY_DEPTH", "3", 1);
    setenv("PROF_TOY_MEMORY", " 2 KiB", 1);
    ASSERT_OK(prof_source_register(&toy_spec));
    uint64_t depth;
    ASSERT_OK(prof_source_get_setting("toy-depth", &depth));
    ASSERT_EQ(depth, 3);

    struct seen first;
    struct seen second;
    watch(&first, "TOY_Depth = 12; toy-mode = Very fast");
    ASSERT_EQ(toy.numbers[1], 12);
    ASSERT_EQ(toy.numbers[2], 5);
    ASSERT_EQ(toy.numbers[3], 2048);
    ASSERT_TEXT(toy.text, "Very fast");
    ASSERT_EQ(warnings_count(), 0);
    watch(&second, "toy-period = 2 ms");
    ASSERT_CONTAINS(warnings_text(), "toy keeps the settings of the session that started it");
    ASSERT_OK(prof_session_destroy(first.session));
    ASSERT_OK(prof_session_stop(second.session));
    ASSERT_OK(prof_session_start(second.session));
    ASSERT_EQ(toy.numbers[1], 3);
    ASSERT_EQ(toy.numbers[2], 2000000);
    ASSERT_TEXT(toy.text, "(none)");
    ASSERT_OK(prof_session_destroy(second.session));
    ASSERT_OK(prof_source_get_setting("Toy_Depth", &depth));
    ASSERT_EQ(depth, 12);
}

Test(source, names_a_bad_setting)
{
    ASSERT_OK(prof_source_register(&toy_spec));
    prof_session *session;
    ASSERT_FAILS(create("toy-dpeth = 1", &session), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "the nearest is \"toy-depth\"");
    const char *const bad[] = {"toy-depth = -1", "toy-depth = 1.5", "toy-depth",
                               "toy-depth = 18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ASSERT_FAILS(create(bad[i], &session), -EINVAL);
        ASSERT_CONTAINS(prof_last_error(), "must be a whole number");
    }
    uint64_t number;
    ASSERT_FAILS(prof_source_get_setting("toy-dpeth", &number), -ENOENT);
    ASSERT_FAILS(prof_source_get_setting(NULL, &number), -EINVAL);
    ASSERT_FAILS(prof_source_get_setting("toy", NULL), -EINVAL);

    setenv("PROF_TOY_DEPTH", "many", 1);
    setenv("PROF_TOY_PERIDO", "1s", 1);
    struct seen seen;
    watch(&seen, NULL);
    ASSERT_EQ(toy.numbers[1], 8);
    ASSERT_CONTAINS(warnings_text(), "PROF_TOY_DEPTH is \"many\"");
    ASSERT_CONTAINS(warnings_text(), "did you mean PROF_TOY_PERIOD?");
    ASSERT_OK(prof_session_destroy(seen.session));
}

Test(source, joins_sessions_that_are_older)
{
    setenv("PROF_TOY_DEPTH", "3", 1);
    struct seen seen;
    watch(&seen, NULL);
    ASSERT_OK(prof_source_register(&toy_spec));
    ASSERT_TEXT(toy.calls, "start");
    ASSERT_OK(prof_session_stop(seen.session));
    ASSERT_OK(prof_session_start(seen.session));
    ASSERT_EQ(toy.numbers[1], 3);
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_TEXT(toy.calls, "start stop start stop");
    ASSERT_EQ(seen.dispatches, 2);
}

Test(source, that_fails_to_start_is_unavailable_and_not_stopped)
{
    toy.result = -ENODEV;
    ASSERT_OK(prof_source_register(&toy_spec));
    struct seen seen;
    watch(&seen, NULL);
    ASSERT_OK(prof_session_stop(seen.session));
    ASSERT_EQ(seen.state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(seen.reason, strerror(ENODEV));
    ASSERT_CONTAINS(warnings_text(), "toy is unavailable");

    toy.result = 0;
    ASSERT_OK(prof_session_start(seen.session));
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_EQ(seen.state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(toy.calls, "start start stop");
}

Test(source, keeps_its_state_for_later_sessions_and_warns_once)
{
    ASSERT_FAILS(prof_source_set_state("toy", PROF_SOURCE_DEGRADED, NULL, NULL), -ENOENT);
    ASSERT_OK(prof_source_register(&toy_spec));
    ASSERT_FAILS(prof_source_set_state("toy", 0, NULL, NULL), -EINVAL);
    ASSERT_FAILS(prof_source_set_state(NULL, PROF_SOURCE_DEGRADED, NULL, NULL), -ENOENT);
    for (int i = 0; i < 2; i++)
        ASSERT_OK(prof_source_set_state("toy", PROF_SOURCE_UNAVAILABLE, "no device", "buy one"));
    toy.result = -ENODEV;
    struct seen seen;
    watch(&seen, NULL);
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_TEXT(seen.reason, "toy: no device");
    ASSERT_EQ(warnings_count(), 1);
    ASSERT_CONTAINS(warnings_text(), "toy is unavailable: no device; buy one");
}

Test(source, gets_ids_that_no_built_in_source_has)
{
    uint32_t built_in = prof_source_new_id(PROF_KIND_AGENT);
    prof_agent_info agent = {
        .header = {.size = sizeof agent, .kind = PROF_KIND_AGENT}, .id = built_in, .name = "old"};
    ASSERT_FAILS(prof_source_describe(&agent.header), -EINVAL);
    agent.id = 0;
    ASSERT_OK(prof_source_describe(&agent.header));
    uint32_t id = agent.id;
    cr_assert(id && id != built_in && id != prof_source_new_id(PROF_KIND_AGENT));
    agent.name = "new";
    ASSERT_OK(prof_source_describe(&agent.header));
    ASSERT_EQ(agent.id, id);

    struct seen seen;
    watch(&seen, NULL);
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_EQ(seen.agents, 1);
    ASSERT_EQ(seen.node, 1);
    ASSERT_TEXT(seen.agent_name, "new");
}

static void *emit_elsewhere(void *dispatch)
{
    REQUIRE(prof_source_emit(dispatch) == 0);
    return NULL;
}

Test(source, ties_an_event_to_the_thread_that_launched_it)
{
    prof_source_spec spec = toy_spec;
    spec.flush = spec.stop = NULL;
    ASSERT_OK(prof_source_register(&spec));
    struct seen seen;
    watch(&seen, NULL);
    prof_source_context context = {.size = sizeof context};
    prof_correlation_push(42);
    PROF_BEGIN("launching");
    ASSERT_OK(prof_source_get_context(&context));
    PROF_END();
    prof_dispatch dispatch = a_dispatch;
    dispatch.header.thread = context.thread;
    dispatch.region = context.region;
    dispatch.correlation = context.correlation;
    pthread_t thread;
    ASSERT_OK(pthread_create(&thread, NULL, emit_elsewhere, &dispatch));
    ASSERT_OK(pthread_join(thread, NULL));
    ASSERT_OK(prof_session_stop(seen.session));
    cr_assert(context.thread && seen.thread == context.thread);
    ASSERT_TEXT(seen.region, "launching");
    ASSERT_EQ(seen.correlation, 42);
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_OK(prof_source_get_context(&context));
    ASSERT_EQ(context.thread, 0);
}

static struct seen reentered;

static void call_back_into_prof(void)
{
    prof_session *other;
    REQUIRE(create(NULL, &other) == -EDEADLK);
    REQUIRE(prof_session_start(reentered.session) == -EDEADLK);
    REQUIRE(prof_session_flush(reentered.session) == -EDEADLK);
    REQUIRE(prof_session_stop(reentered.session) == -EDEADLK);
    REQUIRE(prof_session_destroy(reentered.session) == -EDEADLK);
    REQUIRE(prof_flush_all() == -EDEADLK);
    REQUIRE(prof_tool_finalize("any") == -EDEADLK);
    REQUIRE(prof_source_register(&toy_spec) == -EDEADLK);
    uint64_t number;
    REQUIRE(prof_source_get_setting("toy", &number) == 0);
    REQUIRE(prof_source_set_state("toy", PROF_SOURCE_DEGRADED, toy.calls, NULL) == 0);
    prof_mark("from a source");
}

Test(source, may_record_but_not_change_sessions_from_its_functions)
{
    toy.action = call_back_into_prof;
    ASSERT_OK(prof_source_register(&toy_spec));
    watch(&reentered, NULL);
    ASSERT_OK(prof_session_flush(reentered.session));
    ASSERT_OK(prof_session_destroy(reentered.session));
    ASSERT_TEXT(reentered.reason, "toy: start flush stop");
}

static void stop_from_callback(const prof_batch *batch, void *user)
{
    struct seen *seen = user;
    see(batch, seen);
    REQUIRE(prof_source_register(&toy_spec) == -EDEADLK);
    REQUIRE(prof_session_stop(seen->session) == 0);
}

Test(source, gives_its_last_records_to_a_session_that_a_callback_stops)
{
    ASSERT_OK(prof_source_register(&toy_spec));
    struct seen seen = {0};
    prof_buffer_opts buffer = {.size = sizeof buffer,
                               .callback = stop_from_callback,
                               .user = &seen,
                               .kinds = PROF_KIND_BIT(PROF_KIND_DISPATCH)};
    ASSERT_OK(create(NULL, &seen.session));
    ASSERT_OK(prof_buffer_create(seen.session, &buffer, NULL));
    ASSERT_OK(prof_session_start(seen.session));
    ASSERT_OK(prof_session_flush(seen.session));
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_TEXT(toy.calls, "start flush stop");
    ASSERT_EQ(seen.dispatches, 2);
}

static int running;

/* The plain variable also shows ThreadSanitizer whether the calls are ordered. */
static int count_start(const prof_source_value *values, void *user)
{
    (void)values, (void)user;
    REQUIRE(running++ == 0);
    return 0;
}

static void count_flush(uint64_t timeout_ns, void *user)
{
    (void)timeout_ns, (void)user;
    REQUIRE(running == 1 && prof_source_emit(&a_dispatch.header) == 0);
}

static void count_stop(uint64_t timeout_ns, void *user)
{
    count_flush(timeout_ns, user);
    running--;
}

static void *run_sessions(void *unused)
{
    for (int i = 0; i < 25; i++) {
        struct seen seen;
        watch(&seen, NULL);
        REQUIRE(prof_session_destroy(seen.session) == 0 && seen.dispatches > 0);
    }
    return unused;
}

Test(source, starts_and_stops_in_turn_under_concurrent_sessions)
{
    ASSERT_OK(prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec),
                                                       .name = "counting",
                                                       .start = count_start,
                                                       .flush = count_flush,
                                                       .stop = count_stop}));
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(pthread_create(&threads[i], NULL, run_sessions, NULL));
    ASSERT_OK(prof_source_register(&toy_spec));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(pthread_join(threads[i], NULL));
    ASSERT_EQ(running, 0);
}

static int register_with(const char *name, const prof_source_setting *settings, size_t count)
{
    return prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec),
                                                    .name = name,
                                                    .settings = settings,
                                                    .setting_count = count});
}

Test(source, refuses_a_bad_registration_as_a_whole)
{
    ASSERT_FAILS(prof_source_register(NULL), -EINVAL);
    ASSERT_FAILS(prof_source_register(&(prof_source_spec){.name = "sizeless"}), -EINVAL);
    const char *const bad[] = {NULL,  "",    "-",
                               "a b", "a=b", "a-name-of-forty-eight-letters-is-just-too-long-x"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ASSERT_FAILS(register_with(bad[i], NULL, 0), -EINVAL);
        const prof_source_setting setting = {bad[i], PROF_SETTING_SWITCH, 0};
        ASSERT_FAILS(register_with("good", &setting, 1), -EINVAL);
    }
    ASSERT_FAILS(register_with("good", NULL, 1), -EINVAL);
    ASSERT_FAILS(register_with("good", toy_settings, 17), -E2BIG);
    ASSERT_FAILS(register_with("good", &(prof_source_setting){"typeless", 0, 0}, 1), -EINVAL);
    ASSERT_FAILS(register_with("Threads", NULL, 0), -EEXIST);
    const char *const taken[] = {"Flush_Interval", "mpi-align", "good-one"};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        const prof_source_setting pair[] = {{"good-one", PROF_SETTING_SWITCH, 0},
                                            {taken[i], PROF_SETTING_SWITCH, 0}};
        ASSERT_FAILS(register_with("good", pair, 2), -EEXIST);
    }
    uint64_t number;
    ASSERT_FAILS(prof_source_get_setting("good-one", &number), -ENOENT);
    ASSERT_OK(register_with("good", NULL, 0));
    ASSERT_FAILS(register_with("GOOD", NULL, 0), -EEXIST);
    for (int i = 1; i <= 64; i++) {
        char name[32];
        snprintf(name, sizeof name, "many%d", i);
        ASSERT_FAILS(register_with(name, NULL, 0), i < 64 ? 0 : -ENOSPC);
    }
}

Test(source, refuses_bad_records)
{
    struct seen seen;
    watch(&seen, NULL);
    prof_thread_info thread = {.header = {.size = sizeof thread, .kind = PROF_KIND_THREAD}};
    prof_region region = {.header = {.size = sizeof region, .kind = PROF_KIND_REGION}, .name = "a"};
    prof_record bare = {.size = sizeof bare, .kind = PROF_KIND_AGENT};
    prof_record unknown = {.size = 64, .kind = 999};
    prof_record *const bad[] = {NULL, &thread.header, &region.header, &bare, &unknown};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ASSERT_FAILS(prof_source_describe(bad[i]), -EINVAL);
        ASSERT_FAILS(prof_source_emit(bad[i]), -EINVAL);
    }
    prof_agent_info agent = {.header = {.size = sizeof agent, .kind = PROF_KIND_AGENT},
                             .property_count = 1};
    ASSERT_FAILS(prof_source_describe(&agent.header), -EINVAL);
    ASSERT_EQ(agent.id, 0);
    ASSERT_FAILS(prof_source_get_context(NULL), -EINVAL);

    prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS}, .count = 7};
    ASSERT_FAILS(prof_source_emit(&loss.header), -EINVAL);
    loss.cause = PROF_LOSS_DAMAGED;
    ASSERT_FAILS(prof_source_emit(&loss.header), -EINVAL);
    loss.cause = PROF_LOSS_STORE;
    ASSERT_FAILS(prof_source_emit(&loss.header), -EINVAL);
    loss.cause = PROF_LOSS_INVALID;
    loss.detail = "bad packet";
    ASSERT_OK(prof_source_emit(&loss.header));
    prof_dispatch backwards = a_dispatch;
    backwards.start_ns = 1;
    ASSERT_FAILS(prof_source_emit(&backwards.header), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "before its start");
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_EQ(seen.dropped, 8);
    ASSERT_EQ(seen.losses[PROF_LOSS_INVALID], 8);
    ASSERT_TEXT(seen.detail, "bad packet");
    ASSERT_EQ(seen.agents + seen.dispatches, 0);
}

static void say_busy(void)
{
    REQUIRE(prof_source_set_state("toy", PROF_SOURCE_UNAVAILABLE, "busy", NULL) == 0);
}

Test(source, is_available_again_once_it_starts)
{
    ASSERT_OK(prof_source_register(&toy_spec));
    toy.action = say_busy;
    toy.result = -EBUSY;
    struct seen seen;
    watch(&seen, NULL);
    ASSERT_OK(prof_session_stop(seen.session));
    ASSERT_TEXT(seen.reason, "toy: busy");
    toy.action = NULL;
    toy.result = 0;
    ASSERT_OK(prof_session_start(seen.session));
    ASSERT_OK(prof_session_destroy(seen.session));
    ASSERT_EQ(seen.state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(seen.reason, "toy: ");
}

Test(source, of_an_adapter_is_missed_only_if_it_never_registers)
{
    const char *const adapters[] = {"mpi", "openmp", "kokkos", "roctx"};
    for (size_t i = 0; i < COUNT_OF(adapters); i++) {
        struct seen seen;
        watch(&seen, adapters[i]);
        ASSERT_OK(prof_session_stop(seen.session));
        ASSERT_EQ(seen.state, PROF_SOURCE_UNAVAILABLE);
        ASSERT_CONTAINS(seen.reason, adapters[i]);
        ASSERT_EQ(warnings_count(), i + 1);

        ASSERT_OK(prof_session_start(seen.session));
        ASSERT_OK(register_with(adapters[i], NULL, 0));
        ASSERT_OK(prof_session_destroy(seen.session));
        ASSERT_EQ(seen.state, PROF_SOURCE_AVAILABLE);
        ASSERT_EQ(warnings_count(), i + 1);
    }
    ASSERT_CONTAINS(warnings_text(), "LD_PRELOAD=libomp");
}

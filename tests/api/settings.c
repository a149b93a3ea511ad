/* Settings by field, by name and from the environment. */
#include "helpers/all.h"

static int try_options(prof_session_opts *opts, const char *store)
{
    opts->store = store;
    prof_session *session = NULL;
    int error = prof_session_create(opts, &session);
    return error ? error : prof_session_destroy(session);
}

static const char *new_store(void)
{
    static unsigned stores;
    return scratch_path("store-%u", stores++);
}

static prof_part_info part_made_with(prof_session_opts *opts)
{
    const char *store = new_store();
    ASSERT_OK(try_options(opts, store));
    return only_part(store);
}

static void assert_refused(prof_session_opts *opts, const char *named)
{
    const char *store = new_store();
    warnings_capture();
    cr_assert_eq(try_options(opts, store), -EINVAL, "not refused: %s",
                 opts->settings ? opts->settings : named);
    ASSERT_CONTAINS(prof_last_error(), named);
    ASSERT_CONTAINS(warnings_text(), named);
    cr_assert(!path_exists(store));
}

Test(settings, names_and_separators_may_be_typed_in_ordinary_ways)
{
    const char *spellings[] = {
        "store-layout=log;summary=true",
        "  store-layout  =  log  ;  summary  =  yes  ;  ",
        "STORE-LAYOUT=LOG; Summary=On",
        "store_layout = log\nsummary = 1\n",
        "store-layout\t=\tlog\r\n\r\nsummary = TRUE\r\n",
        ";;summary = off; store-layout = log; summary = on",
    };
    warnings_capture();
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        prof_part_info part = part_made_with(SESSION_OPTS(.settings = spellings[i]));
        cr_assert(part.layout == PROF_LAYOUT_LOG && part.flags == PROF_SESSION_SUMMARY, "%s",
                  spellings[i]);
    }
    ASSERT_TEXT(warnings_text(), "");
}

Test(settings, nothing_or_no_leaves_the_defaults)
{
    const char *const *settings = STRINGS("", " \r\n", "summary=0", "summary=false", "summary=No",
                                          "crash-safe=OFF", "store-layout=Auto");
    for (; *settings; settings++) {
        prof_part_info part = part_made_with(SESSION_OPTS(.settings = *settings));
        ASSERT_EQ(part.flags, 0);
        ASSERT_EQ(part.layout, PROF_HAVE_LMDB ? PROF_LAYOUT_LMDB : PROF_LAYOUT_LOG);
    }
}

/* The smallest budget is 1 MiB, which shows how each unit was understood. */
Test(settings, sizes_take_units)
{
    const char *const *size = STRINGS("1048576", "1048576 B", "1024KiB", "1024 k", "1 MiB", "1mib",
                                      "1M", "2 MB", "1.5 MiB", "0.001 GiB", "2 GiB", "1 TiB");
    for (; *size; size++)
        part_made_with(SESSION_OPTS(.settings = scratch_text("disk-budget = %s", *size)));
    for (size = STRINGS("1048575", "1023 KiB", "0.9 MiB", "0.0009 GiB"); *size; size++)
        assert_refused(SESSION_OPTS(.settings = scratch_text("disk-budget = %s", *size)), "budget");
}

static void assert_timeout_is_50_ms(prof_session_opts *opts)
{
    prof_session *session = create_session(opts);
    struct listener *listener = add_counter(session, NULL);
    gate_close(&listener->gate);
    uint64_t before = monotonic_ns();
    ASSERT_OK(prof_session_start(session));
    ASSERT_FAILS(prof_session_flush(session), -ETIMEDOUT);
    uint64_t waited_ms = (monotonic_ns() - before) / 1000000;
    /* The upper bound only tells it from the default. */
    ASSERT_LE(50, waited_ms);
    ASSERT_LE(waited_ms, 9999);
    gate_open(&listener->gate);
    EVENTUALLY(prof_session_stop(session) == 0);
    ASSERT_OK(prof_session_destroy(session));
}

Test(settings, durations_take_units)
{
    warnings_capture();
    for (const char *const *duration = STRINGS("50ms", "50 MS", "0.05 s", "50000us"); *duration;
         duration++)
        assert_timeout_is_50_ms(SESSION_OPTS(.settings = scratch_text("timeout=%s", *duration)));
    setenv("PROF_TIMEOUT", " 50 ms\r", 1);
    assert_timeout_is_50_ms(NULL);
}

Test(settings, periodic_flushing_may_be_rare_or_off)
{
    const char *intervals[] = {"never", "NEVER", "1 h", "10 min", "600 s"};
    prof_session *sessions[COUNT_OF(intervals)];
    struct listener *listeners[COUNT_OF(intervals)];
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        sessions[i] = create_session(
            SESSION_OPTS(.settings = scratch_text("flush-interval = %s", intervals[i])));
        listeners[i] = add_counter(sessions[i], NULL);
        ASSERT_OK(prof_session_start(sessions[i]));
    }
    prof_mark("held");
    sleep_ms(QUIET_MS);
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        ASSERT_EQ(listeners[i]->events, 0);
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        ASSERT_OK(prof_session_destroy(sessions[i]));
}

Test(settings, bad_text_is_refused_by_name_and_creates_nothing)
{
    const char *cases[][2] = {
        {"flush-intervall = 1 s", "flush-intervall"},
        {"flush-interval = soon", "soon"},
        {"flush-interval = -5 ms", "flush-interval"},
        {"flush-interval = 5 parsecs", "parsecs"},
        {"flush-interval = nan s", "flush-interval"},
        {"flush-interval", "flush-interval"},
        {"timeout = 99999999999999999999999 s", "timeout"},
        {"disk-budget = 99999999999 TiB", "disk-budget"},
        {"disk-budget = 2 GiB extra", "disk-budget"},
        {"summary = on; crash-safe = perhaps", "perhaps"},
        {"store-policy = hope", "hope"},
        {"store-layout = sqlite", "sqlite"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(SESSION_OPTS(.settings = cases[i][0]), cases[i][1]);
}

Test(settings, bad_fields_are_refused_by_name_and_create_nothing)
{
    assert_refused(SESSION_OPTS(.flags = 1U << 20), "flag");
    assert_refused(SESSION_OPTS(.store_policy = 2), "policy");
    assert_refused(SESSION_OPTS(.store_layout = 3), "layout");
    assert_refused(SESSION_OPTS(.disk_budget = (1 << 20) - 1), "budget");
}

Test(settings, the_environment_is_read)
{
    setenv("PROF_STORE_LAYOUT", " Log\r", 1);
    setenv("PROF_CRASH_SAFE", "YES", 1);
    setenv("PROF_STORE_POLICY", "Drop", 1);
    setenv("PROF_FLUSH_INTERVAL", "", 1);
    warnings_capture();
    prof_part_info part = part_made_with(SESSION_OPTS(.flags = 0));
    ASSERT_EQ(part.layout, PROF_LAYOUT_LOG);
    ASSERT_EQ(part.flags, PROF_SESSION_CRASH_SAFE);
    ASSERT_TEXT(warnings_text(), "");
}

Test(settings, a_field_beats_the_text_which_beats_the_environment)
{
    setenv("PROF_SUMMARY", "on", 1);
    setenv("PROF_TIMEOUT", "never", 1);
    warnings_capture();
    ASSERT_EQ(part_made_with(SESSION_OPTS(.settings = "summary = off")).flags, 0);
    ASSERT_EQ(part_made_with(SESSION_OPTS(.flags = PROF_SESSION_SUMMARY, .settings = "summary=off"))
                  .flags,
              PROF_SESSION_SUMMARY);
    unsetenv("PROF_SUMMARY");
    assert_timeout_is_50_ms(SESSION_OPTS(.settings = "timeout = 50 ms"));
    assert_timeout_is_50_ms(SESSION_OPTS(.timeout_ms = 50, .settings = "timeout = never"));
}

Test(settings, a_bad_variable_gives_a_warning_and_the_default)
{
    setenv("PROF_SUMMARY", "perhaps", 1);
    setenv("PROF_DISK_BUDGET", "1 KiB", 1);
    warnings_capture();
    ASSERT_EQ(part_made_with(SESSION_OPTS(.flags = 0)).flags, 0);
    ASSERT_EQ(warnings_count(), 2);
    ASSERT_CONTAINS(warnings_text(), "PROF_SUMMARY");
    ASSERT_CONTAINS(warnings_text(), "perhaps");
    ASSERT_CONTAINS(warnings_text(), "PROF_DISK_BUDGET");
}

Test(settings, variables_about_stores_do_not_hinder_a_session_without_one)
{
    setenv("PROF_CRASH_SAFE", "1", 1);
    setenv("PROF_DISK_BUDGET", "1 GiB", 1);
    prof_session *session = create_session(NULL);
    struct listener *listener = add_counter(session, NULL);
    ASSERT_OK(prof_session_start(session));
    record_work(2);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(listener->events, 2);
}

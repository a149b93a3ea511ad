/* Creating, starting, stopping, restarting and destroying sessions, one thread at a time. */
#include "helpers/all.h"

Test(lifecycle, the_smallest_program_fills_a_store)
{
    const char *store = scratch_path("run.prof");
    warnings_capture();
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = store};
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_session_start(session));
    PROF_BEGIN("solve");
    PROF_END();
    prof_begin("output");
    prof_end();
    ASSERT_OK(prof_session_flush(session));
    ASSERT_OK(prof_session_stop(session));
    ASSERT_OK(prof_session_destroy(session));

    ASSERT_TEXT(trace_names(trace_of_store(store, NULL)), "solve output");
    ASSERT_EQ(only_part(store).state, PROF_PART_COMPLETE);
    ASSERT_TEXT(warnings_text(), "");
}

Test(lifecycle, a_session_needs_no_options_store_or_buffer)
{
    prof_session *session = NULL;
    ASSERT_OK(prof_session_create(NULL, &session));
    ASSERT_OK(prof_session_start(session));
    record_work(RING_FILLING_REGIONS);
    ASSERT_OK(prof_session_flush(session));
    prof_stats stats = {.size = sizeof stats};
    ASSERT_FAILS(prof_session_stats(session, &stats), -ENOENT);
    ASSERT_OK(prof_session_destroy(session));
}

Test(lifecycle, a_session_that_never_started_leaves_an_empty_complete_store)
{
    const char *store = scratch_path("deep/er/run.prof");
    prof_session *session = create_session(SESSION_OPTS(.store = store));
    cr_assert(path_exists(store));
    prof_mark("unheard");
    ASSERT_OK(prof_session_flush(session));
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(tally_store(store).events, 0);
    ASSERT_EQ(only_part(store).state, PROF_PART_COMPLETE);
}

Test(lifecycle, only_what_happens_while_started_is_recorded)
{
    prof_mark("before");
    struct recording recording = recording_start();
    prof_mark("first");
    ASSERT_OK(prof_session_stop(recording.session));
    prof_mark("between");
    record_work(1);
    ASSERT_OK(prof_session_start(recording.session));
    prof_mark("second");
    ASSERT_OK(prof_session_stop(recording.session));
    prof_mark("after");
    ASSERT_TEXT(trace_names(recording_finish(recording)), "first second");
}

Test(lifecycle, restarts_add_to_one_part_and_to_the_statistics)
{
    struct recording recording = recording_start();
    for (unsigned round = 1; round <= 20; round++) {
        ASSERT_OK(prof_session_start(recording.session));
        record_work(10);
        ASSERT_OK(prof_session_flush(recording.session));
        ASSERT_EQ(only_part(recording.store).state, PROF_PART_RUNNING);
        ASSERT_OK(prof_session_stop(recording.session));
        ASSERT_EQ(only_part(recording.store).state, PROF_PART_COMPLETE);
        ASSERT_EQ(session_stats(recording.session).delivered, round * 10);
        ASSERT_EQ(listener_stats(recording.listener).delivered, round * 10);
    }
    ASSERT_EQ(trace_count(recording_finish(recording), PROF_KIND_REGION), 200);
    ASSERT_EQ(count_runs(recording.store), 1);
}

Test(lifecycle, starting_or_stopping_twice_changes_nothing)
{
    struct recording recording = recording_start();
    PROF_BEGIN("across");
    ASSERT_OK(prof_session_start(recording.session));
    PROF_END();
    ASSERT_OK(prof_session_stop(recording.session));
    prof_mark("unheard");
    ASSERT_OK(prof_session_stop(recording.session));
    struct trace *trace = recording_finish(recording);
    ASSERT_TEXT(trace_names(trace), "across");
    const prof_region *across = trace_event(trace, "across");
    ASSERT_EQ(across->header.flags, 0);
}

Test(lifecycle, destroy_stops_first_and_no_callback_follows)
{
    struct recording recording = recording_start();
    record_work(5);
    ASSERT_OK(prof_session_destroy(recording.session));
    ASSERT_EQ(recording.listener->events, 5);
    ASSERT_EQ(tally_store(recording.store).events, 5);
    ASSERT_EQ(only_part(recording.store).state, PROF_PART_COMPLETE);

    unsigned calls = recording.listener->calls;
    struct recording next = recording_start();
    record_work(7);
    ASSERT_EQ(trace_count(recording_finish(next), PROF_KIND_REGION), 7);
    ASSERT_EQ(recording.listener->calls, calls);
}

Test(lifecycle, destroyed_handles_stay_invalid)
{
    prof_session *stale = create_session(NULL);
    prof_buffer *stale_buffer = add_listener(stale, NULL)->buffer;
    ASSERT_OK(prof_session_destroy(stale));
    for (int i = 0; i < 200; i++) {
        prof_session *session = create_session(NULL);
        cr_assert_neq(session, stale);
        cr_assert_neq(add_counter(session, NULL)->buffer, stale_buffer);
        ASSERT_OK(prof_session_destroy(session));
    }

    prof_session *live = create_session(NULL);
    prof_stats stats = {.size = sizeof stats};
    ASSERT_FAILS(prof_session_start(stale), -EBADF);
    ASSERT_FAILS(prof_session_flush(stale), -EBADF);
    ASSERT_FAILS(prof_session_stop(stale), -EBADF);
    ASSERT_FAILS(prof_session_pin(stale, 1, 2), -EBADF);
    ASSERT_FAILS(prof_session_stats(stale, &stats), -EBADF);
    ASSERT_FAILS(prof_buffer_create(stale, BUFFER_OPTS(.callback = trace_add_batch), NULL), -EBADF);
    ASSERT_FAILS(prof_session_destroy(stale), -EBADF);
    ASSERT_FAILS(prof_buffer_stats(stale_buffer, &stats), -EBADF);
    ASSERT_FAILS(prof_buffer_destroy(stale_buffer), -EBADF);
    ASSERT_OK(prof_session_destroy(live));
}

Test(lifecycle, null_may_be_destroyed_or_closed)
{
    ASSERT_OK(prof_session_destroy(NULL));
    ASSERT_OK(prof_buffer_destroy(NULL));
    ASSERT_OK(prof_callback_thread_destroy(NULL));
    ASSERT_OK(prof_writer_close(NULL));
    prof_cursor_close(NULL);
    prof_reader_close(NULL);
}

Test(lifecycle, a_missing_result_pointer_is_refused)
{
    warnings_capture();
    ASSERT_FAILS(prof_session_create(NULL, NULL), -EINVAL);
    ASSERT_FAILS(prof_callback_thread_create(NULL), -EINVAL);
    ASSERT_FAILS(prof_writer_open(WRITER_OPTS(.store = scratch_path("store")), NULL), -EINVAL);
    ASSERT_FAILS(prof_reader_open(scratch_dir(), NULL, NULL), -EINVAL);
}

Test(lifecycle, a_store_that_cannot_be_created_is_named)
{
    const char *file = scratch_path("plain-file");
    write_file(file, "kept", 4);
    warnings_capture();
    prof_session *session = NULL;
    ASSERT_FAILS(prof_session_create(SESSION_OPTS(.store = file), &session), -ENOTDIR);
    ASSERT_CONTAINS(prof_last_error(), file);
    ASSERT_CONTAINS(warnings_text(), file);
    char *contents = read_file(file, NULL);
    ASSERT_TEXT(contents, "kept");
    free(contents);
}

Test(lifecycle, the_path_of_the_store_is_copied)
{
    const char *store = scratch_path("store");
    char *path = strdup(store);
    prof_session *session = create_session(SESSION_OPTS(.store = path));
    memset(path, 'x', strlen(path));
    free(path);
    ASSERT_OK(prof_session_start(session));
    record_work(3);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(tally_store(store).events, 3);
}

Test(lifecycle, one_started_session_at_a_time_is_crash_safe)
{
    warnings_capture();
    const char *second_store = scratch_path("second");
    prof_session *first = create_session(
        SESSION_OPTS(.store = scratch_path("first"), .flags = PROF_SESSION_CRASH_SAFE));
    prof_session *second =
        create_session(SESSION_OPTS(.store = second_store, .flags = PROF_SESSION_CRASH_SAFE));
    ASSERT_OK(prof_session_start(first));
    ASSERT_FAILS(prof_session_start(second), -EBUSY);
    record_work(1);
    ASSERT_OK(prof_session_destroy(first));
    ASSERT_OK(prof_session_start(second));
    record_work(2);
    ASSERT_OK(prof_session_destroy(second));
    ASSERT_EQ(tally_store(second_store).events, 2);
}

/* Reading a store while it is being written. */
#include "helpers/all.h"

#include <signal.h>

static prof_cursor *follow(prof_reader *reader)
{
    return open_cursor(reader, QUERY(.flags = PROF_QUERY_FOLLOW));
}

TEST_EACH_LAYOUT(follow, gives_what_is_new_and_regions_only_once_they_end)
{
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store, .store_layout = layout));
    prof_reader *reader = open_run(store, NULL);
    prof_cursor *cursor = follow(reader);
    ASSERT_TEXT(trace_names(trace_of_cursor(cursor)), "");

    ASSERT_OK(prof_session_start(session));
    PROF_BEGIN("outer");
    prof_mark("first");
    ASSERT_OK(prof_session_flush(session));
    ASSERT_TEXT(trace_names(trace_of_cursor(cursor)), "first");
    ASSERT_EQ(trace_length(trace_of_cursor(cursor)), 0);

    run_threads(1, mark_on_thread, "second");
    ASSERT_OK(prof_session_flush(session));
    struct trace *news = trace_of_cursor(cursor);
    ASSERT_TEXT(trace_names(news), "second");
    const prof_record *second = trace_event(news, "second");
    trace_description(news, PROF_KIND_THREAD, second->thread);

    PROF_END();
    ASSERT_OK(prof_session_stop(session));
    ASSERT_TEXT(trace_names(trace_of_cursor(cursor)), "outer");
    ASSERT_OK(prof_session_start(session));
    prof_mark("restarted");
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(trace_names(trace_of_cursor(cursor)), "restarted");
    prof_cursor_close(cursor);
    prof_reader_close(reader);
}

TEST_EACH_LAYOUT(follow, returns_to_earlier_parts_while_a_plain_cursor_stays_at_its_end)
{
    const prof_writer_opts *opts =
        WRITER_OPTS(.store = scratch_path("store"), .run = "run", .store_layout = layout);
    prof_writer *writers[] = {open_writer(opts, 1), open_writer(opts, 1)};
    prof_reader *reader = open_run(opts->store, NULL);
    prof_cursor *following = follow(reader);
    prof_cursor *plain = open_cursor(reader, NULL);
    ASSERT_TEXT(trace_names(trace_of_cursor(plain)), "");
    for (unsigned round = 1; round <= 4; round++) {
        const char *name = scratch_text("round %u", round);
        put_region_on(writers[round % 2], 1, name, 1, 2);
        ASSERT_OK(prof_writer_flush(writers[round % 2]));
        ASSERT_TEXT(trace_names(trace_of_cursor(following)), name);
        ASSERT_EQ(trace_length(trace_of_cursor(plain)), 0);
    }
    prof_cursor_close(following);
    prof_cursor_close(plain);
    prof_reader_close(reader);
    ASSERT_OK(prof_writer_close(writers[0]));
    ASSERT_OK(prof_writer_close(writers[1]));
}

/* Checks that the regions count on from *latest, without a gap, a repeat or a report of damage. */
static void count_on(const prof_batch *batch, void *latest)
{
    PROF_BATCH_FOREACH (record, batch) {
        ASSERT_TEXT(record->kind == PROF_KIND_LOSS ? ((const prof_loss *)record)->detail : "", "");
        if (record->kind == PROF_KIND_REGION && !record->flags)
            ASSERT_EQ(((const prof_region *)record)->correlation, ++*(uint64_t *)latest);
    }
}

/* Meanwhile, fresh readers must each find a prefix that is no shorter than the one followed. */
static void follow_to_completion(const char *store, prof_reader *reader, prof_cursor *cursor,
                                 uint64_t *latest)
{
    struct patience patience = patience_begin();
    for (bool complete = false; !complete; ASSERT_EQ(patience_pause(&patience), true)) {
        uint32_t state = reader_part(reader, 0).state;
        complete = state != PROF_PART_RUNNING;
        ASSERT_EQ(state, complete ? PROF_PART_COMPLETE : PROF_PART_RUNNING);
        read_cursor(cursor, count_on, latest);
        uint64_t prefix = 0;
        read_store(store, NULL, NULL, count_on, &prefix);
        ASSERT_LE(*latest, prefix);
    }
    prof_cursor_close(cursor);
    prof_reader_close(reader);
}

enum {
    COUNTED = 60000
};

static void *write_and_flush_often(void *writer)
{
    for (uint64_t number = 1; number <= COUNTED; number++) {
        prof_region region = make_region(1, "counted", number, number);
        region.correlation = number;
        REQUIRE(prof_writer_put(writer, &region.header) == 0);
        if (number % 400 == 0)
            REQUIRE(prof_writer_flush(writer) == 0);
    }
    REQUIRE(prof_writer_close(writer) == 0);
    return NULL;
}

TEST_EACH_LAYOUT(follow, keeps_up_with_a_writer_on_another_thread)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store, .store_layout = layout), 1);
    prof_reader *reader = open_run(store, NULL);
    pthread_t thread = thread_start(write_and_flush_often, writer);
    uint64_t latest = 0;
    follow_to_completion(store, reader, follow(reader), &latest);
    thread_join(thread);
    ASSERT_EQ(latest, COUNTED);
}

TEST_EACH_LAYOUT(follow, keeps_up_with_a_session_in_another_process)
{
    const char *store = scratch_path("store");
    struct process process = process_start(
        STRINGS(COUNTING_PROGRAM, store, "400000", "pause"),
        STRINGS(layout == PROF_LAYOUT_LOG ? "PROF_STORE_LAYOUT=log" : "PROF_STORE_LAYOUT=lmdb",
                "PROF_FLUSH_INTERVAL=1ms"));
    process_await_output(process, "halfway");
    prof_reader *reader = open_run(store, NULL);
    prof_cursor *cursor = follow(reader);
    uint64_t latest = 0;
    read_cursor(cursor, count_on, &latest);
    ASSERT_EQ(latest, 200000);
    ASSERT_EQ(reader_part(reader, 0).pid, process.pid);
    ASSERT_EQ(reader_part(reader, 0).state, PROF_PART_RUNNING);

    ASSERT_EQ(kill(process.pid, SIGUSR1), 0);
    follow_to_completion(store, reader, cursor, &latest);
    assert_exit_status(process_wait(process), 0);
    ASSERT_EQ(latest, 400000);
}

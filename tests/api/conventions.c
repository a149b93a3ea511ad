/* What common.h promises for the whole API: errno, cancellation, errors and the logger. */
#include "helpers/all.h"

#include <unistd.h>

Test(conventions, the_version_is_that_of_the_headers)
{
    ASSERT_EQ(prof_version(), PROF_VERSION);
    ASSERT_LE(PROF_MAKE_VERSION(0, 999, 999) + 1, PROF_MAKE_VERSION(1, 0, 0));
}

#define KEEPS_ERRNO(statement)  \
    do {                        \
        errno = EDOM;           \
        statement;              \
        REQUIRE(errno == EDOM); \
    } while (0)

struct paths {
    const char *store;
    const char *missing;
    const char *impossible;
    bool finished;
};

static void annotate_in_every_way(void)
{
    KEEPS_ERRNO(prof_thread_name("thread"));
    KEEPS_ERRNO(prof_metadata("key", "value"));
    KEEPS_ERRNO(prof_correlation_push(1));
    KEEPS_ERRNO(prof_begin("region"));
    KEEPS_ERRNO(prof_arg_string("key", "value"));
    KEEPS_ERRNO(prof_mark("mark"));
    KEEPS_ERRNO(prof_counter("counter", 1));
    KEEPS_ERRNO(prof_range_end(prof_range_begin("range", NULL)));
    KEEPS_ERRNO(record_work(RING_FILLING_REGIONS));
    KEEPS_ERRNO(prof_end());
    KEEPS_ERRNO(prof_correlation_pop());
    KEEPS_ERRNO(prof_now());
}

static void pause_briefly(const prof_batch *batch, void *user)
{
    (void)batch;
    (void)user;
    sleep_ms(1);
}

static void use_a_session(const struct paths *paths)
{
    prof_session *session = NULL;
    prof_callback_thread *thread = NULL;
    KEEPS_ERRNO(REQUIRE(prof_session_create(SESSION_OPTS(.store = paths->impossible), &session)));
    KEEPS_ERRNO(
        session = create_session(SESSION_OPTS(.store = paths->store, .settings = "timeout=10 s")));
    KEEPS_ERRNO(REQUIRE(!prof_callback_thread_create(&thread)));
    KEEPS_ERRNO(REQUIRE(!prof_buffer_create(
        session, BUFFER_OPTS(.callback = pause_briefly, .thread = thread), NULL)));
    KEEPS_ERRNO(REQUIRE(!prof_session_start(session)));
    annotate_in_every_way();
    KEEPS_ERRNO(REQUIRE(!prof_session_flush(session)));
    KEEPS_ERRNO(REQUIRE(!prof_session_stop(session)));
    KEEPS_ERRNO(REQUIRE(!prof_session_destroy(session)));
    KEEPS_ERRNO(REQUIRE(prof_session_flush(session)));
    KEEPS_ERRNO(REQUIRE(!prof_callback_thread_destroy(thread)));
}

static void use_a_writer(const struct paths *paths)
{
    prof_writer *writer = NULL;
    KEEPS_ERRNO(REQUIRE(prof_writer_open(WRITER_OPTS(.store = paths->impossible), &writer)));
    KEEPS_ERRNO(writer = open_writer(WRITER_OPTS(.store = paths->store), 1));
    KEEPS_ERRNO(put_region_on(writer, 1, "region", 1, 2));
    KEEPS_ERRNO(REQUIRE(!prof_writer_flush(writer)));
    KEEPS_ERRNO(REQUIRE(!prof_writer_close(writer)));
}

static void use_a_reader(const struct paths *paths)
{
    prof_reader *reader = NULL;
    prof_cursor *cursor = NULL;
    const prof_batch *batch = NULL;
    prof_run_info run = {.size = sizeof run};
    prof_part_info part = {.size = sizeof part};
    KEEPS_ERRNO(REQUIRE(prof_reader_open(paths->missing, NULL, &reader)));
    KEEPS_ERRNO(REQUIRE(!prof_reader_open(paths->store, NULL, &reader)));
    KEEPS_ERRNO(REQUIRE(!prof_reader_run_at(reader, 0, &run)));
    KEEPS_ERRNO(REQUIRE(!prof_reader_part_at(reader, 0, &part)));
    KEEPS_ERRNO(REQUIRE(!prof_cursor_open(reader, NULL, &cursor)));
    do
        KEEPS_ERRNO(REQUIRE(!prof_cursor_next(cursor, &batch)));
    while (batch);
    KEEPS_ERRNO(prof_cursor_close(cursor));
    KEEPS_ERRNO(prof_reader_close(reader));
}

static void use_everything(struct paths *paths)
{
    annotate_in_every_way();
    use_a_session(paths);
    use_a_writer(paths);
    use_a_reader(paths);
    KEEPS_ERRNO(REQUIRE(prof_tool_finalize("absent")));
    paths->finished = true;
}

static void spoil_errno(const char *message, void *user)
{
    (void)message;
    (void)user;
    REQUIRE(close(-1) == -1);
}

static struct paths prepare_paths(void)
{
    write_file(scratch_path("file"), "", 0);
    setenv("PROF_TOOLS", scratch_path("missing.so"), 1);
    prof_set_logger(spoil_errno, NULL);
    return (struct paths){.store = scratch_path("store"),
                          .missing = scratch_path("missing"),
                          .impossible = scratch_path("file/store")};
}

Test(conventions, no_call_changes_errno)
{
    struct paths paths = prepare_paths();
    use_everything(&paths);
    cr_assert(paths.finished);
}

static void *use_everything_while_cancelled(void *paths)
{
    REQUIRE(pthread_cancel(pthread_self()) == 0);
    use_everything(paths);
    int state = PTHREAD_CANCEL_DISABLE;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    REQUIRE(state == PTHREAD_CANCEL_ENABLE);
    return NULL;
}

Test(conventions, no_call_is_a_cancellation_point)
{
    struct paths paths = prepare_paths();
    run_threads(1, use_everything_while_cancelled, &paths);
    cr_assert(paths.finished);
}

static void *fail_differently(void *unused)
{
    REQUIRE(!strstr(prof_last_error(), "first"));
    REQUIRE(prof_tool_finalize("second") == -ENOENT);
    REQUIRE(strstr(prof_last_error(), "second"));
    return unused;
}

Test(conventions, the_last_error_belongs_to_its_thread_and_outlasts_successes)
{
    cr_assert_not_null(prof_last_error());
    ASSERT_FAILS(prof_tool_finalize("first"), -ENOENT);
    const char *message = prof_last_error();
    run_threads(1, fail_differently, NULL);
    prof_session *session = create_session(SESSION_OPTS(.store = scratch_path("store")));
    ASSERT_OK(prof_session_start(session));
    record_work(1);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_CONTAINS(message, "first");
    ASSERT_CONTAINS(prof_last_error(), "first");
}

static void provoke_a_warning(void)
{
    prof_session *session = NULL;
    ASSERT_FAILS(prof_session_create(SESSION_OPTS(.settings = "colour = red"), &session), -EINVAL);
}

static void keep_message(const char *message, void *kept)
{
    *(const char **)kept = scratch_text("%s", message);
}

Test(conventions, the_logger_replaces_standard_error_until_it_is_reset)
{
    const char *path = scratch_path("stderr");
    cr_assert_not_null(freopen(path, "w", stderr));
    const char *message = NULL;
    prof_set_logger(keep_message, &message);
    provoke_a_warning();
    ASSERT_CONTAINS(message, "colour");
    cr_assert_null(strchr(message, '\n'));

    prof_set_logger(NULL, NULL);
    provoke_a_warning();
    fflush(stderr);
    char *printed = read_file(path, NULL);
    ASSERT_CONTAINS(printed, message);
    ASSERT_TEXT(strchr(printed, '\n'), "\n");
    free(printed);
}

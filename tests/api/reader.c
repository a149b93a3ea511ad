/* Opening a store, what it says of its parts, and the order of its records. */
#include "helpers/all.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static void assert_not_opened(const char *path, int error)
{
    prof_reader *reader = NULL;
    ASSERT_FAILS(prof_reader_open(path, NULL, &reader), error);
    ASSERT_CONTAINS(prof_last_error(), path);
}

Test(reader, names_a_path_that_is_no_store)
{
    assert_not_opened(scratch_path("missing"), -ENOENT);
    write_file(scratch_path("file"), "text", 4);
    assert_not_opened(scratch_path("file"), -EINVAL);
    ASSERT_EQ(mkdir(scratch_path("empty"), 0700), 0);
    assert_not_opened(scratch_path("empty"), -EINVAL);
    assert_not_opened(scratch_dir(), -EINVAL);
}

Test(reader, takes_odd_paths_and_a_store_that_was_moved)
{
    const char *odd = scratch_path("a b%%s*[ü]\n.prof");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = scratch_text("%s/", odd)), 1);
    put_region_on(writer, 1, "kept", 1, 2);
    ASSERT_OK(prof_writer_close(writer));
    ASSERT_TEXT(trace_names(trace_of_store(odd, NULL)), "kept");
    ASSERT_EQ(rename(odd, scratch_path("moved")), 0);
    ASSERT_EQ(chdir(scratch_dir()), 0);
    ASSERT_TEXT(trace_names(trace_of_store("./moved/", NULL)), "kept");
}

static uint64_t unix_seconds(void)
{
    return (uint64_t)time(NULL);
}

TEST_EACH_LAYOUT(reader, describes_a_part)
{
    const char *store = scratch_path("store");
    uint64_t unix_before = unix_seconds();
    uint64_t before = prof_now();
    prof_session *session = create_session(SESSION_OPTS(.store = store, .store_layout = layout));
    uint64_t created = prof_now();
    ASSERT_OK(prof_session_start(session));
    record_work(1000);
    prof_reader *reader = open_run(store, NULL);
    ASSERT_EQ(reader_part(reader, 0).state, PROF_PART_RUNNING);
    uint64_t before_stop = prof_now();
    ASSERT_OK(prof_session_destroy(session));

    prof_part_info part = reader_part(reader, 0);
    struct utsname system;
    ASSERT_EQ(uname(&system), 0);
    ASSERT_EQ(part.state, PROF_PART_COMPLETE);
    ASSERT_TEXT(part.path, only_match(scratch_text("%s/*/*", store)));
    ASSERT_TEXT(part.hostname, system.nodename);
    ASSERT_TEXT(part.problem, NULL);
    ASSERT_EQ(part.format, 1);
    ASSERT_EQ(part.layout, layout);
    ASSERT_EQ(part.flags, 0);
    ASSERT_EQ(part.pid, getpid());
    assert_between(before, part.start_ns, created);
    assert_between(before_stop, part.last_ns, prof_now());
    ASSERT_LE(unix_before, part.start_unix_ns / 1000000000);
    ASSERT_LE(part.start_unix_ns / 1000000000, unix_seconds() + 1);
    ASSERT_LE(1000, part.bytes);
    prof_reader_close(reader);
}

static void add_part(const char *store, uint32_t layout, const char *name)
{
    prof_writer *writer =
        open_writer(WRITER_OPTS(.store = store, .run = "run", .store_layout = layout), 1);
    put_region_on(writer, 1, name, 1, 2);
    ASSERT_OK(prof_writer_flush(writer));
    prof_track_info late = {HEADER(prof_track_info, TRACK, 0), .id = 1, .name = name};
    ASSERT_OK(prof_writer_put(writer, &late.header));
    ASSERT_OK(prof_writer_close(writer));
}

static const char *make_three_parts(void)
{
    const char *store = scratch_path("store");
    add_part(store, PROF_LAYOUT_AUTO, "a");
    add_part(store, PROF_LAYOUT_LOG, "b");
    add_part(store, PROF_LAYOUT_AUTO, "c");
    return store;
}

static void note_order(const prof_batch *batch, void *user)
{
    const char **order = user;
    PROF_BATCH_FOREACH (record, batch)
        *order = scratch_text("%s %u%s", *order, batch->part,
                              record_is_event(record) ? record_name(record) : "");
}

Test(reader, gives_parts_in_turn_each_with_its_descriptions_first)
{
    const char *order = "";
    read_store(make_three_parts(), NULL, NULL, note_order, &order);
    ASSERT_TEXT(order, " 0 0 0 0 0a 1 1 1 1 1b 2 2 2 2 2c");
}

Test(reader, selects_parts)
{
    const char *store = make_three_parts();
    ASSERT_TEXT(trace_names(trace_of_store(store, QUERY(.first_part = 1))), "b c");
    ASSERT_TEXT(trace_names(trace_of_store(store, QUERY(.part_count = 2))), "a b");
    ASSERT_TEXT(trace_names(trace_of_store(store, QUERY(.first_part = 1, .part_count = 1))), "b");
    ASSERT_TEXT(
        trace_names(trace_of_store(store, QUERY(.first_part = 2, .part_count = UINT32_MAX))), "c");
}

Test(reader, keeps_to_the_parts_that_existed_when_it_was_opened)
{
    const char *store = make_three_parts();
    prof_reader *reader = open_run(store, NULL);
    add_part(store, PROF_LAYOUT_AUTO, "d");
    prof_part_info part = {.size = sizeof part};
    ASSERT_FAILS(prof_reader_part_at(reader, 3, &part), -ERANGE);
    prof_cursor *cursor = open_cursor(reader, NULL);
    ASSERT_TEXT(trace_names(trace_of_cursor(cursor)), "a b c");
    ASSERT_EQ(trace_length(trace_of_cursor(cursor)), 0);
    prof_cursor_close(cursor);
    prof_reader_close(reader);
}

static const char *listing(const char *store)
{
    struct outcome outcome = RUN("find", store, "-printf", "%p %s %T@ %C@\n");
    assert_exit_status(outcome, 0);
    return outcome.out;
}

Test(reader, changes_nothing_on_disk)
{
    const char *store = make_three_parts();
    const char *before = listing(store);
    ASSERT_EQ(tally_store(store).events, 3);
    ASSERT_TEXT(listing(store), before);
}

static void *count_events(void *cursor)
{
    size_t count = 0;
    const prof_batch *batch = NULL;
    do {
        REQUIRE(prof_cursor_next(cursor, &batch) == 0);
        count += batch ? batch->count : 0;
    } while (batch);
    REQUIRE(count == RING_FILLING_REGIONS);
    return NULL;
}

TEST_EACH_LAYOUT(reader, its_cursors_run_in_parallel)
{
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store, .store_layout = layout));
    ASSERT_OK(prof_session_start(session));
    record_work(RING_FILLING_REGIONS);
    ASSERT_OK(prof_session_destroy(session));

    prof_reader *reader = open_run(store, NULL);
    prof_cursor *cursors[4];
    pthread_t threads[COUNT_OF(cursors)];
    for (size_t i = 0; i < COUNT_OF(cursors); i++) {
        cursors[i] = open_cursor(reader, QUERY(.kinds = PROF_KINDS_EVENTS));
        threads[i] = thread_start(count_events, cursors[i]);
    }
    for (size_t i = 0; i < COUNT_OF(cursors); i++) {
        thread_join(threads[i]);
        prof_cursor_close(cursors[i]);
    }
    prof_reader_close(reader);
}

static const char *open_regions(const char *store)
{
    return trace_names(trace_of_store(store, QUERY(.flags = PROF_QUERY_OPEN_REGIONS)));
}

TEST_EACH_LAYOUT(reader, shows_the_regions_that_a_running_thread_is_inside)
{
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store, .store_layout = layout));
    ASSERT_OK(prof_session_start(session));
    PROF_BEGIN("outer");
    PROF_BEGIN("inner");
    record_work(1);
    ASSERT_OK(prof_session_flush(session));
    struct trace *trace = trace_of_store(store, NULL);
    ASSERT_TEXT(trace_names(trace), "work inner outer");
    const prof_region *inner = trace_event(trace, "inner");
    const prof_region *work = trace_event(trace, "work");
    ASSERT_EQ(inner->header.flags, PROF_RECORD_OPEN);
    ASSERT_EQ(inner->depth, 1);
    ASSERT_LE(inner->start_ns, work->start_ns);
    assert_between(work->end_ns, inner->end_ns, prof_now());
    ASSERT_TEXT(open_regions(store), "inner outer");

    PROF_END();
    ASSERT_OK(prof_session_flush(session));
    ASSERT_TEXT(open_regions(store), "outer");
    ASSERT_OK(prof_session_stop(session));
    ASSERT_TEXT(open_regions(store), "outer");
    ASSERT_TEXT(trace_names(trace_of_store(store, NULL)), "work inner outer");

    PROF_END();
    ASSERT_OK(prof_session_start(session));
    record_work(1);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(open_regions(store), "");
}

/* What a writer refuses, and when its records become visible. */
#include "helpers/all.h"
#include "support/generator.h"

enum {
    UNREGISTERED = 4711,
    LONGEST_TEXT = 65536,
    MOST_ARGUMENTS = 256
};

Test(writer, needs_a_store)
{
    warnings_capture();
    prof_writer *writer = NULL;
    ASSERT_FAILS(prof_writer_open(NULL, &writer), -EINVAL);
    ASSERT_FAILS(prof_writer_open(WRITER_OPTS(.store = NULL), &writer), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "store");
    ASSERT_FAILS(prof_writer_open(WRITER_OPTS(.store = scratch_dir(), .store_layout = 3), &writer),
                 -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "layout");
}

Test(writer, the_lmdb_layout_is_refused_in_a_build_without_it)
{
    warnings_capture();
    prof_writer *writer = NULL;
    ASSERT_FAILS(
        prof_writer_open(
            WRITER_OPTS(.store = scratch_path("store"), .store_layout = PROF_LAYOUT_LMDB), &writer),
        PROF_HAVE_LMDB ? 0 : -ENOTSUP);
    ASSERT_OK(prof_writer_close(writer));
}

static void assert_reference_checked(prof_writer *writer, prof_record *record,
                                     const prof_field *field)
{
    uint64_t original = field_get(record, field);
    field_set(record, field, UNREGISTERED);
    ASSERT_FAILS(prof_writer_put(writer, record), -ENOENT);
    ASSERT_CONTAINS(prof_last_error(),
                    scratch_text("%s %d", prof_kind_schema(field->refers_to)->name, UNREGISTERED));
    field_set(record, field, original);
}

Test(writer, names_every_reference_to_something_unregistered)
{
    const prof_field header_fields[] = {
        {"thread", PROF_FIELD_U32, PROF_KIND_THREAD, offsetof(prof_record, thread)},
        {"agent", PROF_FIELD_U32, PROF_KIND_AGENT, offsetof(prof_record, agent)}};
    const char *store = scratch_path("store");
    prof_writer *writer = NULL;
    ASSERT_OK(prof_writer_open(WRITER_OPTS(.store = store), &writer));
    struct generator generator = {.rng = {1}};
    size_t accepted = 0;
    for (uint32_t kind = 0; kind < TALLY_KINDS; kind++) {
        const prof_schema *schema = prof_kind_schema(kind);
        if (!schema)
            continue;
        prof_record *record = generate_record(&generator, kind);
        for (size_t i = 0; i < COUNT_OF(header_fields); i++)
            assert_reference_checked(writer, record, &header_fields[i]);
        for (uint32_t i = 0; i < schema->field_count; i++)
            if (schema->fields[i].refers_to)
                assert_reference_checked(writer, record, &schema->fields[i]);
        ASSERT_OK(prof_writer_put(writer, record));
        accepted++;
    }
    ASSERT_OK(prof_writer_close(writer));
    ASSERT_EQ(trace_length(trace_of_store(store, NULL)), accepted);
}

Test(writer, ids_belong_to_one_kind_and_one_writer_and_only_accepted_ones_count)
{
    prof_writer *other = open_writer(WRITER_OPTS(.store = scratch_path("other")), 2);
    prof_writer *writer = open_writer(WRITER_OPTS(.store = scratch_path("store")), 1);
    prof_track_info track = {HEADER(prof_track_info, TRACK, 0), .id = 2, .name = "track"};
    prof_thread_info thread = {HEADER(prof_thread_info, THREAD, 0), .id = 2,
                               .process = UNREGISTERED};
    prof_region region = make_region(2, "region", 1, 2);
    ASSERT_OK(prof_writer_put(other, &region.header));
    ASSERT_OK(prof_writer_put(writer, &track.header));
    ASSERT_FAILS(prof_writer_put(writer, &thread.header), -ENOENT);
    ASSERT_FAILS(prof_writer_put(writer, &region.header), -ENOENT);
    thread.process = 1;
    ASSERT_OK(prof_writer_put(writer, &thread.header));
    ASSERT_OK(prof_writer_put(writer, &region.header));
    ASSERT_OK(prof_writer_close(writer));
    ASSERT_OK(prof_writer_close(other));
    ASSERT_TEXT(trace_names(trace_of_store(scratch_path("store"), NULL)), "region");
}

Test(writer, a_malformed_record_is_refused_and_changes_nothing)
{
    prof_region bad[7];
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        bad[i] = make_region(1, "bad", 1000, 2000);
    bad[0].header.kind = 0;
    bad[1].header.kind = UINT16_MAX;
    bad[2].name = NULL;
    bad[3].end_ns = 999;
    bad[4].arg_count = bad[5].arg_count = bad[6].arg_count = 1;
    bad[5].args = &(prof_arg){.key = NULL, .type = PROF_ARG_INT};
    bad[6].args = &(prof_arg){.key = "key", .type = PROF_ARG_STRING + 1};
    prof_track_info without_id = {HEADER(prof_track_info, TRACK, 0), .name = "track"};

    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    put_region_on(writer, 1, "before", 10, 20);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(prof_writer_put(writer, &bad[i].header), -EINVAL);
    ASSERT_FAILS(prof_writer_put(writer, &without_id.header), -EINVAL);
    ASSERT_FAILS(prof_writer_put(writer, NULL), -EINVAL);
    put_region_on(writer, 1, "after", 30, 40);
    ASSERT_OK(prof_writer_close(writer));

    struct trace *trace = trace_of_store(store, NULL);
    prof_region after = make_region(1, "after", 30, 40);
    ASSERT_TEXT(trace_names(trace), "before after");
    assert_same_record(trace_event(trace, "after"), &after.header);
    ASSERT_EQ(trace_count(trace, PROF_KIND_LOSS), 0);
}

Test(writer, takes_records_up_to_the_limits_and_refuses_larger_ones)
{
    static char text[LONGEST_TEXT + 2];
    static prof_arg numbers[MOST_ARGUMENTS + 1];
    memset(text, 'x', LONGEST_TEXT + 1);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (prof_arg){"number", PROF_ARG_UINT, {.u = i}};
    const prof_arg long_text = {"text", PROF_ARG_STRING, {.s = text + 1}};
    const prof_arg texts[] = {long_text, long_text, long_text, long_text, long_text};

    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    prof_region region = make_region(1, text, 1, 2);
    ASSERT_FAILS(prof_writer_put(writer, &region.header), -E2BIG);
    region.name = text + 1;
    region.args = texts;
    region.arg_count = COUNT_OF(texts);
    ASSERT_FAILS(prof_writer_put(writer, &region.header), -E2BIG);
    region.args = numbers;
    region.arg_count = MOST_ARGUMENTS + 1;
    ASSERT_FAILS(prof_writer_put(writer, &region.header), -E2BIG);
    region.arg_count = MOST_ARGUMENTS;
    ASSERT_OK(prof_writer_put(writer, &region.header));
    ASSERT_OK(prof_writer_close(writer));
    assert_same_record(trace_event(trace_of_store(store, NULL), region.name), &region.header);
}

Test(writer, copies_names_that_come_from_one_reused_buffer)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    char name[] = "?";
    for (const char *letter = "abacc"; *letter; letter++) {
        name[0] = *letter;
        put_region_on(writer, 1, name, 1, 2);
    }
    name[0] = '?';
    ASSERT_OK(prof_writer_close(writer));
    ASSERT_TEXT(trace_names(trace_of_store(store, NULL)), "a b a c c");
}

Test(writer, a_repeated_description_replaces_the_earlier_one)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 0);
    for (const char *const *name = STRINGS("first", "second", "last"); *name; name++) {
        prof_track_info track = {HEADER(prof_track_info, TRACK, 0), .id = 3, .name = *name};
        prof_metadata_info fact = {HEADER(prof_metadata_info, METADATA, 0), "key", *name};
        ASSERT_OK(prof_writer_put(writer, &track.header));
        ASSERT_OK(prof_writer_put(writer, &fact.header));
        ASSERT_OK(prof_writer_flush(writer));
    }
    ASSERT_OK(prof_writer_close(writer));
    struct trace *trace = trace_of_store(store, NULL);
    ASSERT_TEXT(record_name(trace_description(trace, PROF_KIND_TRACK, 3)), "last");
    ASSERT_TEXT(trace_metadata(trace, "key"), "last");
}

TEST_EACH_LAYOUT(writer, flush_makes_records_visible_and_close_completes)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store, .store_layout = layout), 2);
    for (uint32_t round = 1; round <= 4; round++) {
        put_region_on(writer, 1 + round % 2, "region", round, round);
        ASSERT_OK(prof_writer_flush(writer));
        ASSERT_OK(prof_writer_flush(writer));
        ASSERT_EQ(tally_store(store).events, round);
        ASSERT_EQ(only_part(store).state, PROF_PART_RUNNING);
    }
    put_region_on(writer, 1, "region", 5, 5);
    ASSERT_OK(prof_writer_close(writer));
    ASSERT_EQ(tally_store(store).events, 5);
    ASSERT_EQ(only_part(store).state, PROF_PART_COMPLETE);
}

enum {
    THREADS = 4,
    REGIONS_EACH = 10000
};

struct writers {
    const char *store;
    prof_writer *shared; /* NULL if each thread opens its own */
    atomic_uint started;
};

static void *write_regions(void *argument)
{
    struct writers *writers = argument;
    uint32_t thread = ++writers->started;
    prof_writer *writer = writers->shared;
    if (!writer)
        writer = open_writer(WRITER_OPTS(.store = writers->store, .run = "together"), THREADS);
    for (uint64_t i = 0; i < REGIONS_EACH; i++) {
        put_region_on(writer, thread, "region", i, i + thread);
        if (i == REGIONS_EACH / 2)
            REQUIRE(prof_writer_flush(writer) == 0);
    }
    if (!writers->shared)
        REQUIRE(prof_writer_close(writer) == 0);
    return NULL;
}

static void assert_all_written(const char *store, uint32_t parts)
{
    ASSERT_EQ(count_runs(store), 1);
    ASSERT_EQ(tally_store(store).states[PROF_PART_COMPLETE], parts);
    for (uint32_t thread = 1; thread <= THREADS; thread++) {
        struct trace *trace =
            trace_of_store(store, QUERY(.kinds = PROF_KINDS_EVENTS, .thread = thread));
        ASSERT_EQ(trace_length(trace), REGIONS_EACH);
        for (uint64_t i = 0; i < REGIONS_EACH; i++) {
            prof_region expected = make_region(thread, "region", i, i + thread);
            assert_same_record(trace_at(trace, i), &expected.header);
        }
    }
}

Test(writer, threads_may_share_one)
{
    struct writers writers = {.store = scratch_path("store")};
    writers.shared = open_writer(WRITER_OPTS(.store = writers.store), THREADS);
    run_threads(THREADS, write_regions, &writers);
    ASSERT_OK(prof_writer_close(writers.shared));
    assert_all_written(writers.store, 1);
}

Test(writer, threads_with_one_each_form_one_run)
{
    struct writers writers = {.store = scratch_path("store")};
    run_threads(THREADS, write_regions, &writers);
    assert_all_written(writers.store, THREADS);
}

static void put_batch(const prof_batch *batch, void *writer)
{
    PROF_BATCH_FOREACH (record, batch)
        REQUIRE(prof_writer_put(writer, record) == 0);
}

Test(writer, takes_the_records_of_a_callback_or_a_reader_as_they_are)
{
    prof_writer *live = NULL;
    prof_writer *later = NULL;
    ASSERT_OK(prof_writer_open(WRITER_OPTS(.store = scratch_path("live")), &live));
    ASSERT_OK(prof_writer_open(WRITER_OPTS(.store = scratch_path("later")), &later));
    struct recording recording = recording_start();
    ASSERT_OK(prof_session_stop(recording.session));
    ASSERT_OK(prof_buffer_create(recording.session,
                                 BUFFER_OPTS(.callback = put_batch, .user = live), NULL));
    ASSERT_OK(prof_session_start(recording.session));
    PROF_BEGIN("left open");
    prof_arg_string("mesh", "fine");
    run_threads(2, mark_on_thread, "mark");
    prof_range_end(prof_range_begin("range", "io"));
    struct trace *recorded = recording_finish(recording);
    read_store(recording.store, NULL, NULL, put_batch, later);
    ASSERT_OK(prof_writer_close(live));
    ASSERT_OK(prof_writer_close(later));

    ASSERT_EQ(recording.listener->events, 4);
    assert_same_records(trace_of_store(scratch_path("live"), NULL), recorded, PROF_KINDS_EVENTS);
    assert_same_records(trace_of_store(scratch_path("later"), NULL), recorded, PROF_KINDS_EVENTS);
}

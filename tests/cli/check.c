#include "support/command.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 20000
};

static void make_long_store(const char *run)
{
    prof_writer *writer = open_part_of(run, 3, PROF_LAYOUT_LOG);
    put_thread(writer, 9, "a thread to lose");
    for (uint64_t i = 0; i < STEPS; i++) {
        PUT(writer, prof_region, PROF_KIND_REGION, 9, .name = "step", .start_ns = i * i,
            .end_ns = i * i + i);
        if (i % 2000 == 0)
            ASSERT_OK(prof_writer_flush(writer));
    }
    close_part(writer);
}

/* At `text`, or else in the middle. Gives the file's path. */
static const char *flip_a_bit(const char *text)
{
    const char *path = only_match(scratch_text("%s/*/*/data.log", the_store()));
    size_t size = 0;
    char *bytes = read_file(path, &size);
    char *at = text ? memmem(bytes, size, text, strlen(text)) : bytes + size / 2;
    REQUIRE(at);
    *at ^= 4;
    write_file(path, bytes, size);
    free(bytes);
    return path;
}

static const char *json_of_store(const char *command, const char *store)
{
    return output_of(PROF(command, "--format", "json", store));
}

Test(check, passes_a_sound_store)
{
    make_solver_store();
    ASSERT_CONTAINS(TEXT_OF("check"), "no damage");
    ASSERT_TEXT(jq(JSON_OF("check"), "[.damaged, .complete, .records, .problems]"),
                "[false,true,7,[]]");
}

Test(check, names_the_damaged_file)
{
    make_long_store("job");
    const char *path = flip_a_bit(NULL);
    struct outcome outcome = PROF("check", the_store());
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.out, path);
    ASSERT_CONTAINS(outcome.out, "saved");

    struct outcome report = PROF("report", "--format", "json", the_store());
    ASSERT_TEXT(jq(output_of(report), "[.complete, .records > 15000, .records < 20000]"),
                "[false,true,true]");
    ASSERT_CONTAINS(report.err, "damaged");
}

Test(check, reads_the_older_runs_too)
{
    make_long_store("old");
    flip_a_bit(NULL);
    make_solver_store();
    struct outcome outcome = PROF("check", "--format", "json", the_store());
    assert_exit_status(outcome, 1);
    ASSERT_TEXT(jq(outcome.out, "[.runs, (.problems[0] | .run, .type)]"),
                "[2,\"run-old\",\"damaged\"]");
    ASSERT_CONTAINS(TEXT_OF("check", "--run", "job"), "no damage");
}

static void assert_saved_whole(void)
{
    const char *saved = scratch_path("saved.prof");
    assert_exit_status(PROF("check", the_store(), "-o", saved), 1);
    assert_exit_status(PROF("check", saved), 0);
    static const char filter[] = "[.run, .regions, .records, .dropped]";
    const char *report = json_of_store("report", saved);
    ASSERT_TEXT(jq(report, filter), jq(JSON_OF("report"), filter));
    ASSERT_TEXT(jq(report, ".records > 15000"), "true");
}

Test(check, saves_what_is_left)
{
    make_long_store("job");
    flip_a_bit(NULL);
    assert_saved_whole();
    ASSERT_TEXT(jq(json_of_store("info", scratch_path("saved.prof")), ".parts[0].rank"), "3");
}

Test(check, saves_events_whose_thread_description_is_lost)
{
    make_long_store("job");
    flip_a_bit("a thread to lose");
    assert_saved_whole();
}

/* Numbers get 7, ids 1 and texts the field's name, so a kind needs no code here. */
static void put_filled_in(prof_writer *writer, uint32_t kind, bool with_references)
{
    static const uint64_t numbers[] = {7, 7};
    const prof_schema *schema = prof_kind_schema(kind);
    if (!schema)
        return;
    char *record = calloc(1, schema->struct_size);
    REQUIRE(record);
    const prof_record header = {
        .size = schema->struct_size, .kind = (uint16_t)kind, .thread = with_references};
    memcpy(record, &header, sizeof header);
    for (const prof_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        char *at = record + field->offset;
        if (field->type == PROF_FIELD_U32)
            memcpy(at, &(uint32_t){!field->refers_to || with_references}, sizeof(uint32_t));
        else if (field->type == PROF_FIELD_U64 || field->type == PROF_FIELD_TIME)
            memcpy(at, numbers, sizeof *numbers);
        else if (field->type == PROF_FIELD_DOUBLE)
            memcpy(at, &(double){7}, sizeof(double));
        else if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT)
            memcpy(at, &field->name, sizeof(const char *));
        else if (field->type == PROF_FIELD_U64S || field->type == PROF_FIELD_BYTES)
            memcpy(at, (uint64_t[]){(uintptr_t)numbers, COUNT_OF(numbers)}, 2 * sizeof(uint64_t));
    }
    int err = prof_writer_put(writer, (const prof_record *)record);
    free(record);
    ASSERT_OK(err);
}

static uint64_t kinds_in(const char *store)
{
    prof_reader *reader = NULL;
    prof_cursor *cursor = NULL;
    ASSERT_OK(prof_reader_open(store, NULL, &reader));
    ASSERT_OK(prof_cursor_open(reader, NULL, &cursor));
    uint64_t kinds = 0;
    for (const prof_batch *batch = NULL; !prof_cursor_next(cursor, &batch) && batch;) {
        PROF_BATCH_FOREACH (record, batch)
            kinds |= PROF_KIND_BIT(record->kind);
    }
    prof_cursor_close(cursor);
    prof_reader_close(reader);
    return kinds;
}

Test(check, saves_every_kind_of_record)
{
    prof_writer *writer = open_part();
    for (uint32_t kind = PROF_KIND_NODE; kind < 64; kind++)
        put_filled_in(writer, kind, false);
    for (uint32_t kind = 1; kind < PROF_KIND_SUMMARY; kind++)
        put_filled_in(writer, kind, true);
    close_part(writer);

    const char *saved = scratch_path("saved.prof");
    assert_exit_status(PROF("check", the_store(), "-o", saved), 0);
    ASSERT_EQ(kinds_in(saved), kinds_in(the_store()));
    ASSERT_TEXT(jq(json_of_store("info", saved), "[.kinds[]] | unique"), "[1]");
    const char *report = json_of_store("report", saved);
    ASSERT_TEXT(report, JSON_OF("report"));
    ASSERT_TEXT(
        jq(report, "[.api_calls, .hot_spots, .kernel_counters, .functions, .sources | length]"),
        "[1,1,1,1,1]");
}

Test(check, saves_to_no_existing_path)
{
    make_solver_store();
    struct outcome outcome = PROF("check", the_store(), "-o", the_store());
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, "exists already");
    ASSERT_TEXT(jq(JSON_OF("info"), ".records"), "7");
}

Test(check, says_why_it_cannot_save)
{
    make_solver_store();
    write_file(scratch_path("file"), "", 0);
    struct outcome outcome = PROF("check", the_store(), "-o", scratch_path("file/saved.prof"));
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, "cannot save to");
}

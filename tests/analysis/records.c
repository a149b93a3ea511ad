/* Scans and exports. */
#include "opening.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct listing {
    prof_analysis *analysis;
    const char *text;
    uint64_t pairs[8];
    size_t count;
};

static int list_event(const prof_resolved_event *event, void *user)
{
    struct listing *listing = user;
    const prof_thread_info *thread = (const prof_thread_info *)prof_analysis_description(
        listing->analysis, PROF_KIND_THREAD, event->record->thread);
    listing->text = scratch_text("%s%s%s %" PRIu64 "-%" PRIu64 " %" PRId32 " %s", listing->text,
                                 listing->count ? ", " : "", event->name, event->start_ns,
                                 event->end_ns, event->rank, thread->name);
    listing->pairs[listing->count++ % COUNT_OF(listing->pairs)] = event->pair;
    return 0;
}

static struct listing list_events(const prof_analysis_opts *opts, uint64_t kinds)
{
    struct listing listing = {open_analysis(opts), .text = ""};
    ASSERT_OK(prof_analysis_scan(listing.analysis, kinds, list_event, &listing));
    cr_assert_null(prof_analysis_description(listing.analysis, PROF_KIND_THREAD, 1));
    prof_analysis_close(listing.analysis);
    return listing;
}

Test(records, come_by_their_starts_and_count_from_the_first)
{
    make_solver_store();
    ASSERT_TEXT(list_events(OPTS(.categories = "cpu,io"), 0).text,
                "solve 1000-5000 -1 main, solve 2000-5000 -1 worker, solve 6000-8000 -1 main, "
                "write 8000-9000 -1 main");
    ASSERT_TEXT(list_events(OPTS(.threads = "worker", .from_ns = 2500, .until_ns = 4000), 0).text,
                "solve 2500-4000 -1 worker");
}

Test(records, take_their_names_from_descriptions)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 4, .name = "axpy");
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 50, .end_ns = 70, .kernel = 4);
    put_region(writer, "step", 0, 10, 90);
    close_part(writer);
    ASSERT_TEXT(list_events(NULL, PROF_KIND_BIT(PROF_KIND_DISPATCH)).text, "axpy 40-60 -1 main");
}

Test(records, are_written_and_read_across_changes_of_directory)
{
    ASSERT_EQ(chdir(scratch_dir()), 0);
    prof_writer *writer = open_writer(WRITER_OPTS(.store = "written"), 1);
    prof_session *session = NULL;
    ASSERT_OK(prof_session_create(
        &(prof_session_opts){.size = sizeof(prof_session_opts), .store = "recorded"}, &session));
    ASSERT_EQ(chdir("/"), 0);
    put_region(writer, "step", 0, 10, 90);
    close_part(writer);
    ASSERT_OK(prof_session_start(session));
    PROF_BEGIN("step");
    PROF_END();
    ASSERT_OK(prof_session_destroy(session));

    for (const char *const *store = STRINGS("written", "recorded"); *store; store++) {
        struct listing listing = {.text = ""};
        ASSERT_EQ(chdir(scratch_dir()), 0);
        ASSERT_OK(prof_analysis_open(*store, NULL, &listing.analysis));
        ASSERT_EQ(chdir(*store), 0);
        ASSERT_OK(prof_analysis_scan(listing.analysis, 0, list_event, &listing));
        ASSERT_CONTAINS(listing.text, "step");
        cr_assert_null(prof_analysis_note_at(listing.analysis, 0));
        ASSERT_FAILS(prof_analysis_export(listing.analysis, "csv", "inside"), -EINVAL);
        prof_analysis_close(listing.analysis);
    }
}

static int keep_property(const prof_resolved_event *event, void *user)
{
    struct listing *listing = user;
    const prof_agent_info *agent = (const prof_agent_info *)prof_analysis_description(
        listing->analysis, PROF_KIND_AGENT, event->record->agent);
    listing->text = agent->properties[0].value.s;
    /* Only a text that the analysis keeps has the address of an equal name. */
    return listing->text != event->name;
}

Test(records, the_texts_of_a_description_outlast_the_scan)
{
    prof_writer *writer = open_part();
    const prof_arg property = {"model", PROF_ARG_STRING, {.s = "vector"}};
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 1, .type = PROF_AGENT_GPU,
        .properties = &property, .property_count = 1);
    PUT_ON(writer, 1, prof_dispatch, PROF_KIND_DISPATCH, 1, .end_ns = 70, .name = "vector");
    close_part(writer);
    struct listing listing = {.analysis = open_analysis(NULL)};
    ASSERT_OK(prof_analysis_scan(listing.analysis, 0, keep_property, &listing));
    ASSERT_TEXT(listing.text, "vector");
    prof_analysis_close(listing.analysis);
}

static void put_message(prof_writer *writer, uint32_t operation, uint32_t peer, uint32_t tag,
                        uint64_t start_ns)
{
    PUT(writer, prof_message_record, PROF_KIND_MESSAGE, 1, .start_ns = start_ns,
        .end_ns = start_ns + 10, .name = "call", .operation = operation, .peer = peer, .tag = tag);
}

Test(records, a_message_shares_a_number_with_its_other_end)
{
    prof_writer *writer = open_part_of("job", 0, PROF_LAYOUT_AUTO);
    put_message(writer, PROF_MESSAGE_SEND, 1, 7, 100);
    put_message(writer, PROF_MESSAGE_SEND, 1, 8, 200);
    close_part(writer);
    writer = open_part_of("job", 1, PROF_LAYOUT_AUTO);
    put_message(writer, PROF_MESSAGE_RECEIVE, 0, 8, 300);
    put_message(writer, PROF_MESSAGE_RECEIVE, 0, 7, 400);
    close_part(writer);

    const struct listing both = list_events(NULL, 0);
    ASSERT_TEXT(both.text,
                "call 0-10 0 main, call 100-110 0 main, call 200-210 1 main, call 300-310 1 main");
    cr_assert(both.pairs[0] && both.pairs[1] && both.pairs[0] != both.pairs[1]);
    ASSERT_EQ(both.pairs[3], both.pairs[0]);
    ASSERT_EQ(both.pairs[2], both.pairs[1]);
    const struct listing one = list_events(OPTS(.ranks = "1"), 0);
    ASSERT_EQ(one.count, 2);
    ASSERT_EQ(one.pairs[0] | one.pairs[1], 0);
}

static int ask_for_too_much(const prof_resolved_event *event, void *analysis)
{
    (void)event;
    prof_table_row row = {.size = sizeof row};
    ASSERT_FAILS(prof_analysis_row_at(analysis, "regions", 0, &row), -EBUSY);
    ASSERT_FAILS(prof_analysis_scan(analysis, 0, ask_for_too_much, analysis), -EBUSY);
    return 42;
}

Test(records, a_callback_ends_the_scan_and_cannot_start_another)
{
    make_solver_store();
    prof_analysis *analysis = open_analysis(NULL);
    ASSERT_EQ(prof_analysis_scan(analysis, 0, ask_for_too_much, analysis), 42);
    ASSERT_FAILS(prof_analysis_scan(analysis, PROF_KIND_BIT(PROF_KIND_THREAD), list_event, NULL),
                 -EINVAL);
    prof_table_row row = {.size = sizeof row};
    ASSERT_OK(prof_analysis_row_at(analysis, "regions", 0, &row));
    prof_analysis_close(analysis);
}

Test(exports, are_those_of_the_command_and_come_with_notes)
{
    prof_writer *writer = open_part();
    put_solver(writer);
    put_loss(writer, 1, PROF_LOSS_FULL, 7);
    close_part(writer);
    prof_analysis *analysis = open_analysis(NULL);
    const char *path = scratch_path("run.json");
    ASSERT_OK(prof_analysis_export(analysis, " Chrome", path));
    char *written = read_file(path, NULL);
    ASSERT_TEXT(written, TEXT_OF("export", "--to", "chrome", "-o", "-"));
    free(written);
    ASSERT_CONTAINS(prof_analysis_note_at(analysis, 0), "7 events");
    cr_assert_null(prof_analysis_note_at(analysis, 1));

    ASSERT_FAILS(prof_analysis_export(analysis, "svg", path), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "svg");
    ASSERT_FAILS(prof_analysis_export(analysis, "csv", scratch_text("%s/x", the_store())), -EINVAL);
    ASSERT_EQ(count_matches(scratch_path(".prof-*")), 0);
    prof_analysis_close(analysis);
}

static void assert_notes_are_of_a_broken_job(prof_analysis *analysis)
{
    ASSERT_CONTAINS(prof_analysis_note_at(analysis, 0), "killed by signal 11");
    ASSERT_CONTAINS(prof_analysis_note_at(analysis, 1), "1 of 2 ranks is missing");
}

Test(exports, and_scans_tell_of_a_killed_process_and_a_missing_rank)
{
    prof_writer *writer = open_part_from(WRITER_OPTS(.store = the_store()),
                                         (struct origin){.rank_count = 2, .threads = 1});
    put_region(writer, "step", 0, 10, 90);
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = "prof.exit",
        .value = "signal 11");
    close_part(writer);
    struct listing listing = {open_analysis(NULL), .text = ""};
    ASSERT_OK(prof_analysis_scan(listing.analysis, 0, list_event, &listing));
    assert_notes_are_of_a_broken_job(listing.analysis);
    ASSERT_OK(prof_analysis_export(listing.analysis, "csv", scratch_path("csv")));
    assert_notes_are_of_a_broken_job(listing.analysis);
    prof_analysis_close(listing.analysis);
}

Test(exports, and_findings_keep_the_decimal_point_in_any_locale)
{
    const char *locale = scratch_path("de_DE");
    if (RUN("sh", "-c", "localedef -i de_DE -f UTF-8 \"$0\"", locale).status != 0)
        cr_skip_test("localedef cannot make a German locale");
    setenv("LOCPATH", scratch_dir(), 1);
    cr_assert_not_null(setlocale(LC_NUMERIC, "de_DE"));
    prof_writer *writer = open_part();
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .name = "load", .value = 0.3);
    put_region(writer, "step", 0, 0, 15000000);
    close_part(writer);

    prof_analysis *analysis = open_analysis(NULL);
    ASSERT_OK(prof_analysis_export(analysis, "chrome", scratch_path("run.json")));
    prof_table_row row = {.size = sizeof row};
    ASSERT_OK(prof_analysis_row_at(analysis, "findings", 0, &row));
    ASSERT_CONTAINS(prof_table_cell(&row, "message")->value.s, "15.0 ms");
    prof_analysis_close(analysis);
    char *written = read_file(scratch_path("run.json"), NULL);
    ASSERT_CONTAINS(written, "\"value\":0.3}");
    free(written);
    ASSERT_TEXT(scratch_text("%.1f", 0.5), "0,5");
}

/* The command line, and the exit status. */
#include "support/command.h"

#include <string.h>

static void assert_refused(struct outcome outcome, const char *reason)
{
    assert_exit_status(outcome, 2);
    ASSERT_CONTAINS(outcome.err, reason);
    ASSERT_TEXT(outcome.out, "");
}

Test(usage, version)
{
    ASSERT_TEXT(output_of(PROF("--version")), scratch_text("prof %d.%d.%d\n", PROF_VERSION_MAJOR,
                                                           PROF_VERSION_MINOR, PROF_VERSION_PATCH));
}

/* Those that the overview lists, up to a NULL. */
static const char *const *command_names(void)
{
    static const char *names[32];
    size_t count = 0;
    const char *line = strstr(output_of(PROF("help")), "Commands:\n");
    REQUIRE(line);
    for (line = strchr(line, '\n'); line[1] == ' ' && count + 1 < COUNT_OF(names);
         line = strchr(line + 1, '\n'))
        names[count++] = scratch_text("%.*s", (int)strcspn(line + 3, " "), line + 3);
    ASSERT_LE(11, count);
    return names;
}

Test(usage, every_command_has_help_with_an_example)
{
    ASSERT_TEXT(output_of(PROF("--help")), output_of(PROF("help")));
    for (const char *const *name = command_names(); *name; name++) {
        const char *help = output_of(PROF(*name, "--help"));
        ASSERT_CONTAINS(help, scratch_text("Examples:\n  prof %s", *name));
        ASSERT_TEXT(output_of(PROF("help", *name)), help);
        ASSERT_LE(longest_line(output_on_terminal(STRINGS(*name, "-h"), 80, 24)), 80);
    }
}

/* Each word of the text that is an option. */
static void assert_options_are_in(const char *text, const char *other)
{
    for (const char *at = strstr(text, " --"); at; at = strstr(at + 1, " --"))
        ASSERT_CONTAINS(
            other,
            scratch_text("%.*s", (int)strspn(at + 1, "-abcdefghijklmnopqrstuvwxyz"), at + 1));
}

Test(usage, the_manual_page_is_clean_and_has_every_option)
{
    if (RUN("sh", "-c", "command -v mandoc").status)
        cr_skip_test("mandoc is not installed");
    const char *source = output_of(PROF("help", "--man"));
    const char *path = scratch_path("prof.1");
    write_file(path, source, strlen(source));
    ASSERT_TEXT(output_of(RUN("mandoc", "-T", "lint", "-W", "style", path)), "");

    /* Bold and underlined letters are struck over. */
    const char *page =
        output_of(RUN("sh", "-c", "mandoc -T ascii -O width=999 \"$0\" | sed 's/.\b//g'", path));
    for (const char *const *name = command_names(); *name; name++) {
        const char *help = output_of(PROF(*name, "--help"));
        const char *example = strstr(help, "Examples:\n") + strlen("Examples:\n");
        ASSERT_CONTAINS(page, scratch_text("%.*s", (int)strcspn(example, "\n"), example));
        assert_options_are_in(help, page);
    }
}

Test(usage, every_command_suggests_an_option)
{
    for (const char *const *name = command_names(); *name; name++) {
        bool is_run = strcmp(*name, "run") == 0;
        assert_refused(PROF(*name, is_run ? "--outptu" : "--hlep"),
                       is_run ? "--output" : "mean --help?");
    }
    make_solver_store();
    assert_refused(PROF(the_store()), "as in: prof report ");
}

Test(usage, options_go_anywhere_and_in_any_case)
{
    make_solver_store();
    const char *expected = JSON_OF("report", "--sort", "calls");
    ASSERT_TEXT(output_of(PROF("report", the_store(), "--format=JSON", "--sort", " Calls ")),
                expected);
    ASSERT_TEXT(output_of(PROF("Report", "-f", "Json", "--SORT=calls", "--", the_store())),
                expected);
}

Test(usage, the_window_and_the_format_go_by_either_name)
{
    make_solver_store();
    ASSERT_TEXT(JSON_OF("report", "--to", "2us"), JSON_OF("report", "--until", "2us"));
    ASSERT_TEXT(TEXT_OF("export", "-f", "folded", "-o", "-"),
                TEXT_OF("export", "--to", "folded", "-o", "-"));
    assert_refused(PROF("top", "--to", "1s", "x"), "top has no option --to");
}

Test(usage, misspellings_get_the_nearest_match)
{
    assert_refused(PROF("reprot", "x"), "'reprot' (did you mean report?)");
    assert_refused(PROF("help", "stack"), "(did you mean stacks?)");
    assert_refused(PROF("report", "--fromat=json", "x"), "--fromat (did you mean --format?)");
    assert_refused(PROF("report", "-tree", "x"), "(did you mean --tree?)");
    assert_refused(PROF("report", "--format", "jsno", "x"), "'jsno' (did you mean json?)");
    assert_refused(PROF("info", "--format", "yaml", "x"), "'yaml'; it is one of: text, json");
}

Test(usage, the_words_of_other_tools_lead_to_ours)
{
    assert_refused(PROF("record", "x"), "(did you mean run?)");
    assert_refused(PROF("report", "--html", "x"), "(did you mean --format?)");
    assert_refused(PROF("diff", "--threshold", "5", "x"), "(did you mean --fail-above?)");
    assert_refused(PROF("export", "--to", "JSON", "x"), "(did you mean chrome?)");
    assert_refused(PROF("export", "--to", "html", "x"), "prof report -o report.html x");
    assert_refused(PROF("run", "--omp", "true"), "--openmp");
}

Test(usage, ranks_are_selected_as_prof_run_spells_them)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_region(writer, "solve", 0, 0, 10);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report", "--ranks", "1-"), ".records"), "2");
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "All"), ".records"), "3");
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "0-:2"), "[.ranks[].rank]"), "[0,2]");
    assert_exit_status(PROF("report", "--rank", "0-:0", the_store()), 2);
}

Test(usage, a_comparison_is_no_page)
{
    make_solver_store();
    struct outcome outcome = PROF("diff", "-o", scratch_path("x.html"), the_store(), the_store());
    assert_exit_status(outcome, 2);
    ASSERT_CONTAINS(outcome.err, "writes no HTML");
}

Test(usage, htm_is_an_extension_of_html)
{
    make_solver_store();
    TEXT_OF("report", "-o", scratch_path("page.htm"));
    ASSERT_TEXT(output_of(RUN("head", "-n", "1", scratch_path("page.htm"))), "<!doctype html>\n");
}

Test(usage, a_folder_inside_a_store_leads_to_the_store)
{
    make_solver_store();
    struct outcome outcome = run_in_shell("\"$0\" report \"$1\"/run-*/main/");
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, scratch_text("inside a store; name %s,", the_store()));
}

Test(usage, wrong_usage_is_named)
{
    assert_refused(RUN(PROF_COMMAND), "a command is needed");
    assert_refused(PROF("report"), "needs a STORE");
    assert_refused(PROF("report", "a", "b\033"), "unexpected argument 'b\\x1b'");
    assert_refused(PROF("report", "x", "--top"), "--top needs a value");
    assert_refused(PROF("report", "x", "--tree=yes"), "--tree takes no value");
    assert_refused(PROF("report", "x", "--rank", "1", "--rank", "2"), "given twice");
    assert_refused(PROF("report", "x", "--top", "-1"), "--top cannot be '-1'");
    assert_refused(PROF("report", "x", "--top", "99999999999999999999"), "--top cannot be");
    assert_refused(PROF("report", "x", "--rank", "3-1"), "--rank cannot be '3-1'");
    assert_refused(PROF("report", "x", "--from", "2 weeks"), "--from cannot be '2 weeks'");
    assert_refused(PROF("report", "x", "--from", "2s", "--to", "1s"), "window is empty");
    assert_refused(PROF("top", "x", "--interval", "0"), "at least 1 ms");
}

Test(usage, a_missing_store_is_a_failure)
{
    struct outcome outcome = PROF("report", the_store());
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, the_store());
}

Test(usage, a_closed_pipe_ends_the_command_quietly)
{
    prof_writer *writer = open_part();
    for (unsigned i = 0; i < 5000; i++)
        put_region(writer, scratch_text("region %u", i), 0, 0, i);
    close_part(writer);
    struct outcome outcome = run_in_shell("\"$0\" report -f json \"$1\" | head -n 1");
    ASSERT_TEXT(output_of(outcome), "{\n");
    ASSERT_TEXT(outcome.err, "");
}

Test(usage, a_failed_write_is_a_failure)
{
    make_solver_store();
    for (const char *const *name = STRINGS("report", "info", "check", "stacks", "top"); *name;
         name++) {
        struct outcome outcome = run_in_shell(scratch_text("\"$0\" %s \"$1\" >/dev/full", *name));
        assert_exit_status(outcome, 1);
        ASSERT_CONTAINS(outcome.err, "cannot write to standard output: No space left");
    }
}

/* Where output goes: files, pipes, and the progress line. */
#include "support/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void make_store_of_many_names(void)
{
    prof_writer *writer = open_part();
    for (unsigned i = 0; i < 20000; i++)
        put_region(writer, scratch_text("region %u", i % 2000), 0, i, i + 1);
    close_part(writer);
}

static const char *listing(const char *folder)
{
    return output_of(RUN("ls", "-A", folder));
}

Test(output, a_file_gets_what_a_pipe_would)
{
    make_solver_store();
    const char *path = scratch_path("report.JSON");
    ASSERT_TEXT(TEXT_OF("report", "-o", path), "");
    ASSERT_TEXT(output_of(RUN("cat", path)), JSON_OF("report"));
    ASSERT_TEXT(TEXT_OF("report", "--output", path, "--format", "text"), "");
    ASSERT_TEXT(output_of(RUN("cat", path)), TEXT_OF("report", "-o", "-"));
}

Test(output, a_file_has_all_rows_even_from_a_terminal)
{
    make_store_of_many_names();
    const char *path = scratch_path("report.txt");
    ASSERT_TEXT(output_on_terminal(STRINGS("report", "-o", path, the_store()), 60, 24), "");
    ASSERT_EQ(count_of_text(output_of(RUN("cat", path)), "\nregion "), 2001);
}

Test(output, a_failure_leaves_the_old_file)
{
    make_store_of_many_names();
    const char *folder = scratch_path("out");
    const char *path = scratch_text("%s/report.csv", folder);
    output_of(RUN("mkdir", folder));
    write_file(path, "old", 3);
    struct outcome outcome =
        run_in_shell(scratch_text("ulimit -f 8; \"$0\" report -o '%s' \"$1\"", path));
    assert_exit_status(outcome, 1);
    ASSERT_CONTAINS(outcome.err, scratch_text("cannot write to %s: File too large", path));
    assert_exit_status(PROF("report", "-o", path, scratch_path("none")), 1);
    ASSERT_TEXT(output_of(RUN("cat", path)), "old");
    ASSERT_TEXT(listing(folder), "report.csv\n");
}

Test(output, a_place_that_will_not_do_is_named)
{
    make_solver_store();
    for (const char *const *path = STRINGS(scratch_path("no/folder.txt"), the_store(),
                                           scratch_text("%s/report.txt", the_store()));
         *path; path++) {
        struct outcome outcome = PROF("report", "-o", *path, the_store());
        assert_exit_status(outcome, 1);
        ASSERT_CONTAINS(outcome.err, *path);
    }
    ASSERT_TEXT(jq(JSON_OF("info"), ".complete"), "true");
}

Test(output, every_reader_ends_quietly_on_a_closed_pipe)
{
    make_store_of_many_names();
    for (const char *const *words = STRINGS("report", "diff \"$1\"", "info", "check", "stacks",
                                            "export --to csv -o -", "help --man");
         *words; words++) {
        /* The pipe's reader has ended before the command starts. */
        struct outcome outcome =
            run_in_shell(scratch_text("exec 3> >(true); wait $!; \"$0\" %s \"$1\" >&3", *words));
        assert_exit_status(outcome, 0);
        ASSERT_TEXT(outcome.err, "");
    }
}

/* What a line of bash, with $0 and $1 as in run_in_shell(), writes to a terminal that is its $2. */
static const char *shown_by(const char *line, const char *terminal_type)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    REQUIRE(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 30}) == 0);
    output_of(process_run(
        STRINGS("bash", "-o", "pipefail", "-c", line, PROF_COMMAND, the_store(), ptsname(terminal)),
        STRINGS(scratch_text("TERM=%s", terminal_type))));
    static char shown[4096];
    size_t used = 0;
    for (ssize_t got = 0; (got = read(terminal, shown + used, sizeof shown - used)) > 0;)
        used += (size_t)got;
    close(terminal);
    return scratch_text("%.*s", (int)used, shown);
}

/* The export is held up in the middle of its reading, until its pipe is emptied. */
#define SLOW_EXPORT(errors) \
    "\"$0\" export --to csv -o - \"$1\" " errors " | { read -r; sleep 0.6; cat >/dev/null; }"

Test(output, progress_is_shown_on_a_terminal_and_erased)
{
    prof_writer *writer = open_part();
    for (unsigned i = 0; i < 100000; i++)
        put_region(writer, "solve", 0, i, i + 1);
    close_part(writer);

    const char *shown = shown_by(SLOW_EXPORT("2>\"$2\""), "xterm");
    ASSERT_CONTAINS(shown, "% read of ");
    ASSERT_EQ(strcspn(shown, "\033"), 30);
    ASSERT_TEXT(strrchr(shown, '\r'), "\r\033[K");
    cr_assert_null(strchr(shown, '\n'));

    ASSERT_TEXT(shown_by(SLOW_EXPORT("2>\"$2\""), "dumb"), "");
    ASSERT_TEXT(run_in_shell(SLOW_EXPORT("")).err, "");
}

#include "support/command.h"

#include <string.h>

static prof_writer *start_part_with(const char *name)
{
    prof_writer *writer = open_part();
    put_region(writer, name, 1, 100, 200);
    ASSERT_OK(prof_writer_flush(writer));
    return writer;
}

static struct process start_top(void)
{
    return process_start(STRINGS(PROF_COMMAND, "top", "--interval", "20ms", the_store()),
                         STRINGS("COLUMNS=200"));
}

Test(top, follows_parts_that_come_later_and_ends_with_the_last)
{
    prof_writer *first = start_part_with("early");
    struct process top = start_top();
    process_await_output(top, "\nearly ");
    prof_writer *second = start_part_with("late");
    process_await_output(top, "\nlate ");

    put_region(first, "main", 0, 0, 1000);
    close_part(first);
    process_await_output(top, "1 of 2 parts running");
    put_region(second, "late", 1, 200, 250);
    close_part(second);

    const char *output = output_of(process_wait(top));
    ASSERT_EQ(count_of_text(output, "\033"), 0);
    const char *last = strstr(output, ": ended, ");
    cr_assert_not_null(last, "%s", output);
    ASSERT_TEXT(last, ": ended, 4 events\n\n"
                      "region  calls    total    self     mean      p99\n"
                      "main        1  1.00 us  900 ns  1.00 us  1.00 us\n"
                      "late        2   150 ns  150 ns    75 ns   100 ns\n"
                      "early       1   100 ns  100 ns   100 ns   100 ns\n");
}

Test(top, stays_with_its_run)
{
    prof_writer *writer = start_part_with("early");
    struct process top = start_top();
    process_await_output(top, "\nearly ");
    prof_writer *newer = open_part_of("newer", -1, PROF_LAYOUT_AUTO);
    put_solver(newer);
    ASSERT_OK(prof_writer_flush(newer));
    close_part(writer);
    ASSERT_CONTAINS(output_of(process_wait(top)), ": ended, 1 event\n");
    close_part(newer);
}

Test(top, counts_summaries_once)
{
    prof_session *session = start_session(PROF_SESSION_SUMMARY);
    struct process top = start_top();
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < 100; i++) {
            PROF_SCOPE("step");
        }
        ASSERT_OK(prof_session_flush(session));
        process_await_output(top, scratch_text(" %d00 events", round));
    }
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_CONTAINS(output_of(process_wait(top)), ": ended, 300 events\n");
}

Test(top, redraws_on_a_terminal_as_often_as_asked)
{
    prof_writer *writer = start_part_with("early");
    const char *output =
        output_on_terminal(STRINGS("top", "-i", "1ms", "-c", "3", the_store()), 80, 24);
    ASSERT_EQ(count_of_text(output, "\033[H\033[J"), 3);
    ASSERT_EQ(count_of_text(output, "calls/s"), 2);
    close_part(writer);
}

Test(top, does_not_wait_once_its_reader_has_gone)
{
    prof_writer *writer = start_part_with("early");
    struct outcome outcome = run_in_shell("\"$0\" top --interval 1h \"$1\" | head -n 1");
    ASSERT_CONTAINS(output_of(outcome), "running");
    ASSERT_TEXT(outcome.err, "");
    close_part(writer);
}

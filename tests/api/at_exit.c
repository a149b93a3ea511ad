/* Sessions that still run when the process ends. */
#include "helpers/all.h"

/* The program records 1000 regions and a mark on another thread, and leaves a region open. */
static struct tally assert_flushed(const char *ending, const char *printed, int status)
{
    const char *store = scratch_path("store");
    struct outcome outcome = RUN(EXITING_PROGRAM, ending, store);
    assert_exit_status(outcome, status);
    ASSERT_TEXT(outcome.out, printed);
    ASSERT_TEXT(outcome.err, "");
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally_named(&tally, "work"), 1000);
    ASSERT_EQ(tally_named(&tally, "other thread"), 1);
    ASSERT_EQ(tally_named(&tally, "left open"), 1);
    ASSERT_EQ(tally.dropped, 0);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    return tally;
}

Test(at_exit, returning_from_main_flushes)
{
    ASSERT_EQ(assert_flushed("return", "heard 1000\n", 0).open, 1);
}

Test(at_exit, exit_flushes_and_keeps_its_status)
{
    ASSERT_EQ(assert_flushed("exit", "heard 1000\n", 7).open, 1);
}

Test(at_exit, exit_from_another_thread_flushes)
{
    ASSERT_EQ(assert_flushed("exit-from-thread", "heard 1000\n", 7).open, 1);
}

Test(at_exit, the_process_ends_when_its_last_own_thread_does)
{
#ifdef TESTS_UNDER_TSAN
    cr_skip_test("the thread of ThreadSanitizer keeps such a process alive");
#endif
    ASSERT_EQ(assert_flushed("pthread-exit", "heard 1000\n", 0).open, 1);
}

Test(at_exit, threads_that_still_record_do_not_hold_it_up)
{
    assert_flushed("busy-threads", "heard 1000\n", 0);
}

Test(at_exit, a_session_with_only_a_store_records_exit_handlers)
{
    struct tally tally = assert_flushed("store-only", "heard 0\n", 0);
    ASSERT_EQ(tally_named(&tally, "exit handler"), 1);
}

Test(at_exit, a_later_exit_handler_may_still_destroy_the_session)
{
    assert_flushed("destroy-late", "destroyed 0\nheard 1000\n", 0);
}

Test(at_exit, exit_from_a_callback_ends_the_process)
{
    const char *store = scratch_path("store");
    assert_exit_status(RUN(EXITING_PROGRAM, "exit-from-callback", store), 7);
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally_named(&tally, "work"), 1000);
}

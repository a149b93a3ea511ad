/* See programs/exiting.c. A hang fails these by the limit on every process that a test runs. */
#include "programs/exiting.h"
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tally.h"

/* With no timeout and no periodic flush, only the exit's own care ends it and saves the events. */
#define PLAIN "timeout = never; flush-interval = never"

static const char *const settings[] = {
    PLAIN, PLAIN "; store-layout = log", PLAIN "; crash-safe",
    PLAIN
    "; cpu-sample = 1000; counters = process; region-counters = page_faults; causal = regions"};

static void need_libc_allocator(void)
{
    if (SANITIZED)
        cr_skip_test("a sanitizer replaces the allocator");
}

static struct tally run_to_exit(const char *program, const char *way, size_t variant,
                                const char *out)
{
    const char *store = scratch_path("%s-%zu", way, variant);
    struct outcome outcome = RUN(program, way, store, settings[variant]);
    assert_exit_status(outcome, EXITING_STATUS);
    ASSERT_TEXT(outcome.out, out);
    return tally_store(store);
}

static void assert_complete(struct tally tally)
{
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    ASSERT_EQ(tally_named(&tally, "step"), EXITING_REGIONS);
}

Test(exits, from_a_handler_inside_malloc_keep_the_events)
{
    need_libc_allocator();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct tally tally = run_to_exit(EXITING, "in-malloc", i, "");
        ASSERT_EQ(tally_named(&tally, "step"), EXITING_REGIONS);
        ASSERT_EQ(tally_named(&tally, "last"), 1);
    }
}

Test(exits, end_though_no_thread_can_allocate)
{
    need_libc_allocator();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct tally tally = run_to_exit(EXITING_WITH_OWN_ALLOCATOR, "in-malloc", i, "");
        ASSERT_EQ(tally.states[PROF_PART_INTERRUPTED], 1);
    }
}

Test(exits, allocate_nothing_on_the_exiting_thread_and_complete_the_store)
{
    need_libc_allocator();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        assert_complete(run_to_exit(EXITING_WITH_OWN_ALLOCATOR, "plainly", i, "first here\n"));
        assert_complete(run_to_exit(EXITING_WITH_OWN_ALLOCATOR, "in-handler", i, "first here\n"));
    }
}

Test(exits, wait_for_a_slow_callback)
{
    const char *store = scratch_path("store");
    struct outcome outcome = RUN(EXITING, "slowly", store, PLAIN);
    assert_exit_status(outcome, EXITING_STATUS);
    ASSERT_CONTAINS(outcome.out, "delivered");
    assert_complete(tally_store(store));
}

Test(exits, from_a_tools_finalize_end_the_other_tools)
{
    assert_complete(run_to_exit(EXITING, "nested", 0, "exiting here\nfirst here\n"));
}

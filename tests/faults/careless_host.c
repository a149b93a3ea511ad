/* See victims/careless_host.c. */
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Test(careless_host, taking_over_every_descriptor_harms_neither_side)
{
    const char *store = scratch_path("store");
    const char *own_file = scratch_path("own");
    struct outcome outcome = RUN(CARELESS_HOST, "descriptors", store, own_file);
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.err, "");
    size_t size;
    free(read_file(own_file, &size));
    ASSERT_EQ(size, 0);
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    ASSERT_EQ(tally_named(&tally, "after the close"), 1);
}

Test(careless_host, exit_from_a_signal_handler_during_a_start_does_not_hang)
{
    if (SANITIZED)
        cr_skip_test("the sanitizers' own exit handlers are not safe in a signal handler");
    for (int i = 0; i < 20; i++)
        assert_exit_status(RUN(CARELESS_HOST, "restarts", scratch_path("store-%d", i)), 0);
}

Test(careless_host, a_callback_does_not_outlive_the_static_objects_it_made)
{
    assert_exit_status(RUN(CARELESS_HOST, "statics"), 0);
}

static void keep_step(const prof_batch *batch, void *step)
{
    PROF_BATCH_FOREACH (record, batch)
        *(long *)step = strtol(((const prof_metadata_info *)record)->value, NULL, 10);
}

Test(careless_host, metadata_that_changes_all_the_time_stays_within_bounds)
{
    const char *settings[] = {"disk-budget = 1MiB", "summary"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *store = scratch_path("store-%zu", i);
        assert_exit_status(RUN(CARELESS_HOST, "metadata", store, settings[i]), 0);
        prof_reader *reader = open_run(store, NULL);
        prof_part_info part = {.size = sizeof part};
        ASSERT_OK(prof_reader_part_at(reader, 0, &part));
        ASSERT_LE(part.bytes, 1 << 20);
        prof_reader_close(reader);

        long step = 0;
        prof_query query = {.size = sizeof query, .kinds = PROF_KIND_BIT(PROF_KIND_METADATA)};
        read_store(store, NULL, &query, keep_step, &step);
        ASSERT_EQ(step, 399999);
    }
}

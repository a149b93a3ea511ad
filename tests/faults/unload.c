/* dlclose of an instrumented library: its events stay whole, and nothing runs its code again. */
#include "job.h"
#include "support/tally.h"
#include "victims/library.h"

#include <stdlib.h>

enum {
    REGIONS_PER_LOAD = 2 * LIBRARY_REGIONS
};

static void check_texts(const prof_batch *batch, void *count)
{
    PROF_BATCH_FOREACH (record, batch) {
        const prof_region *region = (const prof_region *)record;
        if (record->kind != PROF_KIND_REGION || !region->category)
            continue;
        ASSERT_TEXT(region->name, "in the library");
        ASSERT_TEXT(region->category, "library");
        ASSERT_CONTAINS(region->file, "library.c");
        ASSERT_EQ(region->arg_count, 1);
        ASSERT_TEXT(region->args[0].key, "key in the library");
        ASSERT_TEXT(region->args[0].value.s, "value in the library");
        ++*(uint64_t *)count;
    }
}

static uint64_t library_regions_in(const char *store)
{
    ASSERT_EQ(tally_store(store).states[PROF_PART_COMPLETE], 1);
    uint64_t count = 0;
    read_store(store, NULL, NULL, check_texts, &count);
    return count;
}

static struct outcome load_and_unload(const char *loader, const char *library, const char *fate)
{
    struct outcome outcome = RUN(loader, library, fate, scratch_dir());
    assert_exit_status(outcome, VICTIM_STATUS);
    ASSERT_TEXT(outcome.err, "");
    return outcome;
}

static void assert_loader_has_every_load(void)
{
    ASSERT_EQ(library_regions_in(scratch_path("loader.prof")), LIBRARY_LOADS * REGIONS_PER_LOAD);
}

static void assert_each_session_has_its_load(void)
{
    for (unsigned load = 0; load < LIBRARY_LOADS; load++)
        ASSERT_EQ(library_regions_in(scratch_path("library-%u.prof", load)), REGIONS_PER_LOAD);
}

/* An abandoned session goes on, and so also sees the later loads. */
static void assert_each_session_ran_to_the_end(void)
{
    for (unsigned load = 0; load < LIBRARY_LOADS; load++)
        ASSERT_EQ(library_regions_in(scratch_path("library-%u.prof", load)),
                  (LIBRARY_LOADS - load) * REGIONS_PER_LOAD);
}

Test(unload, a_library_that_uses_the_programs_copy)
{
    ASSERT_TEXT(load_and_unload(EXPORTING_LOADER, BARE_LIBRARY, "none").out, "unloaded\n");
    assert_loader_has_every_load();
}

Test(unload, a_library_with_its_own_copy)
{
    load_and_unload(RECORDING_LOADER, LINKED_LIBRARY, "none");
    assert_loader_has_every_load();
}

Test(unload, a_library_with_its_own_copy_in_a_program_that_exports_one)
{
    /* AddressSanitizer objects to two copies of a variable, which is what this test is about. */
    const char *options = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", scratch_text("%s:detect_odr_violation=0", options ? options : ""), 1);
    load_and_unload(EXPORTING_LOADER, LINKED_LIBRARY, "none");
    assert_loader_has_every_load();
}

Test(unload, a_library_that_destroys_its_session)
{
    load_and_unload(RECORDING_LOADER, LINKED_LIBRARY, "destroyed");
    assert_loader_has_every_load();
    assert_each_session_has_its_load();
}

Test(unload, a_library_that_abandons_its_session)
{
    load_and_unload(RECORDING_LOADER, LINKED_LIBRARY, "abandoned");
    assert_loader_has_every_load();
    assert_each_session_ran_to_the_end();
}

Test(unload, the_only_copy_never_records)
{
    load_and_unload(PLAIN_LOADER, LINKED_LIBRARY, "none");
    ASSERT_EQ(count_matches(scratch_path("*.prof")), 0);
}

Test(unload, the_only_copy_destroys_its_session)
{
    load_and_unload(PLAIN_LOADER, LINKED_LIBRARY, "destroyed");
    assert_each_session_has_its_load();
}

Test(unload, the_only_copy_abandons_its_session)
{
    load_and_unload(PLAIN_LOADER, LINKED_LIBRARY, "abandoned");
    assert_each_session_ran_to_the_end();
}

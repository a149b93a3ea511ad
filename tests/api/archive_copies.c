/* A process has one recorder, however many of its parts link libprof.a. */
#include "helpers/all.h"
#include "programs/library.h"

Test(archive_copies, a_librarys_regions_nest_in_the_programs_and_outlast_its_unloading)
{
    struct recording recording = recording_start();
    void *handle = NULL;
    const struct library *library = library_load(FIRST_LIBRARY, &handle);
    prof_correlation_push(5);
    PROF_BEGIN("program");
    library->work();
    PROF_END();
    ASSERT_EQ(library->correlation_pop(), 5);
    ASSERT_EQ(dlclose(handle), 0);
    struct trace *trace = recording_finish(recording);

    ASSERT_TEXT(trace_names(trace), "inside library program");
    const prof_region *inner = trace_event(trace, "library");
    const prof_region *outer = trace_event(trace, "program");
    ASSERT_EQ(inner->depth, 1);
    ASSERT_EQ(inner->correlation, 5);
    ASSERT_EQ(inner->header.thread, outer->header.thread);
    ASSERT_CONTAINS(inner->file, "library.c");
}

Test(archive_copies, handles_and_errors_pass_between_copies)
{
    void *handle = NULL;
    const struct library *library = library_load(FIRST_LIBRARY, &handle);
    library->work();
    prof_session *session = NULL;
    ASSERT_OK(library->create(NULL, &session));
    struct listener *listener = add_listener(session, NULL);
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(library->start(session));
        library->work();
        record_work(1);
        ASSERT_OK(prof_session_stop(session));
        library->work();
    }
    ASSERT_OK(library->destroy(session));
    ASSERT_TEXT(trace_names(listener->trace), "inside library work inside library work");

    ASSERT_FAILS(prof_tool_finalize("absent"), -ENOENT);
    ASSERT_CONTAINS(library->last_error(), "absent");
}

static void *work_in_both(void *libraries)
{
    const struct library *const *both = libraries;
    for (int i = 0; i < RING_FILLING_REGIONS / 4; i++) {
        PROF_SCOPE("program");
        both[0]->work();
        both[1]->work();
    }
    return NULL;
}

Test(archive_copies, three_copies_on_several_threads_deliver_each_record_once)
{
    const uint64_t rounds = 3 * RING_FILLING_REGIONS / 4;
    void *handles[2];
    const struct library *libraries[] = {library_load(FIRST_LIBRARY, &handles[0]),
                                         library_load(SECOND_LIBRARY, &handles[1])};
    const char *store = scratch_path("store");
    prof_session *session = create_session(SESSION_OPTS(.store = store));
    ASSERT_OK(prof_session_start(session));
    run_threads(3, work_in_both, libraries);
    ASSERT_OK(prof_session_destroy(session));

    struct tally tally = tally_store(store);
    ASSERT_EQ(tally_named(&tally, "program"), rounds);
    ASSERT_EQ(tally_named(&tally, "library"), 2 * rounds);
    ASSERT_EQ(tally_named(&tally, "inside"), 2 * rounds);
    ASSERT_EQ(tally.thread_count, 3);
    ASSERT_EQ(tally.kinds[PROF_KIND_LOSS], 0);
}

Test(archive_copies, libraries_share_a_recorder_in_a_program_without_one)
{
    const char *store = scratch_path("store");
    struct outcome outcome =
        process_run(STRINGS(LOADER_PROGRAM, FIRST_LIBRARY, SECOND_LIBRARY, store),
                    STRINGS("PROF_TOOLS=" LOW_PLUGIN));
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, "start low\nend low 3\n");
    ASSERT_TEXT(trace_names(trace_of_store(store, NULL)),
                "inside library inside library inside library");
    ASSERT_EQ(only_part(store).state, PROF_PART_COMPLETE);
}

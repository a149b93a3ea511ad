/* Stores that users have handled: copied, renamed, or recorded to many times. */
#include "support/command.h"

#include <math.h>

Test(stores, a_copied_part_counts_once)
{
    make_solver_store();
    output_of(run_in_shell("cd \"$1\"/run-job && cp -r main main.bak && cp -r main 'main (2)'"));
    ASSERT_TEXT(jq(JSON_OF("info"), "[.records, (.parts | length)]"), "[7,1]");

    /* Without the original, one of the copies stands for it. */
    output_of(run_in_shell("rm -r \"$1\"/run-job/main"));
    ASSERT_TEXT(jq(JSON_OF("info"), "[.records, (.parts | length)]"), "[7,1]");
}

Test(stores, a_renamed_run_is_still_a_run)
{
    make_solver_store();
    close_part(open_part_of("later", -1, PROF_LAYOUT_LOG));
    output_of(run_in_shell("cd \"$1\" && mv run-job b && mkdir notes && touch notes/main.c"));
    ASSERT_TEXT(jq(JSON_OF("info"), "[.runs[].name]"), "[\"b\",\"run-later\"]");
    ASSERT_TEXT(jq(JSON_OF("info", "--run", "b"), ".records"), "7");
    ASSERT_TEXT(jq(JSON_OF("check"), "[.runs, .records, .damaged]"), "[2,7,false]");
}

Test(stores, the_folder_of_a_run_can_be_read_alone)
{
    make_solver_store();
    static const char *const paths[] = {"run-job", "run-job/", "run-job/."};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *path = scratch_text("%s/%s", the_store(), paths[i]);
        ASSERT_TEXT(jq(output_of(PROF("info", "--format", "json", path)), "[.run, .records]"),
                    "[\"run-job\",7]");
    }
}

Test(stores, each_session_of_a_process_begins_the_next_run)
{
    for (int i = 0; i < 20; i++) {
        prof_session *session = start_session(0);
        prof_mark("once");
        ASSERT_OK(prof_session_destroy(session));
    }
    ASSERT_TEXT(jq(JSON_OF("check"), "[.runs, .parts, .records]"), "[20,20,20]");
    ASSERT_CONTAINS(jq(JSON_OF("info"), ".run"), "+20");
}

Test(stores, a_summary_leaves_nan_out_of_the_mean)
{
    prof_session *session = start_session(PROF_SESSION_SUMMARY);
    prof_counter("residual", NAN);
    prof_counter("residual", 1);
    prof_counter("residual", NAN);
    prof_counter("residual", 3);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(jq(JSON_OF("report"), ROWS("counters", ".min, .mean, .max")), "1 2 3");
}

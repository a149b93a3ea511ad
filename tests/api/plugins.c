/* Plug-ins named in PROF_TOOLS. "high" and "low" lie either side of the host's own tool. */
#include "helpers/all.h"

#define BOTH_RAN "start high\nstart linked\nstart low\nend low 100\nend linked\nend high 100\n"
#define ONLY_LOW_RAN "start linked\nstart low\nend low 100\nend linked\n"

/* Returns what the host printed on standard error. */
static const char *run_host(const char *tools, const char *fault, const char *expected)
{
    struct outcome outcome =
        process_run(STRINGS(HOST_PROGRAM), STRINGS(scratch_text("PROF_TOOLS=%s", tools),
                                                   scratch_text("FAULTY_high=%s", fault)));
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, expected);
    return outcome.err;
}

Test(plugins, start_by_priority_see_every_record_and_end_in_reverse)
{
    ASSERT_TEXT(run_host(LOW_PLUGIN ":" HIGH_PLUGIN, "", BOTH_RAN), "");
}

Test(plugins, the_list_may_have_commas_spaces_and_gaps)
{
    ASSERT_TEXT(run_host(HIGH_PLUGIN "," LOW_PLUGIN, "", BOTH_RAN), "");
    ASSERT_TEXT(run_host(": " HIGH_PLUGIN " , " LOW_PLUGIN "::\r", "", BOTH_RAN), "");
    ASSERT_TEXT(run_host("", "", "start linked\nend linked\n"), "");
}

Test(plugins, one_that_is_named_twice_runs_once)
{
    run_host(LOW_PLUGIN ":" LOW_PLUGIN, "", ONLY_LOW_RAN);
}

Test(plugins, one_may_decline_in_silence)
{
    ASSERT_TEXT(run_host(HIGH_PLUGIN ":" LOW_PLUGIN, "declines", ONLY_LOW_RAN), "");
}

Test(plugins, one_that_fails_is_named_and_never_finalized)
{
    ASSERT_CONTAINS(run_host(HIGH_PLUGIN ":" LOW_PLUGIN, "fails", "start high\n" ONLY_LOW_RAN),
                    "high");
}

Test(plugins, one_that_needs_a_newer_recorder_is_named_and_never_started)
{
    ASSERT_CONTAINS(run_host(HIGH_PLUGIN ":" LOW_PLUGIN, "too-new", ONLY_LOW_RAN), "high");
}

Test(plugins, a_missing_file_is_named_and_the_rest_go_on)
{
    const char *missing = scratch_path("missing.so");
    ASSERT_CONTAINS(run_host(scratch_text("%s:%s", missing, LOW_PLUGIN), "", ONLY_LOW_RAN),
                    missing);
}

Test(plugins, a_library_that_is_no_plugin_is_named_with_what_it_lacks)
{
    const char *printed = run_host(FIRST_LIBRARY ":" LOW_PLUGIN, "", ONLY_LOW_RAN);
    ASSERT_CONTAINS(printed, FIRST_LIBRARY);
    ASSERT_CONTAINS(printed, "prof_tool_plugin");
}

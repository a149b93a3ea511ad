/* prof counters. */
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"

#include <string.h>

Test(command, lists_unit_and_meaning)
{
    struct outcome outcome = RUN(PROF_COMMAND, "counters", "-c", "process.cpu_time,process.rss");
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, "process.cpu_time  [s, cumulative]\n    CPU time of all threads\n"
                             "process.rss  [bytes]\n    Resident memory\n");
}

Test(command, json_has_every_provider_and_explains_every_counter)
{
    struct outcome outcome = RUN(PROF_COMMAND, "counters", "--format", "json");
    assert_exit_status(outcome, 0);
    const char *path = scratch_path("counters.json");
    write_file(path, outcome.out, strlen(outcome.out));
    const char *test = ".counters | all(.unit and .description and (.available or .reason)) and "
                       "([\"process\", \"perf\", \"pcie\", \"amdgpu\", \"mi200\"] - "
                       "map(.name | split(\".\")[0]) == [])";
    assert_exit_status(RUN("jq", "-e", test, path), 0);
}

Test(command, a_wrong_name_is_wrong_usage)
{
    struct outcome outcome = RUN(PROF_COMMAND, "counters", "-f", "json", "-c", "process.rs");
    assert_exit_status(outcome, 2);
    ASSERT_CONTAINS(outcome.err, "the nearest is \"process.rss\"");
    ASSERT_TEXT(outcome.out, "");
}

Test(command, lists_the_counters_of_plug_ins_as_plain_text)
{
    struct outcome outcome = process_run(STRINGS(PROF_COMMAND, "counters", "-c", "plugged"),
                                         STRINGS("PROF_TOOLS=" PROVIDER_PLUGIN));
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, "plugged.answer  [no unit]\n    In \\x1b[31mred\n");
}

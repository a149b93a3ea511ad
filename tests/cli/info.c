#include "support/command.h"

static void put_fact(prof_writer *writer, const char *key, const char *value)
{
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = key, .value = value);
}

static void make_two_ranks(void)
{
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_LOG);
        PUT(writer, prof_process_info, PROF_KIND_PROCESS, 0, .id = 1, .node = 1,
            .rank = (uint32_t)rank, .rank_count = 2);
        put_solver(writer);
        put_thread(writer, 2, "renamed");
        put_fact(writer, "mesh", "coarse");
        put_fact(writer, "mesh", "fine \"\033\"");
        PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = "done", .time_ns = 12000);
        put_loss(writer, 1, PROF_LOSS_FULL, 3);
        put_loss(writer, 1, PROF_LOSS_EXTRA_END, 1);
        close_part(writer);
    }
}

Test(info, counts_a_run)
{
    make_two_ranks();
    const char *json = JSON_OF("info");
    ASSERT_TEXT(jq(json, "[.complete, .processes, .threads, .records, .dropped]"),
                "[true,2,4,16,6]");
    ASSERT_TEXT(jq(json, "[.kinds.region, .kinds.mark, .losses.full, .losses.extra_end]"),
                "[14,2,6,2]");
    ASSERT_TEXT(jq(json, "[.first_ns, .last_ns]"), "[1000,12000]");
    ASSERT_TEXT(jq(json, ".metadata.mesh"), "fine \"\033\"");
    ASSERT_TEXT(jq(json, "[.parts[] | [.rank, .state, .layout, .records]] | sort"),
                "[[0,\"complete\",\"log\",8],[1,\"complete\",\"log\",8]]");
    ASSERT_TEXT(jq(json, ".bytes > 0 and .bytes == ([.parts[].bytes] | add)"), "true");
}

Test(info, says_the_same_as_text)
{
    make_two_ranks();
    const char *text = TEXT_OF("info");
    for (const char *const *line = STRINGS("\ncomplete    yes\n", "\nrecords     16\n",
                                           "\ntime span   11.0 us\n", "mesh = fine \"\\x1b\"\n");
         *line; line++)
        ASSERT_CONTAINS(text, *line);
}

Test(info, lists_threads_by_their_latest_name)
{
    make_two_ranks();
    ASSERT_TEXT(jq(JSON_OF("info", "--threads"),
                   "[.thread_list[] | select(.rank == 1) | [.id, .name, .records]]"),
                "[[1,\"main\",7],[2,\"renamed\",1]]");
}

Test(info, shows_what_is_stored_about_the_user)
{
    const char *command = scratch_text("solver --token=%0200d end", 7);
    const prof_arg path = {"path", PROF_ARG_STRING, {.s = "/data/in.h5"}};
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_LOG);
        PUT(writer, prof_node_info, PROF_KIND_NODE, 0, .id = 1, .hostname = "n07");
        PUT(writer, prof_process_info, PROF_KIND_PROCESS, 0, .id = 1, .node = 1,
            .rank = (uint32_t)rank, .rank_count = 2, .command = command);
        PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1, .path = "/home/ann/solver");
        put_fact(writer, "seed", rank ? "2" : "1");
        put_region_with(writer, (prof_region){.name = "step", .file = "/src/a.c"});
        put_region_with(writer, (prof_region){.name = "open", .args = &path, .arg_count = 1});
        close_part(writer);
    }
    const char *json = JSON_OF("info");
    ASSERT_TEXT(jq(json, ".stored.commands | join(\"|\")"), command);
    ASSERT_TEXT(jq(json, ".stored | [(.hosts | index(\"n07\") != null), .modules, .source_files, "
                         ".arguments, (.metadata | sort), .incomplete]"),
                "[true,[\"/home/ann/solver\"],[\"/src/a.c\"],[\"path = /data/in.h5\"],"
                "[\"seed = 1\",\"seed = 2\"],[]]");
    ASSERT_CONTAINS(TEXT_OF("info"), scratch_text("\ncommands\n  %s\n", command));
    ASSERT_CONTAINS(TEXT_OF("info"), "\nmodules\n  /home/ann/solver\n");
}

Test(info, bounds_its_lists_of_stored_texts)
{
    prof_writer *writer = open_part();
    for (uint32_t id = 1; id <= 1001; id++)
        PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = id,
            .path = scratch_text("/lib/%u.so", id));
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("info"), ".stored | [(.modules | length), .incomplete]"),
                "[1000,[\"modules\"]]");
    ASSERT_CONTAINS(TEXT_OF("info"), "  /lib/20.so\n  and over 980 more;");
}

Test(info, and_every_report_warn_of_mpi_that_went_unrecorded)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_LOG);
        PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .name = "mpi",
            .state = PROF_SOURCE_AVAILABLE);
        if (rank)
            PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .name = "mpi",
                .state = PROF_SOURCE_UNAVAILABLE, .reason = "no adapter fits");
        close_part(writer);
    }
    const char *const warning = "mpi was unavailable in 2 of 3 parts: no adapter fits";
    ASSERT_CONTAINS(TEXT_OF("info"), warning);
    ASSERT_CONTAINS(PROF("info", "--format", "json", the_store()).err, warning);
    ASSERT_CONTAINS(TEXT_OF("report"), warning);
    ASSERT_CONTAINS(TEXT_OF("report", "--format", "html"), warning);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, ".findings[] | select(.name == \"mpi\") | [.kind, .severity, .count]"),
                "[\"unavailable_source\",\"warning\",2]");
    ASSERT_TEXT(jq(json, "[.sources[] | [.state, .parts]] | sort"),
                "[[\"available\",1],[\"unavailable\",2]]");
}

Test(info, calls_mpi_degraded_if_only_some_calls_are_missing)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .name = "mpi",
        .state = PROF_SOURCE_DEGRADED, .reason = "a second MPI is not recorded");
    close_part(writer);
    ASSERT_CONTAINS(TEXT_OF("report"), "mpi was degraded: a second MPI is not recorded");
}

Test(info, lists_the_runs)
{
    close_part(open_part_of("first", -1, PROF_LAYOUT_AUTO));
    close_part(open_part_of("second", -1, PROF_LAYOUT_AUTO));
    ASSERT_TEXT(jq(JSON_OF("info", "--run", "1"), "[.runs[] | [.number, .name, .selected]]"),
                "[[1,\"run-first\",true],[2,\"run-second\",false]]");
    ASSERT_CONTAINS(TEXT_OF("info"), " run-first\n*   2 ");
}

Test(info, a_part_that_is_being_written_is_incomplete)
{
    make_solver_store();
    prof_writer *writer = open_part();
    ASSERT_OK(prof_writer_flush(writer));
    ASSERT_TEXT(jq(JSON_OF("info"), "[.complete, ([.parts[].state] | sort)]"),
                "[false,[\"complete\",\"running\"]]");
    ASSERT_CONTAINS(TEXT_OF("report"), "incomplete: it is still being recorded in 1 of 2 parts");
    close_part(writer);
}

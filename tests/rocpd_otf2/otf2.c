/* What each kind of record but a message becomes in OTF2. */
#include "reading.h"
#include "stores.h"

#include <stdio.h>

TestSuite(otf2, .init = need_otf2);

Test(otf2, regions_are_entered_and_left_in_order)
{
    make_solver_store();
    ASSERT_TEXT(export_otf2(""), "");
    ASSERT_TEXT(otf2_events(), "0 0 ENTER \"main\"\n"
                               "0 1000 ENTER \"solve\"\n"
                               "0 2000 ENTER \"halo\"\n"
                               "0 3000 LEAVE \"halo\"\n"
                               "0 5000 LEAVE \"solve\"\n"
                               "0 6000 ENTER \"solve\"\n"
                               "0 7000 ENTER \"halo\"\n"
                               "0 7500 LEAVE \"halo\"\n"
                               "0 8000 LEAVE \"solve\"\n"
                               "0 8000 ENTER \"write\"\n"
                               "0 9000 LEAVE \"write\"\n"
                               "0 10000 LEAVE \"main\"\n"
                               "1 2000 ENTER \"solve\"\n"
                               "1 5000 LEAVE \"solve\"\n");
    const char *definitions = otf2_definitions();
    ASSERT_CONTAINS(definitions, "LOCATION 1 Name: \"worker\", Type: CPU_THREAD, # Events: 2");
    ASSERT_CONTAINS(definitions, "Name: \"tid\", Type: UINT32, Value: 102");
    ASSERT_CONTAINS(definitions, "Name: \"io\", Type: REGIONS, Paradigm: USER, Flags: NONE, "
                                 "1 Member: \"write\"");
    ASSERT_CONTAINS(definitions, "1000000000, Global Offset: 0, Length: 10000");
}

Test(otf2, takes_the_filters)
{
    for (int rank = 0; rank < 3; rank++) {
        prof_writer *writer = open_rank(rank);
        put_solver(writer);
        close_part(writer);
    }
    export_otf2("--rank 1-2 --thread worker --from 3us --until 4us");
    ASSERT_TEXT(otf2_events(), "0 3000 ENTER \"solve\"\n"
                               "0 4000 LEAVE \"solve\"\n"
                               "1 3000 ENTER \"solve\"\n"
                               "1 4000 LEAVE \"solve\"\n");
    ASSERT_CONTAINS(otf2_definitions(), "# Events: 2, Group: \"Rank 2\"");
    ASSERT_CONTAINS(export_otf2("--rank 9"), "the filters leave no events");
    ASSERT_TEXT(otf2_events(), "");
}

Test(otf2, annotations_keep_their_arguments)
{
    make_annotated_store();
    export_otf2("");
    ASSERT_TEXT(
        otf2_events(),
        "0 0 ENTER \"solve\" | (\"n\"; INT64; -3), (\"n#2\"; UINT64; 18446744073709551615), "
        "(\"tolerance\"; DOUBLE; 0.25), (\"solver\"; STRING; \"cg\"), (\"correlation\"; UINT64; "
        "99)\n"
        "0 10 ENTER \"converged\"\n"
        "0 10 LEAVE \"converged\"\n"
        "0 20 METRIC Metric: 1, 1 Value: (\"residual\"; DOUBLE; 0.5)\n"
        "0 30 ENTER \"pthread_create\" | (\"child\"; UINT64; 2), (\"result\"; UINT64; 0)\n"
        "0 30 THREAD_CREATE Thread Contingent: \"Threads\", Sequence Count: 1\n"
        "0 35 LEAVE \"pthread_create\"\n"
        "0 80 LEAVE \"solve\"\n"
        "1 40 THREAD_BEGIN Thread Contingent: \"Threads\", Sequence Count: 1\n"
        "1 40 ENTER \"help\" | (\"open\"; UINT64; 1)\n"
        "1 50 LEAVE \"help\"\n"
        "1 50 THREAD_END Thread Contingent: \"Threads\", Sequence Count: 18446744073709551615\n"
        "2 2 ENTER \"solve\" | (\"target_type\"; STRING; \"region\"), (\"speedup_percent\"; "
        "UINT64; 20), (\"visits\"; UINT64; 0)\n"
        "2 70 LEAVE \"solve\"\n"
        "3 2 ENTER \"help\" | (\"target_type\"; STRING; \"region\"), (\"end_ns\"; INT64; 70)\n"
        "3 2 LEAVE \"help\"\n"
        "4 25 METRIC Metric: 0, 1 Value: (\"energy\"; DOUBLE; 12)\n"
        "5 5 ENTER \"read\" | (\"tid\"; UINT64; 101)\n"
        "5 60 LEAVE \"read\"\n"
        "6 45 ENTER \"write\" | (\"tid\"; UINT64; 102)\n"
        "6 85 LEAVE \"write\"\n");
    const char *definitions = otf2_definitions();
    ASSERT_CONTAINS(definitions, "File: \"cg.c\", Begin: 7");
    ASSERT_CONTAINS(definitions, "Mode: ACCUMULATED_START, Value Type: DOUBLE, Base: DECIMAL, "
                                 "Exponent: 0, Unit: \"J\"");
    ASSERT_CONTAINS(definitions, "Name: \"Ranges #2\"");
    ASSERT_CONTAINS(definitions, "Name: \"mesh\", Type: STRING, Value: \"fine\"");
    ASSERT_CONTAINS(definitions,
                    "\"source.hsa\", Type: STRING, Value: \"unavailable: no runtime\"");
    ASSERT_CONTAINS(otf2_markers(), "full: 6 in process");
}

Test(otf2, a_process_has_each_property_once)
{
    make_annotated_store();
    make_annotated_store();
    export_otf2("");
    ASSERT_EQ(count_of_text(otf2_definitions(), "Name: \"mesh\""), 1);
}

Test(otf2, a_birth_is_told_only_if_the_child_is_exported)
{
    make_annotated_store();
    export_otf2("--thread main");
    ASSERT_CONTAINS(otf2_events(), "ENTER \"pthread_create\"");
    ASSERT_EQ(count_of_text(otf2_events(), "THREAD_CREATE"), 0);
}

Test(otf2, gpu_work_is_tied_to_its_launch)
{
    make_gpu_store();
    export_otf2("");
    ASSERT_TEXT(
        otf2_events(),
        "0 0 ENTER \"step\"\n"
        "0 10 ENTER \"launch\" | (\"id\"; UINT64; 7), (\"result\"; UINT64; 0)\n"
        "0 20 LEAVE \"launch\"\n"
        "0 40 ENTER \"allocate\" | (\"address\"; UINT64; 4096), (\"bytes\"; UINT64; 512), "
        "(\"operation\"; STRING; \"allocate\"), (\"agent\"; STRING; \"gpu0\")\n"
        "0 50 LEAVE \"allocate\"\n"
        "0 100 LEAVE \"step\"\n"
        "2 400 ENTER \"axpy()\" | (\"id\"; UINT64; 7), (\"queue\"; STRING; \"first\"), "
        "(\"grid_x\"; UINT64; 256), (\"grid_y\"; UINT64; 2), (\"grid_z\"; UINT64; 1), "
        "(\"workgroup_x\"; UINT64; 64), (\"workgroup_y\"; UINT64; 1), (\"workgroup_z\"; UINT64; "
        "1), (\"region\"; STRING; \"step\"), (\"launch_ns\"; INT64; 15), (\"launched_by\"; "
        "LOCATION; \"main\")\n"
        "2 600 LEAVE \"axpy()\"\n"
        "3 500 ENTER \"dot\" | (\"id\"; UINT64; 8), (\"queue\"; STRING; \"first\"), "
        "(\"launch_ns\"; INT64; 30), (\"launched_by\"; LOCATION; \"main\")\n"
        "3 550 LEAVE \"dot\"\n"
        "4 600 METRIC Metric: 0, 1 Value: (\"waves\"; DOUBLE; 64) | (\"value\"; DOUBLE; 64), "
        "(\"dispatch\"; UINT64; 7)\n"
        "5 700 ENTER \"host to device\" | (\"bytes\"; UINT64; 512), (\"direction\"; STRING; "
        "\"host_to_device\"), (\"launched_by\"; LOCATION; \"main\")\n"
        "5 700 RMA_GET Window: \"GPU copies\", Remote: 1 (\"main\"), Bytes: 512, Matching: 1\n"
        "5 750 RMA_OP_COMPLETE_BLOCKING Window: \"GPU copies\", Matching: 1\n"
        "5 750 LEAVE \"host to device\"\n"
        "5 800 ENTER \"device to host\" | (\"bytes\"; UINT64; 8), (\"direction\"; STRING; "
        "\"device_to_host\"), (\"launched_by\"; LOCATION; \"worker\")\n"
        "5 800 RMA_PUT Window: \"GPU copies\", Remote: 2 (\"worker\"), Bytes: 8, Matching: 2\n"
        "5 850 RMA_OP_COMPLETE_BLOCKING Window: \"GPU copies\", Matching: 2\n"
        "5 850 LEAVE \"device to host\"\n");
    const char *definitions = otf2_definitions();
    ASSERT_CONTAINS(definitions,
                    "Name: \"MI250 (gpu0)\", Type: ACCELERATOR, Parent: \"node::node\", "
                    "Creator: \"Process 101\"");
    ASSERT_CONTAINS(definitions, "Name: \"first #2\", Type: ACCELERATOR_STREAM");
    ASSERT_CONTAINS(definitions, "Name: \"axpy()\" (Aka. \"_Z4axpyv\")");
}

Test(otf2, samples_lie_below_their_regions)
{
    make_sampled_store();
    export_otf2("");
    ASSERT_TEXT(otf2_events(),
                "0 0 CALLING_CONTEXT_ENTER \"solve\", Unwind Distance: 2\n"
                "0 10 CALLING_CONTEXT_SAMPLE \"[app]\", Unwind Distance: 2, Interrupt Generator: "
                "\"CPU time\" | (\"period_ns\"; UINT64; 1000)\n"
                "0 20 CALLING_CONTEXT_SAMPLE \"[libm.so]\", Unwind Distance: 2, Interrupt "
                "Generator: \"CPU time\" | (\"period_ns\"; UINT64; 1000)\n"
                "0 25 CALLING_CONTEXT_LEAVE \"solve\"\n"
                "0 30 CALLING_CONTEXT_SAMPLE \"[libm.so]\", Unwind Distance: 3, Interrupt "
                "Generator: \"CPU time\" | (\"period_ns\"; UINT64; 1000)\n"
                "1 40 CALLING_CONTEXT_SAMPLE \"axpy()\", Unwind Distance: 2, Interrupt Generator: "
                "\"GPU samples\" | (\"name\"; STRING; \"axpy()\"), (\"count\"; UINT64; 5), "
                "(\"offset\"; UINT64; 16), (\"stall_reason\"; STRING; \"memory\")\n");
    ASSERT_CONTAINS(otf2_definitions(), "Mode: TIME, Base: DECIMAL, Exponent: -9, Period: 1000");
    ASSERT_CONTAINS(otf2_definitions(),
                    "Region: \"[app]\", Source code location: UNDEFINED, Parent: \"solve\"");

    /* Without samples, it is a plain trace, which more tools read. */
    export_otf2("--until 5ns");
    ASSERT_TEXT(otf2_events(), "0 0 ENTER \"solve\"\n0 5 LEAVE \"solve\"\n");
}

Test(otf2, a_region_that_does_not_nest_goes_beside_its_thread)
{
    prof_writer *writer = open_part();
    put_region(writer, "first", 0, 10, 30);
    put_region(writer, "second", 0, 20, 40);
    close_part(writer);
    export_otf2("");
    ASSERT_TEXT(otf2_events(), "0 0 ENTER \"first\"\n"
                               "0 20 LEAVE \"first\"\n"
                               "1 10 ENTER \"second\"\n"
                               "1 30 LEAVE \"second\"\n");
    ASSERT_CONTAINS(otf2_definitions(), "LOCATION 1 Name: \"Beside thread 101\"");
}

Test(otf2, replaces_only_an_earlier_archive)
{
    make_gpu_store();
    export_otf2("");
    export_otf2("--thread worker");
    cr_assert_not(path_exists(scratch_path("run/traces/2.evt")));

    for (const char *const *name =
             (const char *[]){"run/traces/notes", "run/traces/.notes", "run/.gitignore", NULL};
         *name; name++) {
        write_file(scratch_path("%s", *name), "mine", 4);
        struct outcome outcome =
            PROF("export", "--to", "otf2", "-o", scratch_path("run"), the_store());
        assert_exit_status(outcome, 1);
        ASSERT_CONTAINS(outcome.err, "holds other things");
        cr_assert_eq(remove(scratch_path("%s", *name)), 0);
    }
}

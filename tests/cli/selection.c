/* Filters, sorting and --top. */
#include "support/command.h"

#define NAMES(section) "[." section "[].name] | join(\" \")"

Test(selection, by_thread_id_or_name)
{
    make_solver_store();
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "2"), FLAT), "solve 1 3000 3000");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "Worker"), FLAT), "solve 1 3000 3000");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "main, 2-9"), ".records"), "7");
    ASSERT_CONTAINS(TEXT_OF("report", "--thread", "3"), "no event passes the filters");
}

Test(selection, by_rank)
{
    for (int rank = 0; rank < 5; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_region(writer, "step", 0, 0, UINT64_C(1) << rank);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "0"), FLAT), "step 1 1 1");
    ASSERT_TEXT(jq(JSON_OF("report", "--rank", "1,3-4"), FLAT), "step 3 26 26");
}

Test(selection, by_category_keeps_self_times)
{
    make_solver_store();
    const char *json = JSON_OF("report", "--tree", "--category", "CPU,io");
    ASSERT_TEXT(jq(json, FLAT), "solve 3 9000 7500, write 1 1000 1000");
    ASSERT_TEXT(jq(json, TREE), "0 solve 3 9000 7500, 0 write 1 1000 1000");
}

Test(selection, by_window_cuts_regions)
{
    make_solver_store();
    /* The first event is at 1000, so this is 3500..9000, where `write` just does not begin. */
    ASSERT_TEXT(jq(JSON_OF("report", "--from", "2.5us", "--to", "8000 NS"), FLAT),
                "solve 3 7000 6000, halo 2 1000 1000, main 1 5500 1000");
    ASSERT_TEXT(jq(JSON_OF("report", "--from", "0.000008"), FLAT),
                "main 1 2000 1000, write 1 1000 1000");
    ASSERT_TEXT(jq(JSON_OF("report", "--to", "1us"), FLAT), "main 1 1000 1000");
}

Test(selection, the_window_starts_at_the_first_event_of_any_part)
{
    for (uint64_t part = 0; part < 2; part++) {
        prof_writer *writer = open_part();
        for (uint64_t i = 0; i < 5000; i++)
            put_region(writer, "step", 1, 9000 + i, 9001 + i);
        put_region(writer, "main", 0, 5000 - 1000 * part, 20000);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report", "--to", "1500ns"), FLAT), "main 2 2000 2000");
}

Test(selection, sorts_and_limits)
{
    make_solver_store();
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "name"), NAMES("regions")), "halo main solve write");
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "calls"), NAMES("regions")),
                "solve halo main write");
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "min"), NAMES("regions")), "main solve write halo");
    ASSERT_TEXT(jq(JSON_OF("report", "-s", "total", "-n2"), NAMES("regions")), "main solve");
    ASSERT_CONTAINS(TEXT_OF("report", "--top", "1"), "(3 more rows");
}

Test(selection, a_limited_tree_keeps_the_enclosing_paths)
{
    make_solver_store();
    ASSERT_TEXT(jq(JSON_OF("report", "--tree", "--sort", "self", "--top", "1"), TREE),
                "0 main 1 10000 3000, 1 solve 2 6000 4500");
}

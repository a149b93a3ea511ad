/* Stores that are extreme in one direction. */
#include "support/command.h"

#include <stdio.h>

enum {
    MANY = 100000
};

Test(scale, nesting_100000_deep_on_a_small_stack)
{
    prof_writer *writer = open_part();
    for (uint64_t round = 0; round < 2; round++) {
        uint64_t base_ns = round * 4 * MANY;
        for (uint32_t depth = MANY; depth--;)
            put_region(writer, "dive", depth, base_ns + depth, base_ns + 2 * MANY - depth);
    }
    close_part(writer);

    const char *json =
        output_of(run_in_shell("ulimit -s 512; \"$0\" report --tree -f json \"$1\""));
    ASSERT_TEXT(jq(json, "[(" FLAT "), (.tree | length), .tree[-1].depth, .tree[-1].calls]"),
                "[\"dive 200000 400000 400000\",100000,99999,2]");
    const char *text = TEXT_OF("report", "--tree");
    ASSERT_CONTAINS(text, "[99999] dive");
    ASSERT_LE(longest_line(text), 120);
}

Test(scale, threads_100000)
{
    prof_writer *writer = open_part();
    for (uint32_t thread = 1; thread <= MANY; thread++) {
        put_thread(writer, thread, "short");
        PUT(writer, prof_region, PROF_KIND_REGION, thread, .name = "inner", .depth = 1,
            .end_ns = 1);
    }
    for (uint32_t thread = 1; thread <= MANY; thread++)
        PUT(writer, prof_region, PROF_KIND_REGION, thread, .name = "outer", .end_ns = 3);
    close_part(writer);

    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), TREE),
                "0 outer 100000 300000 200000, 1 inner 100000 100000 100000");
    ASSERT_TEXT(jq(JSON_OF("info"), ".threads"), "100000");
}

Test(scale, a_million_names)
{
    prof_writer *writer = open_part();
    for (unsigned i = 0; i < 10 * MANY; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %u", i);
        put_region(writer, name, 1, 0, i);
    }
    close_part(writer);
    const char *text = TEXT_OF("report", "--top", "1");
    ASSERT_CONTAINS(text, "\nname 999999 ");
    ASSERT_CONTAINS(text, "(999,999 more rows");
}

Test(scale, more_parts_than_descriptors)
{
    for (int rank = 0; rank < 64; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_region(writer, "step", 0, 0, 10);
        close_part(writer);
    }
    const char *json = output_of(run_in_shell("ulimit -n 24; \"$0\" report -f json \"$1\""));
    ASSERT_TEXT(jq(json, FLAT), "step 64 640 640");
    ASSERT_CONTAINS(output_of(run_in_shell("ulimit -n 24; \"$0\" top \"$1\"")), "64 events");
}

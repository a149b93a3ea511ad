/* What each source could do, and what `prof info` says of threads. */
#include "support/command.h"

#include <prof/sampling.h>
#include <string.h>

#define SOURCES ROWS("sources", ".name, .state, .parts, .reason, .remedy")

/* Sampling was degraded on rank 1 only, and only after its start. */
static void make_two_ranks(void)
{
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .name = "hsa",
            .state = PROF_SOURCE_UNAVAILABLE, .reason = "no runtime\033");
        PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 2, .name = "sampling",
            .state = PROF_SOURCE_AVAILABLE);
        put_solver(writer);
        if (rank)
            PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 2, .name = "sampling",
                .state = PROF_SOURCE_DEGRADED, .reason = "perf is refused", .remedy = "allow it");
        close_part(writer);
    }
}

Test(sources, are_listed_by_their_last_state)
{
    make_two_ranks();
    static const char expected[] = "hsa unavailable 2 no runtime\033 null, "
                                   "sampling available 1 null null, "
                                   "sampling degraded 1 perf is refused allow it";
    ASSERT_TEXT(jq(JSON_OF("info"), SOURCES), expected);
    ASSERT_TEXT(jq(JSON_OF("report", "--top", "1", "--thread", "2", "--to", "1ns"), SOURCES),
                expected);
    ASSERT_CONTAINS(TEXT_OF("info"), "\nsampling  degraded         1\n");
    ASSERT_CONTAINS(TEXT_OF("info"), "perf is refused. Allow it.");
}

Test(sources, that_fell_short_get_a_note)
{
    make_two_ranks();
    const char *text = TEXT_OF("report", "--rank", "0-1");
    ASSERT_CONTAINS(text,
                    "Warning: the source hsa was unavailable in 2 of 2 parts: no runtime\\x1b.\n");
    ASSERT_CONTAINS(
        text,
        "Warning: the source sampling was degraded in 1 of 2 parts: perf is refused. Allow it.\n");
    ASSERT_EQ(count_of_text(text, "Warning:"), 2);
    ASSERT_CONTAINS(PROF("report", "--format", "json", the_store()).err, "hsa was unavailable");
    cr_assert_null(strstr(TEXT_OF("report", "--rank", "0"), "source sampling"));
}

Test(sources, threads_have_parents)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_thread_info, PROF_KIND_THREAD, 0, .id = 3, .process = 1, .parent = 2,
        .name = "helper", .start_ns = 100, .end_ns = 2100);
    PUT(writer, prof_thread_create_record, PROF_KIND_THREAD_CREATE, 1, .name = "pthread_create",
        .child = 2, .region = "setup");
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("info", "--threads"),
                   ROWS("thread_list", ".name, .parent, .created_in, .start_ns, .end_ns")),
                "main null null null null, worker 1 setup null null, helper 2 null 100 2100");
    ASSERT_CONTAINS(TEXT_OF("info", "--threads"), "  2.00 us       2\n");
    ASSERT_TEXT(jq(JSON_OF("report"), ".records"), "1");
}

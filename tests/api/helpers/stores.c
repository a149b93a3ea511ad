#include "stores.h"

#include "support/check.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <errno.h>

void skip_without_lmdb(void)
{
#if !PROF_HAVE_LMDB
    cr_skip_test("built without LMDB");
#endif
}

prof_cursor *open_cursor(prof_reader *reader, const prof_query *query)
{
    prof_cursor *cursor = NULL;
    ASSERT_OK(prof_cursor_open(reader, query, &cursor));
    return cursor;
}

prof_part_info reader_part(prof_reader *reader, uint32_t index)
{
    prof_part_info part = {.size = sizeof part};
    ASSERT_OK(prof_reader_part_at(reader, index, &part));
    return part;
}

prof_part_info only_part(const char *store)
{
    prof_reader *reader = open_run(store, NULL);
    prof_part_info part = {.size = sizeof part};
    ASSERT_FAILS(prof_reader_part_at(reader, 1, &part), -ERANGE);
    part = reader_part(reader, 0);
    part.path = scratch_text("%s", part.path);
    part.hostname = scratch_text("%s", part.hostname);
    part.problem = part.problem ? scratch_text("%s", part.problem) : NULL;
    prof_reader_close(reader);
    return part;
}

uint32_t count_runs(const char *store)
{
    prof_reader *reader = open_run(store, NULL);
    prof_run_info run = {.size = sizeof run};
    uint32_t count = 0;
    while (prof_reader_run_at(reader, count, &run) == 0)
        count++;
    prof_reader_close(reader);
    return count;
}

#include "stacks.h"

#include "support/tally.h"

#include <string.h>

/* Converting cycles to nanoseconds is not exact. */
#define CLOCK_TOLERANCE_NS MILLISECOND

static const prof_query open_regions = {.size = sizeof open_regions,
                                        .flags = PROF_QUERY_OPEN_REGIONS};

struct search {
    const struct lane *lane;
    uint32_t thread;
    unsigned found;
};

uint64_t count_open_regions(const struct job *job)
{
    return tally_query(job->store, NULL, &open_regions).events;
}

static void check_level(struct search *search, const prof_region *region)
{
    ASSERT_LE(region->depth, 1);
    ASSERT_TEXT(region->name, region->depth == 0 ? "solve" : "wait for halo");
    ASSERT_EQ(region->header.flags, PROF_RECORD_OPEN);
    ASSERT_LE(search->lane->before_hang_ns, region->start_ns + CLOCK_TOLERANCE_NS);
    ASSERT_LE(region->start_ns, search->lane->after_hang_ns + CLOCK_TOLERANCE_NS);
    ASSERT_LE(region->start_ns, region->end_ns);
    search->found++;
}

static void search_batch(const prof_batch *batch, void *user)
{
    struct search *search = user;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_thread_info *thread = (const prof_thread_info *)record;
        if (record->kind == PROF_KIND_THREAD && thread->tid == (uint32_t)search->lane->tid)
            search->thread = thread->id;
        if (record->kind == PROF_KIND_REGION && record->thread == search->thread)
            check_level(search, (const prof_region *)record);
    }
}

void assert_hung(const struct job *job, unsigned lane)
{
    struct search search = {.lane = &job->board->lanes[lane]};
    read_store(job->store, NULL, &open_regions, search_batch, &search);
    cr_assert_neq(search.thread, 0, "the hung thread is not described");
    ASSERT_EQ(search.found, 2);

    struct outcome stacks = RUN(PROF_COMMAND, "stacks", job->store);
    assert_exit_status(stacks, 0);
    ASSERT_CONTAINS(stacks.out, "solve");
    ASSERT_CONTAINS(stacks.out, "wait for halo");
}

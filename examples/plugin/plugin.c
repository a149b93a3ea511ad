/* A plug-in: a tool in a shared object, which PROF_TOOLS loads into any annotated program.
 * This one counts the regions, and finds how deep they nest. */
#include <inttypes.h>
#include <prof/prof.h>
#include <stdio.h>

static uint64_t region_count;
static uint32_t level_count;

static void on_batch(const prof_batch *batch, void *user)
{
    (void)user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind != PROF_KIND_REGION)
            continue;
        const prof_region *region = (const prof_region *)record;
        region_count++;
        if (region->depth >= level_count)
            level_count = region->depth + 1;
    }
}

static int initialize(uint32_t version, void *user)
{
    (void)version;
    (void)user;
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = on_batch};
    prof_session *session;
    int error = prof_session_create(NULL, &session);
    if (!error)
        error = prof_buffer_create(session, &buffer, NULL);
    if (!error)
        error = prof_session_start(session);
    return error;
}

/* By now the callback has had every record. */
static void finalize(void *user)
{
    (void)user;
    printf("count-regions: %" PRIu64 " regions, %" PRIu32 " levels\n", region_count, level_count);
}

const prof_tool *prof_tool_plugin(void)
{
    static const prof_tool tool = {.size = sizeof tool,
                                   .name = "count-regions",
                                   .version = PROF_VERSION,
                                   .initialize = initialize,
                                   .finalize = finalize};
    return &tool;
}

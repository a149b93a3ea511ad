/* A tool plug-in that prints what happens to it. It is built once for each NAME, and the variable
 * FAULTY_NAME makes that one misbehave. */
#include <errno.h>
#include <prof/prof.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t regions;

static bool has_fault(const char *fault)
{
    const char *chosen = getenv("FAULTY_" NAME);
    return chosen && strcmp(chosen, fault) == 0;
}

static void count_regions(const prof_batch *batch, void *user)
{
    (void)user;
    regions += batch->count;
}

static int initialize(uint32_t version, void *user)
{
    (void)user;
    printf("start " NAME "\n");
    prof_session *session = NULL;
    prof_buffer_opts opts = {
        .size = sizeof opts, .callback = count_regions, .kinds = PROF_KIND_BIT(PROF_KIND_REGION)};
    if (version != prof_version() || prof_session_create(NULL, &session) ||
        prof_buffer_create(session, &opts, NULL) || prof_session_start(session))
        abort();
    return has_fault("fails") ? -EIO : 0;
}

static void finalize(void *user)
{
    (void)user;
    printf("end " NAME " %zu\n", regions);
}

const prof_tool *prof_tool_plugin(void)
{
    static prof_tool tool = {.size = sizeof tool,
                             .name = NAME,
                             .version = PROF_VERSION,
                             .priority = PRIORITY,
                             .initialize = initialize,
                             .finalize = finalize};
    if (has_fault("too-new"))
        tool.version++;
    return has_fault("declines") ? NULL : &tool;
}

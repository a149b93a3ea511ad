/* OTF2's writer with its default chunks and memory pool, timed by the cycle counter. */
#include "peers/peers.h"
#include "support/check.h"
#include "support/clock.h"
#include "support/scratch.h"

#include <otf2/otf2.h>

/* The id of the only location, group, tree node, region and string. */
#define ID 0

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        bench_fail("OTF2: %s", OTF2_Error_GetDescription(code));
}

static void *check_handle(void *handle, const char *what)
{
    if (!handle)
        bench_fail("OTF2 gave no %s", what);
    return handle;
}

static OTF2_FlushType always_flush(void *user, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)user;
    (void)type;
    (void)location;
    (void)caller;
    (void)is_final;
    return OTF2_FLUSH;
}

static OTF2_Archive *open_archive(void)
{
    /* Without a post-flush callback, OTF2 adds no events of its own. */
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};

    OTF2_Archive *archive = check_handle(
        OTF2_Archive_Open(bench_scratch(), "trace", OTF2_FILEMODE_WRITE,
                          OTF2_CHUNK_SIZE_EVENTS_DEFAULT, OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE),
        "archive");
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    return archive;
}

static void write_definitions(OTF2_Archive *archive, uint64_t events)
{
    OTF2_GlobalDefWriter *writer =
        check_handle(OTF2_Archive_GetGlobalDefWriter(archive), "definition writer");
    check(OTF2_GlobalDefWriter_WriteString(writer, ID, "solve"));
    check(OTF2_GlobalDefWriter_WriteRegion(writer, ID, ID, ID, ID, OTF2_REGION_ROLE_FUNCTION,
                                           OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, ID, 0, 0));
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, ID, ID, ID,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(writer, ID, ID, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                  ID, OTF2_UNDEFINED_LOCATION_GROUP));
    check(OTF2_GlobalDefWriter_WriteLocation(writer, ID, ID, OTF2_LOCATION_TYPE_CPU_THREAD, events,
                                             ID));
}

static uint64_t count_events(void)
{
    bench_path anchor = bench_path_join(bench_scratch(), "trace.otf2");
    OTF2_Reader *reader = check_handle(OTF2_Reader_Open(anchor.text), "reader");
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    check(OTF2_Reader_SelectLocation(reader, ID));
    check(OTF2_Reader_OpenEvtFiles(reader));

    uint64_t count = 0;
    OTF2_EvtReader *events = check_handle(OTF2_Reader_GetEvtReader(reader, ID), "event reader");
    check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count));
    check(OTF2_Reader_Close(reader));
    return count;
}

bench_sample bench_run_otf2(const bench_case *self)
{
    bench_sample totals = {0};

    uint64_t cpu_start = bench_cpu_ns();
    OTF2_Archive *archive = open_archive();
    OTF2_EvtWriter *writer = check_handle(OTF2_Archive_GetEvtWriter(archive, ID), "event writer");
    uint64_t wall_start = bench_wall_ns();
    for (uint64_t left = self->events; left > 0; left--) {
        /* A failure here shows in the count. */
        OTF2_EvtWriter_Enter(writer, NULL, bench_ticks(), ID);
        OTF2_EvtWriter_Leave(writer, NULL, bench_ticks(), ID);
    }
    totals.wall_ns = (double)(bench_wall_ns() - wall_start);
    check(OTF2_Archive_CloseEvtWriter(archive, writer));
    check(OTF2_Archive_CloseEvtFiles(archive));
    write_definitions(archive, 2 * self->events);
    check(OTF2_Archive_Close(archive));
    totals.cpu_ns = (double)(bench_cpu_ns() - cpu_start);

    bench_check_count("events in the OTF2 archive", count_events(), 2 * self->events);
    totals.bytes = (double)bench_bytes_under(bench_scratch());
    return bench_per_region(totals, self->events);
}

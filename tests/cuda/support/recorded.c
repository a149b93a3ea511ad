#include "recorded.h"

#include "base/map.h"
#include "support/scratch.h"

struct trace *recorded;
static struct prof_map calls;

void read_recorded(const char *store)
{
    recorded = trace_of_store(store, NULL);
    prof_map_free(&calls);
    TRACE_FOREACH (prof_api_call, call, recorded, PROF_KIND_API_CALL)
        REQUIRE(prof_map_set(&calls, call->id, (uintptr_t)call));
}

struct recording record_to_store(const char *settings)
{
    static int count;
    struct recording recording = {.store = scratch_path("%d.prof", ++count)};
    recording.session =
        create_session(SESSION_OPTS(.store = recording.store, .settings = settings));
    ASSERT_OK(prof_session_start(recording.session));
    return recording;
}

void finish_and_read(struct recording recording)
{
    ASSERT_OK(prof_session_destroy(recording.session));
    read_recorded(recording.store);
}

const prof_source_info *cuda_status(void)
{
    return trace_source(recorded, "cuda");
}

void assert_trace_is_whole(void)
{
    ASSERT_TEXT(cuda_status()->reason, NULL);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_AVAILABLE);
    ASSERT_EQ(trace_dropped(recorded), 0);
}

const prof_api_call *recorded_call(uint64_t id)
{
    const prof_api_call *call = (const void *)prof_map_get(&calls, id);
    REQUIRE(call);
    return call;
}

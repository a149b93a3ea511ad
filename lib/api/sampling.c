/* The public functions of <prof/sampling.h>. */
#include "api/host_state.h"
#include "api/recorder.h"
#include "sources/threads/api.h"
#include "sources/threads/interpose.h"

#include <prof/sampling.h>

const void *prof_interposed_api(const char *source)
{
    return prof_recorder()->source_api(source);
}

int prof_sampling_exclude_thread(void)
{
    KEEP_HOST_STATE();
    const struct prof_threads_api *api = prof_interposed_api("threads");
    return api ? api->exclude_thread() : -ENOTSUP;
}

int prof_sampling_exclude_children_begin(void)
{
    KEEP_HOST_STATE();
    const struct prof_threads_api *api = prof_interposed_api("threads");
    return api ? api->exclude_children_begin() : -ENOTSUP;
}

int prof_sampling_exclude_children_end(void)
{
    KEEP_HOST_STATE();
    const struct prof_threads_api *api = prof_interposed_api("threads");
    return api ? api->exclude_children_end() : -ENOTSUP;
}

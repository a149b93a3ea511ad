#include "sources/hsa/hip/streams.h"

#include "base/list.h"
#include "session/source.h"

#include <prof/gpu.h>

#include <stdio.h>

/* HIP's names for the default streams. Any other handle is an aligned address. */
#define LEGACY 1
#define PER_THREAD 2

struct stream {
    struct identity {
        uint64_t key;
        uint64_t agent;
    } identity;
    uint32_t id;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_keyed_list streams;
static unsigned last_number;

/* A thread's default stream has the address of this as its key, plus PER_THREAD. */
static PROF_THREAD_LOCAL struct stream latest;

uintptr_t prof_hip_stream_key(const struct prof_hip_function *function, const uint64_t *words)
{
    if (function->stream_word == PROF_HIP_STREAM_IS_UNKNOWN)
        return 0;
    const uintptr_t handle = function->stream_word >= 0 ? words[function->stream_word] : 0;
    if (handle > PER_THREAD)
        return handle;
    return handle == PER_THREAD || function->is_per_thread ? (uintptr_t)&latest + PER_THREAD
                                                           : LEGACY;
}

static uint32_t describe(uintptr_t key, uint32_t agent)
{
    char name[32];
    snprintf(name, sizeof name, "stream %u", key == LEGACY ? 0 : ++last_number);
    prof_stream_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_STREAM, .agent = agent},
        .id = prof_source_new_id(PROF_KIND_STREAM),
        .process = PROF_OWN_PROCESS,
        .name = name,
        .handle = key & PER_THREAD ? PER_THREAD : key & ~(uintptr_t)LEGACY};
    return prof_source_keep_description(&info.header) ? 0 : info.id;
}

uint32_t prof_hip_stream_id(uintptr_t key, uint32_t agent)
{
    if (!key)
        return 0;
    if (latest.identity.key == key && latest.identity.agent == agent)
        return latest.id;
    const struct identity identity = {key, agent};
    pthread_mutex_lock(&mutex);
    struct stream *stream = prof_keyed_match(&streams, &identity, sizeof identity, sizeof *stream);
    if (stream && !stream->id)
        stream->id = describe(key, agent);
    latest = stream ? *stream : (struct stream){0};
    pthread_mutex_unlock(&mutex);
    return latest.id;
}

#include "sources/cuda/call_log.h"

#include "base/bytes.h"
#include "session/source.h"

#define MAX_WAITING_BYTES (4 << 20)
#define CACHE_LINE 64

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_bytes waiting;
static struct prof_bytes batch; /* the collector's; swapped with the other */

void prof_cuda_call_log_add(const prof_api_call *call)
{
    prof_lock(&mutex);
    bool has_room = waiting.size < MAX_WAITING_BYTES && prof_bytes_room(&waiting, sizeof *call);
    if (has_room)
        prof_bytes_put(&waiting, call, sizeof *call);
    uintptr_t next = (uintptr_t)waiting.data + waiting.size;
    prof_unlock(&mutex);
    __builtin_prefetch((const void *)(next + CACHE_LINE), 1);
    __builtin_prefetch((const void *)(next + 2 * CACHE_LINE), 1);

    /* Then the session's policy decides whether this thread waits. */
    if (!has_room)
        prof_capture_emit(&call->header);
}

void prof_cuda_call_log_emit(void)
{
    prof_bytes_clear(&batch);
    prof_lock(&mutex);
    struct prof_bytes taken = waiting;
    waiting = batch;
    prof_unlock(&mutex);
    batch = taken;

    const prof_api_call *calls = (const void *)batch.data;
    for (size_t i = 0; i < batch.size / sizeof *calls; i++)
        prof_capture_emit(&calls[i].header);
}

void prof_cuda_call_log_free(void)
{
    prof_lock(&mutex);
    prof_bytes_free(&waiting);
    prof_unlock(&mutex);
    prof_bytes_free(&batch);
}

void prof_cuda_call_log_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    waiting = (struct prof_bytes){0};
    batch = (struct prof_bytes){0};
}

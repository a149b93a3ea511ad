#include "bare_client.h"

#include "sources/cuda/libraries.h"
#include "support/check.h"

#include <stdlib.h>

#define BUFFER_BYTES (1 << 20)

/* The last one only with API calls. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,           CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_MEMORY2,           CUPTI_ACTIVITY_KIND_RUNTIME};

/* A buffer is used again, so that the floor does not pay for fresh pages. */
static _Atomic(uint8_t *) spares[8];
static _Atomic size_t received_bytes;

static void check(CUptiResult result)
{
    if (result != CUPTI_SUCCESS)
        bench_fail("CUPTI fails with error %d", (int)result);
}

static void on_request(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = NULL;
    for (size_t i = 0; i < BENCH_LENGTH(spares) && !*buffer; i++)
        *buffer = atomic_exchange(&spares[i], NULL);
    if (!*buffer)
        *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void on_completion(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                          size_t used)
{
    (void)context, (void)stream, (void)size;
    received_bytes += used;
    for (size_t i = 0; i < BENCH_LENGTH(spares) && buffer; i++)
        buffer = atomic_exchange(&spares[i], buffer);
    free(buffer);
}

void bench_bare_client_start(bool with_api_calls)
{
    struct prof_source_status status;
    if (!prof_cuda_open(&status))
        bench_fail("%s", status.reason);
    received_bytes = 0;
    check(prof_cuda.cuptiActivityRegisterCallbacks(on_request, on_completion));
    for (size_t i = 0; i < BENCH_LENGTH(kinds) - !with_api_calls; i++)
        check(prof_cuda.cuptiActivityEnable(kinds[i]));
}

void bench_bare_client_stop(bool with_api_calls)
{
    for (size_t i = 0; i < BENCH_LENGTH(kinds) - !with_api_calls; i++)
        check(prof_cuda.cuptiActivityDisable(kinds[i]));
    check(prof_cuda.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    if (!received_bytes)
        bench_fail("the bare client received no records");
}

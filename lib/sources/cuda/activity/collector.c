#include "sources/cuda/activity/collector.h"

#include "base/clock.h"
#include "sources/cuda/activity/buffers.h"
#include "sources/cuda/activity/translate.h"
#include "sources/cuda/calls/calls.h"
#include "sources/cuda/calls/origins.h"
#include "sources/cuda/pc/pc_sampling.h"
#include "sources/cuda/problems.h"
#include "sources/gpu/gpu.h"

#define FETCH_INTERVAL (200 * PROF_MILLISECOND)
#define LONGEST_GRACE (2 * PROF_SECOND)

static const CUpti_ActivityKind traced_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

#define TRACED_KIND_COUNT (sizeof traced_kinds / sizeof *traced_kinds)

static struct collector {
    pthread_t thread;
    bool has_thread;
    _Atomic uint64_t requests;
    _Atomic uint64_t answers;
    _Atomic uint64_t progress;
    _Atomic bool is_stopping;
    _Atomic bool has_ended;
    struct prof_event answered;

    /* Set before is_stopping. */
    uint64_t grace_ns;
    uint64_t failed_launches;

    uint64_t dropped; /* by CUPTI; the thread's own */
} collector;

static void translate_buffer(struct prof_cuda_buffer *buffer)
{
    CUpti_Activity *activity = NULL;
    while (buffer->used && prof_cuda.cuptiActivityGetNextRecord(buffer->records, buffer->used,
                                                                &activity) == CUPTI_SUCCESS)
        prof_cuda_translate(activity);
}

static void emit_call(const void *call)
{
    prof_capture_emit(call);
}

/* Takes only the buffers that are full now, so that a steady stream cannot put off a request for
 * ever. */
static void translate_queue(void)
{
    size_t count = prof_cuda_buffers_queued();
    prof_cuda_origins_update();
    prof_cuda_mailbox_collect(&prof_cuda_call_log, emit_call);
    for (; count; count--) {
        struct prof_cuda_buffer *buffer = prof_cuda_buffers_take();
        translate_buffer(buffer);
        prof_cuda_buffers_recycle(buffer);
        collector.progress++;
    }
}

static void fetch(uint32_t flags)
{
    prof_cuda.cuptiActivityFlushAll(flags);
    translate_queue();

    size_t dropped = 0;
    prof_cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
    prof_gpu_emit_loss(0, 0, PROF_LOSS_FULL, dropped, "CUPTI had no buffer for them");
    collector.dropped += dropped;
}

static void disable_kinds(void)
{
    for (size_t i = 0; i < TRACED_KIND_COUNT; i++)
        prof_cuda.cuptiActivityDisable(traced_kinds[i]);
}

/* CUPTI keeps a buffer until all its work has finished. Synchronising instead could wait for ever,
 * and would break a stream capture. */
static void await_running_work(void)
{
    uint64_t start_ns = prof_local_now();
    fetch(0);
    while (prof_cuda_buffers_lent() && prof_local_now() - start_ns < collector.grace_ns) {
        struct prof_event *event = &prof_cuda_buffer_arrived;
        prof_event_sleep(event, prof_event_ticket(event), 2 * PROF_MILLISECOND);
        fetch(0);
        collector.progress++;
    }
}

/* A later client can take CUPTI's buffers over, and nothing tells us. */
static void count_missing_kernels(uint64_t expected)
{
    uint64_t known = prof_cuda_take_kernel_count() + collector.dropped + collector.failed_launches;
    if (known >= expected)
        return;
    prof_gpu_emit_loss(PROF_KIND_DISPATCH, 0, PROF_LOSS_LIMIT, expected - known,
                       "they were launched, but CUPTI did not report them");
    prof_cuda_problem(PROF_SOURCE_DEGRADED,
                      "CUPTI did not report every kernel, as when another CUPTI client takes over",
                      "run without torch.profiler or the like");
}

static void finish(void)
{
    disable_kinds();
    await_running_work();
    fetch(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_missing_kernels(prof_cuda_origins_expected_kernels());
    prof_cuda_pc_sampling_stop();
    prof_cuda_origins_free();
    prof_cuda_mailbox_free(&prof_cuda_call_log);
    prof_cuda_buffers_free_spares();
}

static void collect(void *unused)
{
    (void)unused;
    prof_cuda_calls_mute(true);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    prof_cuda.cuThreadExchangeStreamCaptureMode(&mode);

    uint64_t fetched_ns = prof_local_now();
    for (;;) {
        uint32_t ticket = prof_event_ticket(&prof_cuda_buffer_arrived);
        uint64_t request = collector.requests;
        uint64_t elapsed_ns = prof_local_now() - fetched_ns;
        if (collector.is_stopping)
            break;
        if (request > collector.answers || elapsed_ns >= FETCH_INTERVAL) {
            fetch(0);
            prof_cuda_pc_sampling_fetch();
            fetched_ns = prof_local_now();
            collector.answers = request;
            prof_event_wake_all(&collector.answered);
        } else if (prof_cuda_buffers_queued()) {
            translate_queue();
        } else {
            prof_event_sleep(&prof_cuda_buffer_arrived, ticket, FETCH_INTERVAL - elapsed_ns);
        }
    }
    finish();
    collector.has_ended = true;
    prof_event_wake_all(&collector.answered);
}

/* False if the thread made no progress for the timeout. */
static bool await_answer(uint64_t request, uint64_t timeout_ns)
{
    struct prof_watchdog watchdog = {.timeout_ns = timeout_ns};
    prof_event_wake_all(&prof_cuda_buffer_arrived);
    for (;;) {
        uint32_t ticket = prof_event_ticket(&collector.answered);
        if (collector.has_ended || collector.answers >= request)
            return true;
        if (!prof_watchdog_sleep(&watchdog, collector.progress, &collector.answered, ticket))
            return false;
    }
}

static void report_stall(void)
{
    prof_cuda_problem(PROF_SOURCE_DEGRADED,
                      "CUPTI's records did not come within the timeout, and may be missing",
                      "raise the timeout setting");
}

static void join_if_ended(void)
{
    if (collector.has_thread && collector.has_ended) {
        pthread_join(collector.thread, NULL);
        collector.has_thread = false;
    }
}

static CUptiResult enable_kinds(uint64_t timeout_ns)
{
    CUptiResult result = prof_cuda.cuptiActivityRegisterTimestampCallback(prof_local_now);
    if (result == CUPTI_SUCCESS)
        result = prof_cuda_buffers_register(timeout_ns);
    for (size_t i = 0; i < TRACED_KIND_COUNT && result == CUPTI_SUCCESS; i++)
        result = prof_cuda.cuptiActivityEnable(traced_kinds[i]);
    return result;
}

bool prof_cuda_collector_start(uint64_t timeout_ns)
{
    join_if_ended();
    if (collector.has_thread) {
        prof_cuda_problem(PROF_SOURCE_UNAVAILABLE, "CUPTI is still stuck in an earlier session",
                          "raise the timeout setting");
        return false;
    }
    collector = (struct collector){0};
    /* Calls that raced with the last stop may have left items behind. */
    prof_cuda_origins_free();
    prof_cuda_mailbox_free(&prof_cuda_call_log);
    if (prof_cuda_check(enable_kinds(timeout_ns), PROF_SOURCE_UNAVAILABLE, "trace")) {
        collector.has_thread = prof_spawn(&collector.thread, "prof-cuda", collect, NULL) == 0;
        if (collector.has_thread)
            return true;
        prof_cuda_problem(PROF_SOURCE_UNAVAILABLE, "cannot start a thread",
                          "raise the limit on processes");
    }
    disable_kinds();
    return false;
}

void prof_cuda_collector_flush(uint64_t timeout_ns)
{
    if (!await_answer(++collector.requests, timeout_ns))
        report_stall();
}

void prof_cuda_collector_stop(uint64_t failed_launches, uint64_t timeout_ns)
{
    collector.failed_launches = failed_launches;
    collector.grace_ns = timeout_ns < LONGEST_GRACE ? timeout_ns : LONGEST_GRACE;
    collector.is_stopping = true;
    if (!await_answer(UINT64_MAX, timeout_ns))
        report_stall();
    join_if_ended();
}

void prof_cuda_collector_forget(void)
{
    collector = (struct collector){0};
    prof_cuda_buffers_forget();
    prof_cuda_origins_forget();
    prof_cuda_mailbox_forget(&prof_cuda_call_log);
    prof_cuda_translate_forget();
}

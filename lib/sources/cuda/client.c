#include "sources/cuda/client.h"

#include "sources/cuda/activity/collector.h"
#include "sources/cuda/calls/calls.h"
#include "sources/cuda/counters/dispatch_counters.h"
#include "sources/cuda/pc/modules.h"
#include "sources/cuda/pc/pc_sampling.h"
#include "sources/cuda/problems.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum phase {
    IDLE,
    AWAITING_CUDA,
    TRACING,
    OVER /* CUDA is being torn down at exit, or belongs to the parent of a fork */
};

static struct {
    pthread_mutex_t mutex;
    _Atomic enum phase phase;
    CUpti_SubscriberHandle subscriber;
    unsigned session_count;
    uint64_t timeout_ns;
    /* The session that has the hardware's counters, for sampling or for dispatches. */
    const struct prof_gpu_options *hardware_user;
} client;

static void release_hardware(uint64_t timeout_ns)
{
    bool was_muted = prof_cuda_calls_mute(true);
    prof_cuda_counters_stop(timeout_ns);
    prof_cuda_calls_mute(was_muted);
    prof_cuda_calls_measure(false);
    client.hardware_user = NULL;
}

static void end_tracing(enum phase next_phase, uint64_t timeout_ns)
{
    bool was_tracing = atomic_exchange(&client.phase, next_phase) == TRACING;
    uint64_t failed_launches = prof_cuda_calls_ignore();
    release_hardware(timeout_ns);
    if (was_tracing)
        prof_cuda_collector_stop(failed_launches, timeout_ns);
    else
        prof_cuda_pc_sampling_stop();
    if (client.subscriber && next_phase == IDLE)
        prof_cuda.cuptiUnsubscribe(client.subscriber);
    client.subscriber = NULL;
}

/* Sessions outlive the exit handlers of the runtime and of CUPTI, but the records do not. */
static void at_exit(void)
{
    if (client.phase != TRACING || prof_holds_lock())
        return;
    int saved_errno = errno;
    pthread_mutex_lock(&client.mutex);
    end_tracing(OVER, client.timeout_ns);
    pthread_mutex_unlock(&client.mutex);
    errno = saved_errno;
}

/* Handlers run newest first, and CUDA adds some both when it starts and with its first context. */
static void watch_exit(atomic_flag *is_watched)
{
    if (!atomic_flag_test_and_set(is_watched))
        atexit(at_exit);
}

static void watch_calls(void)
{
    prof_cuda_check(prof_cuda_calls_watch(client.subscriber), PROF_SOURCE_DEGRADED,
                    "tie GPU work to threads");
}

/* For CUPTI's callbacks: the holder may be ending the subscription, and waiting for the callback.
 */
static bool lock_during(enum phase phase)
{
    while (pthread_mutex_trylock(&client.mutex) != 0) {
        if (client.phase != phase)
            return false;
        sched_yield();
    }
    return true;
}

static void begin_tracing(void)
{
    static atomic_flag is_exit_watched = ATOMIC_FLAG_INIT;
    if (!lock_during(AWAITING_CUDA))
        return;
    enum phase expected = AWAITING_CUDA;
    if (atomic_compare_exchange_strong(&client.phase, &expected, IDLE)) {
        if (prof_cuda_collector_start(client.timeout_ns)) {
            client.phase = TRACING;
            watch_calls();
            watch_exit(&is_exit_watched);
        } else {
            end_tracing(IDLE, client.timeout_ns);
        }
    }
    pthread_mutex_unlock(&client.mutex);
}

static void on_resource(CUpti_CallbackId event, const CUpti_ResourceData *resource)
{
    static atomic_flag is_exit_watched = ATOMIC_FLAG_INIT;
    if (client.phase == AWAITING_CUDA)
        begin_tracing();
    if (client.phase != TRACING)
        return;
    bool was_muted = prof_cuda_calls_mute(true);
    if (event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        prof_cuda_pc_sampling_attach(resource->context);
        watch_exit(&is_exit_watched);
    } else if (event == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        prof_cuda_pc_sampling_detach(resource->context);
        prof_cuda_counters_detach(resource->context);
    } else if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED && prof_cuda_pc_sampling_is_on()) {
        prof_cuda_module_loaded(resource->resourceDescriptor);
    }
    prof_cuda_calls_mute(was_muted);
}

__attribute__((noinline)) static void on_event(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                               const void *data)
{
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id, data);
    } else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR) {
        const CUpti_StateData *state = data;
        prof_cuda_check(state->notification.result, PROF_SOURCE_UNAVAILABLE, "go on tracing");
    }
    errno = saved_errno;
}

__attribute__((hot)) static void CUPTIAPI on_callback(void *user, CUpti_CallbackDomain domain,
                                                      CUpti_CallbackId id, const void *data)
{
    (void)user;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        prof_cuda_on_call(domain, id, data);
    else
        on_event(domain, id, data);
}

static CUptiResult subscribe(void)
{
    static const CUpti_CallbackId events[] = {
        CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED};
    CUpti_SubscriberHandle subscriber = client.subscriber;
    CUptiResult result =
        subscriber ? CUPTI_SUCCESS : prof_cuda.cuptiSubscribe(&subscriber, on_callback, NULL);
    if (result != CUPTI_SUCCESS)
        return result;
    client.subscriber = subscriber;
    result = prof_cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE,
                                           CUPTI_CBID_STATE_FATAL_ERROR);
    for (size_t i = 0; i < sizeof events / sizeof *events && result == CUPTI_SUCCESS; i++)
        result = prof_cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, events[i]);
    return result;
}

static void trace_if_cuda_runs(void)
{
    /* Outside the mutex: a thread in cuInit() may want that while it holds the driver's lock. */
    int device_count;
    if (client.phase == AWAITING_CUDA && prof_cuda.cuDeviceGetCount(&device_count) == CUDA_SUCCESS)
        begin_tracing();
}

/* A child that is forked before CUDA starts may use it, but would inherit a CUPTI without its
 * thread, in which a flush never returns. So CUPTI is shut down for the moment of the fork. */
static PROF_THREAD_LOCAL bool is_detached_for_fork;

static void before_fork(void)
{
    if (client.phase != AWAITING_CUDA)
        return;
    pthread_mutex_lock(&client.mutex);
    is_detached_for_fork = client.phase == AWAITING_CUDA;
    if (!is_detached_for_fork) {
        pthread_mutex_unlock(&client.mutex);
        return;
    }
    client.phase = IDLE;
    prof_cuda.cuptiUnsubscribe(client.subscriber);
    prof_cuda.cuptiFinalize();
    client.subscriber = NULL;
}

static void after_fork_in_parent(void)
{
    if (!is_detached_for_fork)
        return;
    is_detached_for_fork = false;
    int saved_errno = errno;
    if (prof_cuda_check(subscribe(), PROF_SOURCE_UNAVAILABLE, "trace"))
        client.phase = AWAITING_CUDA;
    pthread_mutex_unlock(&client.mutex);
    trace_if_cuda_runs();
    errno = saved_errno;
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, NULL);
}

static void claim_hardware(const struct prof_gpu_options *session)
{
    if (!session->counters && !session->samples_pcs)
        return;
    if (client.hardware_user) {
        prof_cuda_problem(PROF_SOURCE_DEGRADED,
                          "another session has the GPU's counters, so its settings for them apply",
                          "set gpu-counters and gpu-pc-sample in one session at a time");
        return;
    }
    client.hardware_user = session;
    prof_cuda_calls_measure(true);
    if (!session->counters) {
        prof_cuda_pc_sampling_start(session);
        return;
    }
    prof_cuda_counters_start(session->counters);
    if (session->samples_pcs)
        prof_cuda_problem(PROF_SOURCE_DEGRADED,
                          "PCs are not sampled, since gpu-counters needs the same hardware",
                          "ask for each in a run of its own");
}

void prof_cuda_client_join(struct prof_gpu_options *session, uint64_t timeout_ns,
                           bool is_in_cuda_start)
{
    static pthread_once_t fork_once = PTHREAD_ONCE_INIT;
    pthread_once(&fork_once, watch_forks);
    pthread_mutex_lock(&client.mutex);
    prof_gpu_selection_add(&prof_cuda_selection, session);
    if (client.session_count++ == 0 || client.phase == IDLE) {
        client.timeout_ns = timeout_ns;
        prof_cuda_problems_clear();
    }
    if (client.phase == OVER)
        prof_cuda_problem(PROF_SOURCE_UNAVAILABLE,
                          "CUDA cannot be used at exit, or after a fork that followed its start",
                          NULL);
    else if (client.phase == TRACING)
        watch_calls();
    else if (client.phase == IDLE && prof_cuda_check(subscribe(), PROF_SOURCE_UNAVAILABLE, "trace"))
        client.phase = AWAITING_CUDA;
    if (client.phase == AWAITING_CUDA || client.phase == TRACING)
        claim_hardware(session);
    if (session->streamed_counters || session->traces_threads)
        prof_cuda_problem(PROF_SOURCE_DEGRADED,
                          "gpu-spm and gpu-thread-trace are for AMD GPUs only",
                          "use gpu-counters or gpu-pc-sample on NVIDIA's");
    pthread_mutex_unlock(&client.mutex);
    if (!is_in_cuda_start)
        trace_if_cuda_runs();
}

bool prof_cuda_client_awaits_cuda(void)
{
    return client.phase == AWAITING_CUDA;
}

void prof_cuda_client_flush(uint64_t timeout_ns)
{
    pthread_mutex_lock(&client.mutex);
    if (client.phase == TRACING)
        prof_cuda_collector_flush(timeout_ns);
    pthread_mutex_unlock(&client.mutex);
}

void prof_cuda_client_leave(struct prof_gpu_options *session, uint64_t timeout_ns)
{
    pthread_mutex_lock(&client.mutex);
    if (--client.session_count == 0 && client.phase != OVER)
        end_tracing(IDLE, timeout_ns);
    if (client.phase == TRACING)
        prof_cuda_collector_flush(timeout_ns);
    if (client.hardware_user == session) {
        release_hardware(timeout_ns);
        prof_cuda_pc_sampling_stop();
    }
    prof_gpu_selection_remove(&prof_cuda_selection, session);
    if (client.phase == TRACING)
        watch_calls();
    pthread_mutex_unlock(&client.mutex);
}

void prof_cuda_client_rewatch(void)
{
    if (!lock_during(TRACING))
        return;
    if (client.phase == TRACING)
        watch_calls();
    pthread_mutex_unlock(&client.mutex);
}

void prof_cuda_client_forget(void)
{
    pthread_mutex_init(&client.mutex, NULL);
    client.phase = client.phase == TRACING || client.phase == OVER ? OVER : IDLE;
    is_detached_for_fork = false;
    client.session_count = 0;
    client.hardware_user = NULL;
    prof_cuda_calls_forget();
    prof_cuda_collector_forget();
    prof_cuda_counters_forget();
    prof_cuda_pc_sampling_forget();
    prof_cuda_modules_forget();
    prof_cuda_kernels_forget();
}

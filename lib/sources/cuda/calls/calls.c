/* A launch runs so much of the driver's code that ours is out of the processor's caches each time.
 * So it costs by the cache line: what a plain launch needs is inlined, and the rest is set aside.
 */
#include "sources/cuda/calls/calls.h"

#include "base/clock.h"
#include "session/source.h"
#include "sources/cuda/activity/buffers.h"
#include "sources/cuda/calls/origins.h"
#include "sources/cuda/calls/roles.h"
#include "sources/cuda/counters/dispatch_counters.h"
#include "sources/cuda/kernels.h"
#include "sources/cuda/pc/pc_sampling.h"
#include "sources/gpu/api_callbacks.h"

#include <prof/gpu.h>

#include <errno.h>
#include <stdlib.h>

#define MAX_DRIVER_FUNCTIONS 2048
#define IDS_AT_A_TIME 256
#define LAUNCHES_PER_THROTTLE 64

#define ASIDE __attribute__((cold, noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* The call that the program made. The driver's calls inside it belong to it. */
struct outer_call {
    uint32_t period; /* 0 if there is none */
    CUpti_CallbackDomain domain;
    CUpti_CallbackId function;
    bool has_callbacks;
    struct prof_cuda_origin origin;
    struct prof_gpu_call for_tools;
};

/* On the heap, since the libraries that a process opens share very little static TLS. */
struct caller {
    bool expects_record;
    bool is_measuring;
    bool is_counted;
    unsigned launch_count;
    int *error_number;               /* the thread's errno */
    CUpti_CallbackId gated_function; /* the one for which it entered the counters' gate, or 0 */
    uint64_t next_id;
    uint64_t ids_left;
    struct prof_cuda_page *origins;
    struct prof_cuda_page *calls;
    struct outer_call outer;
};

struct prof_cuda_mailbox prof_cuda_call_log = {.item_size = sizeof(prof_api_call),
                                               .most_waiting_bytes = 4 << 20};

static PROF_THREAD_LOCAL struct caller *own_caller;
static pthread_key_t caller_key; /* for the destructor */
static bool has_caller_key;
static PROF_THREAD_LOCAL bool is_thread_muted;

static uint8_t roles[MAX_DRIVER_FUNCTIONS];
static pthread_once_t preparation = PTHREAD_ONCE_INIT;

/* Changes when callbacks are turned off, since a call that spans this never gets its exit.
 * 0 while calls are ignored. */
static _Atomic uint32_t period;
static _Atomic bool is_measuring;
static _Atomic int open_captures;
static _Atomic uint64_t failed_launches;

static void destroy_caller(void *pointer)
{
    struct caller *caller = pointer;
    own_caller = NULL;
    prof_cuda_mailbox_close(&prof_cuda_new_origins, &caller->origins);
    prof_cuda_mailbox_close(&prof_cuda_call_log, &caller->calls);
    free(caller);
}

static void prepare(void)
{
    has_caller_key = pthread_key_create(&caller_key, destroy_caller) == 0;
    for (uint32_t function = 1; function < MAX_DRIVER_FUNCTIONS; function++) {
        const char *name = NULL;
        CUptiResult result =
            prof_cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, function, &name);
        if (result == CUPTI_SUCCESS && name)
            roles[function] = (uint8_t)prof_cuda_role_of(name);
    }
}

CUptiResult prof_cuda_calls_watch(CUpti_SubscriberHandle subscriber)
{
    static uint32_t last_period;
    static bool watched_all;
    pthread_once(&preparation, prepare);
    if (!has_caller_key)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    if (!period) {
        open_captures = 0;
        failed_launches = 0;
    }

    bool wants_all =
        prof_gpu_wants(&prof_cuda_selection, PROF_GPU_TRACE_API) || prof_gpu_has_callbacks();
    CUptiResult result =
        prof_cuda.cuptiEnableDomain(wants_all, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    for (uint32_t function = 1; function < MAX_DRIVER_FUNCTIONS && !result; function++)
        if (roles[function] != PROF_CUDA_UNWATCHED)
            result =
                prof_cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, function);
    if (!period || (watched_all && !wants_all))
        period = ++last_period;
    watched_all = wants_all;
    return result;
}

uint64_t prof_cuda_calls_ignore(void)
{
    period = 0;
    return failed_launches;
}

void prof_cuda_calls_forget(void)
{
    period = 0;
    is_measuring = false;
    if (own_caller)
        *own_caller = (struct caller){.error_number = &errno};
}

void prof_cuda_calls_measure(bool may_measure)
{
    is_measuring = may_measure;
}

bool prof_cuda_calls_mute(bool is_muted)
{
    bool was_muted = is_thread_muted;
    is_thread_muted = is_muted;
    return was_muted;
}

/* Both cudaError_t and CUresult are enums, with 0 for success. */
static uint32_t result_of(const CUpti_CallbackData *data)
{
    return data->functionReturnValue ? *(const uint32_t *)data->functionReturnValue : 0;
}

static void locate(struct prof_cuda_origin *origin)
{
    struct prof_context context = prof_capture_context();
    origin->thread = context.thread;
    origin->region = context.region;
    origin->correlation = context.correlation;
    origin->launch_ns = prof_local_now();
}

static uint64_t new_id(struct caller *caller)
{
    if (RARELY(!caller->ids_left)) {
        caller->next_id = prof_gpu_new_ids(IDS_AT_A_TIME);
        caller->ids_left = IDS_AT_A_TIME;
    }
    caller->ids_left--;
    return caller->next_id++;
}

ASIDE static void tell_tools_of_entry(struct outer_call *outer, const CUpti_CallbackData *data)
{
    outer->for_tools.event = (prof_api_event){.size = sizeof(prof_api_event),
                                              .name = data->functionName,
                                              .category = "cuda",
                                              .id = outer->origin.id,
                                              .arguments = data->functionParams};
    prof_gpu_call_enter(&outer->for_tools);
}

static void begin_outer(struct outer_call *outer, uint64_t id, const CUpti_CallbackData *data)
{
    outer->origin = (struct prof_cuda_origin){.id = id};
    outer->has_callbacks = prof_gpu_has_callbacks();
    if (outer->has_callbacks)
        tell_tools_of_entry(outer, data);
    locate(&outer->origin);
}

static void end_outer(struct caller *caller, const CUpti_CallbackData *data)
{
    struct outer_call *outer = &caller->outer;
    const struct prof_cuda_origin *origin = &outer->origin;
    if (prof_gpu_wants(&prof_cuda_selection, PROF_GPU_TRACE_API)) {
        prof_api_call call = {.header = {sizeof call, PROF_KIND_API_CALL, .thread = origin->thread},
                              .start_ns = origin->launch_ns,
                              .end_ns = prof_local_now(),
                              .name = data->functionName,
                              .category = "cuda",
                              .id = origin->id,
                              .result = result_of(data),
                              .region = origin->region,
                              .correlation = origin->correlation};
        /* Without room, the session's policy decides whether this thread waits. */
        if (!prof_cuda_mailbox_post(&prof_cuda_call_log, &caller->calls, &call, sizeof call))
            prof_capture_emit(&call.header);
    }
    if (RARELY(outer->has_callbacks))
        prof_gpu_call_exit(&outer->for_tools, result_of(data));
    outer->period = 0;
}

/* Chooses here where it can, so that dispatches are numbered in the order of their launches.
 * Returns the kernel if it is chosen. */
ASIDE static const struct prof_cuda_kernel *choose(struct prof_cuda_origin *origin,
                                                   const char *name)
{
    struct prof_cuda_kernel *kernel = prof_cuda_kernel_named(name);
    if (!kernel || prof_cuda_kernel_select(kernel))
        return kernel;
    origin->choice = PROF_CUDA_REJECTED;
    return NULL;
}

static bool enter_gate(struct caller *caller, CUpti_CallbackId function, bool is_alone)
{
    if (caller->gated_function || !prof_cuda_counters_are_on() ||
        !prof_cuda_counters_enter(is_alone))
        return false;
    caller->gated_function = function;
    return true;
}

ASIDE static void begin_measuring(struct caller *caller, const struct prof_cuda_origin *origin,
                                  const struct prof_cuda_kernel *kernel, CUpti_CallbackId function,
                                  const CUpti_CallbackData *data)
{
    if (open_captures <= 0)
        prof_cuda_pc_sampling_attach(data->context);
    prof_cuda_pc_sampling_begin_launch(data->context, origin);
    /* Another thread may have begun a capture before the gate opened. */
    if (kernel && enter_gate(caller, function, true) && open_captures <= 0)
        caller->is_counted = prof_cuda_counters_begin(data, kernel, origin);
    if (caller->is_counted)
        caller->expects_record = false;
}

ASIDE static void end_measuring(struct caller *caller, const CUpti_CallbackData *data)
{
    if (caller->is_counted)
        prof_cuda_counters_end(!result_of(data));
    if (open_captures <= 0)
        prof_cuda_pc_sampling_end_launch(data->context);
    caller->is_counted = false;
}

static void begin_launch(struct caller *caller, struct prof_cuda_origin *origin,
                         CUpti_CallbackId function, const CUpti_CallbackData *data)
{
    const struct prof_cuda_kernel *kernel = NULL;
    /* During a capture, a launch may not run at all, and reading counters would break it. */
    caller->expects_record = open_captures <= 0 && roles[function] == PROF_CUDA_LAUNCHES_KERNEL;
    caller->is_measuring = is_measuring;
    if (caller->expects_record) {
        origin->choice = PROF_CUDA_SELECTED;
        if (caller->is_measuring || !prof_gpu_wants(&prof_cuda_selection, PROF_GPU_EVERY_DISPATCH))
            kernel = choose(origin, data->symbolName);
    }
    if (caller->is_measuring)
        begin_measuring(caller, origin, kernel, function, data);
    origin->expects_kernel = caller->expects_record;
}

static void end_launch(struct caller *caller, const CUpti_CallbackData *data)
{
    if (caller->is_measuring)
        end_measuring(caller, data);
    if (RARELY(result_of(data)) && caller->expects_record)
        failed_launches++;
    caller->is_measuring = false;
    caller->expects_record = false;
}

static bool launches(enum prof_cuda_role role)
{
    return role == PROF_CUDA_LAUNCHES_KERNEL || role == PROF_CUDA_LAUNCHES_GRAPH;
}

static void note_work(struct caller *caller, struct prof_cuda_origin origin,
                      CUpti_CallbackId function, const CUpti_CallbackData *data)
{
    enum prof_cuda_role role = roles[function];
    const char *arguments = data->functionParams;
    origin.call = data->correlationId;
    if (RARELY(role == PROF_CUDA_COPIES || role == PROF_CUDA_FILLS))
        memcpy(&origin.destination_address, arguments, sizeof(CUdeviceptr));
    if (role == PROF_CUDA_COPIES)
        memcpy(&origin.source_address, arguments + sizeof(CUdeviceptr), sizeof(CUdeviceptr));
    if (RARELY(role != PROF_CUDA_LAUNCHES_KERNEL ||
               ++caller->launch_count % LAUNCHES_PER_THROTTLE == 0))
        prof_cuda_buffers_throttle();
    if (launches(role))
        begin_launch(caller, &origin, function, data);
    prof_cuda_origins_add(&caller->origins, &origin);
}

static bool makes_work(enum prof_cuda_role role)
{
    return role >= PROF_CUDA_LAUNCHES_KERNEL && role <= PROF_CUDA_MAKES_WORK;
}

static void on_enter(struct caller *caller, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                     enum prof_cuda_role role, const CUpti_CallbackData *data)
{
    struct outer_call *outer = &caller->outer;
    uint32_t present_period = period;
    if (!present_period)
        return;
    if (outer->period != present_period) {
        outer->period = present_period;
        outer->domain = domain;
        outer->function = function;
        begin_outer(outer, new_id(caller), data);
    }
    if (makes_work(role))
        note_work(caller, outer->origin, function, data);
    if (RARELY(is_measuring) && (makes_work(role) || role == PROF_CUDA_BEGINS_CAPTURE))
        enter_gate(caller, function, false);
}

static void on_exit_of_call(struct caller *caller, CUpti_CallbackDomain domain,
                            CUpti_CallbackId function, enum prof_cuda_role role,
                            const CUpti_CallbackData *data)
{
    if (launches(role))
        end_launch(caller, data);
    else if (role == PROF_CUDA_BEGINS_CAPTURE && !result_of(data))
        open_captures++;
    else if (role == PROF_CUDA_ENDS_CAPTURE && open_captures > 0)
        open_captures--;
    if (RARELY(function == caller->gated_function) && role != PROF_CUDA_UNWATCHED) {
        caller->gated_function = 0;
        prof_cuda_counters_leave();
    }

    struct outer_call *outer = &caller->outer;
    if (outer->period && outer->domain == domain && outer->function == function)
        end_outer(caller, data);
}

/* NULL if out of memory. The thread's work is then recorded without its origin. */
ASIDE static struct caller *create_caller(void)
{
    int saved_errno = errno;
    struct caller *caller = calloc(1, sizeof *caller);
    if (caller && pthread_setspecific(caller_key, caller) == 0) {
        caller->error_number = &errno;
        own_caller = caller;
    } else {
        free(caller);
    }
    errno = saved_errno;
    return own_caller;
}

__attribute__((hot)) void prof_cuda_on_call(CUpti_CallbackDomain domain, CUpti_CallbackId function,
                                            const CUpti_CallbackData *data)
{
    if (RARELY(is_thread_muted))
        return;
    struct caller *caller = own_caller ? own_caller : create_caller();
    if (!caller)
        return;
    bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API && function < MAX_DRIVER_FUNCTIONS;
    enum prof_cuda_role role = is_driver ? roles[function] : PROF_CUDA_UNWATCHED;
    int saved_errno = *caller->error_number;
    is_thread_muted = true;
    if (data->callbackSite == CUPTI_API_ENTER)
        on_enter(caller, domain, function, role, data);
    else
        on_exit_of_call(caller, domain, function, role, data);
    is_thread_muted = false;
    *caller->error_number = saved_errno;
}

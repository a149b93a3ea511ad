/* NVIDIA's GPUs, through CUPTI. */

#include "base/error.h"
#include "base/file.h"
#include "capture/protocol.h"
#include "session/inside.h"
#include "sources/cuda/client.h"
#include "sources/cuda/devices.h"
#include "sources/cuda/problems.h"
#include "sources/gpu/absence.h"
#include "sources/gpu/gpu.h"

#include <stdlib.h>
#include <unistd.h>

struct session {
    struct prof_gpu_options options;
    uint64_t timeout_ns;
    _Atomic bool has_joined;
    struct session *next_waiting;
};

/* The driver may hold its own lock while it waits for this one, so nothing under it calls the
 * driver or loads a library. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct session *waiting; /* for the injection */
static bool is_injected;

static bool is_profiling_restricted(void)
{
    char parameters[4096];
    return geteuid() != 0 &&
           prof_read_text("/proc/driver/nvidia/params", parameters, sizeof parameters) > 0 &&
           strstr(parameters, "RmProfilingAdminOnly: 1");
}

static void probe(struct prof_source_status *status)
{
    if (!prof_cuda_open(status))
        return;
    if (is_profiling_restricted())
        prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                               "the driver keeps PC sampling and counters for administrators",
                               PROF_CUDA_PERMISSION_REMEDY);
    else
        prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
}

static int create(const struct prof_settings *settings, void **state)
{
    if (!prof_gpu_is_asked_for(settings))
        return 0;
    struct session *session = calloc(1, sizeof *session);
    if (!session)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot trace CUDA");
    session->timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT);
    int error = prof_gpu_options_read(settings, &session->options);
    if (error)
        free(session);
    else
        *state = session;
    return error;
}

static void destroy(void *state)
{
    struct session *session = state;
    prof_gpu_options_free(&session->options);
    free(session);
}

static void join(struct session *session, bool is_in_cuda_start, struct prof_source_status *status)
{
    prof_cuda_problems_hold();
    prof_cuda_client_join(&session->options, session->timeout_ns, is_in_cuda_start);
    prof_cuda_problems_release(status);
    /* Sequentially consistent with the load in flush(), which may be on another thread. */
    session->has_joined = true;
}

/* Under `prof run`, the driver calls this from the first cuInit(). Until then no session loads the
 * driver or CUPTI, so a program that brings its own CUPTI has had time to load that. */
static void on_injection(void *unused)
{
    (void)unused;
    int saved_errno = errno;
    prof_inside_on_gpu_start(true);
    struct prof_source_status status;
    bool is_open = prof_cuda_open(&status);
    pthread_mutex_lock(&mutex);
    is_injected = true;
    bool is_wanted = waiting != NULL;
    for (; waiting; waiting = waiting->next_waiting)
        if (is_open)
            join(waiting, true, &status);
    pthread_mutex_unlock(&mutex);
    if (is_wanted)
        prof_source_report("cuda", &status);
    errno = saved_errno;
}

const struct prof_gpu_vendor prof_cuda_vendor = {.source = "cuda",
                                                 .list_agents = prof_cuda_list_agents,
                                                 .list_pc_configs = prof_cuda_list_pc_configs,
                                                 .callbacks_changed = prof_cuda_client_rewatch,
                                                 .runtime_starts = on_injection};

static bool begin_waiting(struct session *session)
{
    pthread_mutex_lock(&mutex);
    bool waits = !is_injected && prof_inside_is_offered(PROF_CUDA_INJECTION_VARIABLE);
    if (waits) {
        session->next_waiting = waiting;
        waiting = session;
    }
    pthread_mutex_unlock(&mutex);
    return waits;
}

/* Returns whether CUDA has been started, as far as an injection has told. */
static bool end_waiting(const struct session *session)
{
    pthread_mutex_lock(&mutex);
    struct session **link = &waiting;
    while (*link && *link != session)
        link = &(*link)->next_waiting;
    if (*link)
        *link = session->next_waiting;
    bool was_started = is_injected;
    pthread_mutex_unlock(&mutex);
    return was_started;
}

static bool start(void *state, struct prof_source_status *status)
{
    if (begin_waiting(state))
        prof_gpu_explain_no_cuda(status);
    else if (prof_cuda_open(status))
        join(state, false, status);
    return true;
}

static void flush(void *state, uint64_t timeout_ns)
{
    const struct session *session = state;
    if (session->has_joined)
        prof_cuda_client_flush(timeout_ns);
}

static void stop(void *state, uint64_t timeout_ns)
{
    struct session *session = state;
    if (end_waiting(session) && prof_cuda_client_awaits_cuda())
        prof_cuda_problem(PROF_SOURCE_UNAVAILABLE, "cuInit failed, as it does without a GPU", NULL);
    if (session->has_joined)
        prof_cuda_client_leave(&session->options, timeout_ns);
    session->has_joined = false;
}

static void forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    waiting = NULL;
    prof_gpu_forget();
    prof_cuda_libraries_forget();
    prof_cuda_problems_forget();
    prof_cuda_client_forget();
}

const struct prof_source prof_cuda_source = {.name = "cuda",
                                             .settings = prof_gpu_settings,
                                             .needs_context = true,
                                             .probe = probe,
                                             .create = create,
                                             .start = start,
                                             .flush = flush,
                                             .stop = stop,
                                             .destroy = destroy,
                                             .forget = forget,
                                             .api = &prof_gpu_api};

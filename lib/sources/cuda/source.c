/* NVIDIA's GPUs, through CUPTI. */
#include "base/error.h"
#include "base/file.h"
#include "sources/cuda/client.h"
#include "sources/cuda/problems.h"
#include "sources/gpu/gpu.h"

#include <stdlib.h>
#include <unistd.h>

struct session {
    struct prof_gpu_options options;
    uint64_t timeout_ns;
    bool has_joined;
};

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
    struct prof_gpu_options options;
    int error = prof_gpu_options_read(settings, &options);
    if (error || !options.traces)
        return error;
    struct session *session = malloc(sizeof *session);
    if (!session) {
        prof_gpu_options_free(&options);
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot trace CUDA");
    }
    *session = (struct session){.options = options,
                                .timeout_ns = prof_own_setting(settings, PROF_SETTING_TIMEOUT)};
    *state = session;
    return 0;
}

static void destroy(void *state)
{
    struct session *session = state;
    prof_gpu_options_free(&session->options);
    free(session);
}

static void start(void *state, struct prof_source_status *status)
{
    struct session *session = state;
    session->has_joined = prof_cuda_open(status);
    if (!session->has_joined)
        return;
    prof_cuda_problems_hold();
    prof_cuda_client_join(&session->options, session->timeout_ns);
    prof_cuda_problems_release(status);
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
    if (session->has_joined)
        prof_cuda_client_leave(&session->options, timeout_ns);
    session->has_joined = false;
}

static void forget(void)
{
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

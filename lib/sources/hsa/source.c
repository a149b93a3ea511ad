/* The sources "hsa" and "hsa-pc", and the questions that need no session. */
#include "base/error.h"
#include "base/text.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/hip/hip.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/runtime/api_calls.h"
#include "sources/hsa/runtime/library.h"
#include "sources/hsa/tracer.h"

#include <stdio.h>
#include <stdlib.h>

/* The runtime calls its tools only as it starts, and a session may come later than that. This runs
 * before the program's own constructors, and does nothing in a program without the runtime. */
static void arm_early(bool (*is_recorder)(void))
{
    if (!prof_hsa_library_is_loaded())
        return;
    int saved_errno = errno;
    const char *setting = getenv("PROF_GPU");
    bool is_on = true;
    bool is_declined = setting && prof_parse_boolean(setting, &is_on) && !is_on;
    if (!is_declined && is_recorder())
        prof_hsa_tracer_arm();
    errno = saved_errno;
}

typedef void inspector(const struct prof_hsa_agents *agents, void *data);

/* The runtime is shut down again, so that the program's own start still reads its environment. */
static void inspect_running(const struct prof_hsa_functions *functions, inspector *look, void *data)
{
    struct prof_hsa_agents *agents = malloc(sizeof *agents);
    if (agents) {
        prof_hsa_list_agents(functions, agents);
        if (look)
            look(agents, data);
    }
    free(agents);
    HSA_FUNCTION(functions, shut_down)();
}

/* Starts the runtime for as long as `look` runs. Says why if it cannot. */
static void inspect(inspector *look, void *data, struct prof_source_status *status)
{
    struct prof_hsa_functions functions;
    if (prof_hsa_tracer_is_inherited() ||
        !prof_hsa_library_functions(prof_hsa_library(true), &functions)) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "libhsa-runtime64.so.1 is not installed, or not usable here", NULL);
        return;
    }
    prof_hsa_tracer_arm();
    prof_hsa_sampler_prepare();
    prof_hsa_hide_calls(true);
    hsa_status result = HSA_FUNCTION(&functions, init)();
    prof_source_status_set(status, result ? PROF_SOURCE_UNAVAILABLE : PROF_SOURCE_AVAILABLE, NULL,
                           NULL);
    if (result == HSA_SUCCESS)
        inspect_running(&functions, look, data);
    else
        snprintf(status->reason, sizeof status->reason,
                 "hsa_init failed with %#x: there is no AMD GPU, or no access to /dev/kfd", result);
    prof_hsa_hide_calls(false);
}

static void list_agents(void)
{
    struct prof_source_status status;
    inspect(NULL, NULL, &status);
}

struct config_query {
    uint32_t agent;
    prof_pc_config *configs;
    size_t capacity;
    size_t count;
};

static void answer_configs(const struct prof_hsa_agents *agents, void *data)
{
    struct config_query *query = data;
    for (size_t i = 0; i < agents->count; i++)
        if (agents->at[i].id == query->agent)
            query->count =
                prof_hsa_list_pc_configs(agents->at[i].handle, query->configs, query->capacity);
}

static size_t list_pc_configs(const prof_agent_info *agent, prof_pc_config *configs,
                              size_t capacity)
{
    struct config_query query = {agent->id, configs, capacity, 0};
    struct prof_source_status status;
    if (agent->type == PROF_AGENT_GPU)
        inspect(answer_configs, &query, &status);
    return query.count;
}

const struct prof_gpu_vendor prof_hsa_vendor = {.source = "hsa",
                                                .list_agents = list_agents,
                                                .list_pc_configs = list_pc_configs,
                                                .callbacks_changed = prof_hip_attach,
                                                .runtime_starts = prof_hsa_tracer_on_load,
                                                .runtime_ends = prof_hsa_tracer_on_unload};

static void judge_gpus(const struct prof_hsa_agents *agents, void *status)
{
    if (!agents->gpu_count)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "the HSA runtime sees no GPU",
                               NULL);
}

static void judge_samplers(const struct prof_hsa_agents *agents, void *status)
{
    prof_hsa_sampler_probe(agents, status);
    judge_gpus(agents, status);
}

static void probe(struct prof_source_status *status)
{
    inspect(judge_gpus, status, status);
}

static void probe_sampling(struct prof_source_status *status)
{
    inspect(judge_samplers, status, status);
}

static int create(const struct prof_settings *settings, void **state)
{
    if (!prof_gpu_is_asked_for(settings))
        return 0;
    struct prof_gpu_options *options = malloc(sizeof *options);
    int error = options ? prof_gpu_options_read(settings, options)
                        : PROF_FAIL_SYSTEM(ENOMEM, "cannot set up HSA tracing");
    if (error) {
        free(options);
        return error;
    }
    *state = options;
    prof_hsa_tracer_arm();
    return 0;
}

static int create_sampling(const struct prof_settings *settings, void **state)
{
    return prof_setting_number(settings, "gpu-pc-sample") ? create(settings, state) : 0;
}

static void destroy(void *state)
{
    prof_gpu_options_free(state);
    free(state);
}

static void forget(void)
{
    prof_hsa_tracer_forget();
    prof_gpu_forget();
}

const struct prof_source prof_hsa_source = {
    .name = "hsa",
    .settings = prof_gpu_settings,
    .needs_context = true,
    .on_load = arm_early,
    .probe = probe,
    .create = create,
    .start = prof_hsa_tracer_start,
    .flush = prof_hsa_tracer_flush,
    .stop = prof_hsa_tracer_stop,
    .destroy = destroy,
    .forget = forget,
    .api = &prof_gpu_api,
};

/* A session that has this one has the other too, which flushes for both. */
const struct prof_source prof_hsa_pc_source = {
    .name = "hsa-pc",
    .settings = prof_gpu_settings,
    .probe = probe_sampling,
    .create = create_sampling,
    .start = prof_hsa_tracer_start_sampling,
    .stop = prof_hsa_tracer_stop_sampling,
    .destroy = destroy,
};

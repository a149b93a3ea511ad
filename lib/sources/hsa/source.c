/* The source "hsa", one for each of its features, and the questions that need no session. */
#include "base/error.h"
#include "base/text.h"
#include "sources/gpu/agents.h"
#include "sources/hsa/hip/hip.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/profiling/metrics.h"
#include "sources/hsa/runtime/api_calls.h"
#include "sources/hsa/runtime/library.h"
#include "sources/hsa/tracer.h"

#include <stdio.h>
#include <stdlib.h>

static void arm(bool is_asked_for)
{
    if (is_asked_for && !atomic_exchange(&prof_hsa.is_asked_for, true))
        prof_hsa_allow_beside_sdk();
    prof_hsa_tracer_arm();
}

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
        arm(prof_gpu_environment_asks());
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

static bool list_counters(const char *architecture, prof_counter_visitor *visit, void *user);

const struct prof_gpu_vendor prof_hsa_vendor = {.source = "hsa",
                                                .list_counters = list_counters,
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

static void probe(struct prof_source_status *status)
{
    inspect(judge_gpus, status, status);
}

struct feature_probe {
    const struct prof_hsa_feature *feature;
    struct prof_source_status *status;
};

static void judge_feature(const struct prof_hsa_agents *agents, void *data)
{
    const struct feature_probe *probing = data;
    probing->feature->prepare();
    probing->feature->probe(agents, probing->status);
    judge_gpus(agents, probing->status);
}

static void probe_feature(const struct prof_hsa_feature *feature, struct prof_source_status *status)
{
    inspect(judge_feature, &(struct feature_probe){feature, status}, status);
}

static bool list_counters(const char *architecture, prof_counter_visitor *visit, void *user)
{
    prof_counter_spec common = {.size = sizeof common};
    if (architecture) {
        const enum prof_hsa_family family = prof_hsa_family_of(architecture);
        if (family != PROF_HSA_FAMILY_COUNT)
            prof_hsa_metrics_list(family, common, visit, user);
        return family != PROF_HSA_FAMILY_COUNT;
    }
    struct prof_source_status status;
    probe_feature(&prof_hsa_dispatch_counters, &status);
    if (status.state == PROF_SOURCE_UNAVAILABLE) {
        common.reason = status.reason;
        common.remedy = status.remedy[0] ? status.remedy : NULL;
        prof_hsa_metrics_list(PROF_HSA_GFX90A, common, visit, user);
    }
    for (uint32_t i = 0; !common.reason && prof_gpu_agent_at(i, &common.agent) == 0; i++) {
        const char *name = common.agent->architecture;
        if (name && prof_hsa_family_of(name) != PROF_HSA_FAMILY_COUNT)
            prof_hsa_metrics_list(prof_hsa_family_of(name), common, visit, user);
    }
    return true;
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
    arm(true);
    return 0;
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

static int create_feature(const struct prof_hsa_feature *feature,
                          const struct prof_settings *settings, void **state)
{
    return prof_setting_number(settings, feature->setting) ? create(settings, state) : 0;
}

/* A session that has one of these has "hsa" too, which flushes for all. */
#define FEATURE_SOURCE(variable, source_name, feature)                              \
    static void probe_##feature(struct prof_source_status *status)                  \
    {                                                                               \
        probe_feature(&(feature), status);                                          \
    }                                                                               \
    static int create_##feature(const struct prof_settings *settings, void **state) \
    {                                                                               \
        return create_feature(&(feature), settings, state);                         \
    }                                                                               \
    static bool start_##feature(void *state, struct prof_source_status *status)     \
    {                                                                               \
        return prof_hsa_tracer_start_feature(&(feature), state, status);            \
    }                                                                               \
    static void stop_##feature(void *state, uint64_t timeout_ns)                    \
    {                                                                               \
        (void)state;                                                                \
        prof_hsa_tracer_stop_feature(&(feature), timeout_ns);                       \
    }                                                                               \
    const struct prof_source variable = {.name = (source_name),                     \
                                         .settings = prof_gpu_settings,             \
                                         .probe = probe_##feature,                  \
                                         .create = create_##feature,                \
                                         .start = start_##feature,                  \
                                         .stop = stop_##feature,                    \
                                         .destroy = destroy}

FEATURE_SOURCE(prof_hsa_pc_source, PROF_HSA_PC_SOURCE, prof_hsa_pc_sampling);
FEATURE_SOURCE(prof_hsa_counters_source, PROF_HSA_COUNTERS_SOURCE, prof_hsa_dispatch_counters);
FEATURE_SOURCE(prof_hsa_spm_source, PROF_HSA_SPM_SOURCE, prof_hsa_streaming_counters);
FEATURE_SOURCE(prof_hsa_thread_trace_source, PROF_HSA_TRACE_SOURCE, prof_hsa_thread_trace);

#include "sources/hsa/pc/sampler.h"

#include "base/module.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/code/executables.h"
#include "sources/hsa/feature.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/operations/queues.h"
#include "sources/hsa/pc/decode.h"
#include "sources/hsa/runtime/library.h"
#include "sources/hsa/runtime/timeline.h"
#include "symbols/core/object.h"

#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_INTERVAL_NS 500000
#define LATENCY_MICROSECONDS 1000
#define MAX_CONFIGS 16

/* ROCr 6.2 and 6.3 clear four times this much fine-grained memory, taking bytes for words. They
 * carve the buffer from a block of 2 MiB, so the overrun is harmless if the block is otherwise
 * free. The tables do not tell 6.4 from those. */
#define BUFFER_BYTES (256 << 10)

/* The runtime counts methods and units from 0, in the same order as prof does from 1. */
struct runtime_config {
    uint32_t method;
    uint32_t unit;
    size_t min_interval;
    size_t max_interval;
    uint64_t flags;
};

typedef hsa_status config_visitor(const struct runtime_config *config, void *data);
typedef hsa_status sample_copier(void *token, size_t bytes, void *destination);
typedef void sample_handler(void *data, size_t bytes, size_t lost, sample_copier *, void *token);

static struct {
    hsa_status (*iterate_configuration)(hsa_handle agent, config_visitor *, void *data);
    hsa_status (*create)(hsa_handle agent, uint32_t method, uint32_t unit, size_t interval,
                         size_t latency, size_t buffer_bytes, sample_handler *, void *data,
                         hsa_handle *session);
    hsa_status (*destroy)(hsa_handle session);
    hsa_status (*start)(hsa_handle session);
    hsa_status (*stop)(hsa_handle session);
    hsa_status (*flush)(hsa_handle session);
} pcs;

struct sampler {
    const char *architecture;
    hsa_handle session;
    uint32_t agent;
    uint32_t method;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool has_functions;
static struct sampler samplers[PROF_HSA_MAX_AGENTS];
static size_t sampler_count;
static _Atomic bool is_running;

/* By name, since the runtime's own look-up of this extension's table is broken. */
void prof_hsa_sampler_prepare(void)
{
    void *library = atomic_load(&has_functions) ? NULL : prof_hsa_library(false);
#define PCS(name) "hsa_ven_amd_pcs_" #name "\0"
    const char *names =
        PCS(iterate_configuration) PCS(create) PCS(destroy) PCS(start) PCS(stop) PCS(flush);
    if (library && !prof_bind_functions(library, names, &pcs))
        atomic_store(&has_functions, true);
}

struct config_list {
    prof_pc_config *configs;
    size_t capacity;
    size_t count;
};

static hsa_status add_config(const struct runtime_config *config, void *data)
{
    struct config_list *list = data;
    if (list->count < list->capacity)
        list->configs[list->count] =
            (prof_pc_config){.size = sizeof(prof_pc_config),
                             .method = config->method + 1,
                             .unit = config->unit + 1,
                             .min_interval = config->min_interval,
                             .max_interval = config->max_interval,
                             .flags = config->flags & PROF_PC_POWER_OF_TWO};
    list->count++;
    return HSA_SUCCESS;
}

size_t prof_hsa_list_pc_configs(hsa_handle agent, prof_pc_config *configs, size_t capacity)
{
    struct config_list list = {configs, capacity, 0};
    if (atomic_load(&has_functions))
        pcs.iterate_configuration(agent, add_config, &list);
    return list.count;
}

static bool find_dispatch(const struct prof_hsa_raw_sample *raw, const prof_pc_sample *sample,
                          struct prof_hsa_sighting *found)
{
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        pthread_mutex_lock(&queue->pending.mutex);
        const struct prof_hsa_sighting *sighting =
            prof_hsa_history_find(&queue->history, raw, sample);
        if (sighting)
            *found = *sighting;
        pthread_mutex_unlock(&queue->pending.mutex);
        if (sighting)
            return true;
    }
    return false;
}

static void resolve_and_emit(const struct prof_hsa_raw_sample *raw, uint64_t pc,
                             prof_pc_sample *sample)
{
    struct prof_hsa_sighting sighting = {0};
    if (find_dispatch(raw, sample, &sighting) && !sighting.dispatch)
        return;
    sample->header.thread = sighting.thread;
    sample->dispatch = sighting.dispatch;
    sample->region = sighting.region;
    sample->correlation = sighting.correlation;
    /* The dispatch's name stays for a sample in a function that the kernel called. */
    sample->name = sighting.name ? sighting.name : "(unknown kernel)";
    prof_hsa_executables_locate(pc, sample);
    prof_capture_emit(&sample->header);
}

/* Leaves out those of dispatches that the filters left out, and counts invalid ones as lost. */
static void emit_samples(const struct prof_hsa_raw_sample *samples, size_t count,
                         const struct sampler *sampler)
{
    const uint32_t agent = sampler->agent;
    const uint32_t method = sampler->method;
    /* Collecting first tells the histories which dispatches have ended. */
    prof_hsa_pending_collect_all(PROF_HSA_ENDED, PROF_FOREVER);
    uint64_t invalid = 0;
    prof_hsa_executables_lock();
    for (const struct prof_hsa_raw_sample *raw = samples; raw < samples + count; raw++) {
        prof_pc_sample sample;
        if (!prof_hsa_decode_sample(raw, method, &sample)) {
            invalid++;
            continue;
        }
        sample.header.agent = agent;
        sample.time_ns = prof_hsa_timeline_ns(raw->system_tick);
        resolve_and_emit(raw, prof_hsa_sample_pc(raw, method, sampler->architecture), &sample);
    }
    prof_hsa_executables_unlock();
    prof_gpu_emit_loss(PROF_KIND_PC_SAMPLE, agent, PROF_LOSS_INVALID, invalid,
                       "the GPU marked them as invalid");
}

static void on_samples(void *data, size_t bytes, size_t lost, sample_copier *copy, void *token)
{
    const struct sampler *sampler = data;
    prof_gpu_emit_loss(PROF_KIND_PC_SAMPLE, sampler->agent, PROF_LOSS_FULL, lost,
                       "the GPU's buffer was full; a longer gpu-pc-interval avoids that");
    size_t count = bytes / sizeof(struct prof_hsa_raw_sample);
    if (!count)
        return;
    struct prof_hsa_raw_sample *samples = malloc(bytes);
    if (samples && copy(token, bytes, samples) == HSA_SUCCESS)
        emit_samples(samples, count, sampler);
    else
        prof_gpu_emit_loss(PROF_KIND_PC_SAMPLE, sampler->agent, PROF_LOSS_NO_MEMORY, count,
                           "they could not be copied from the runtime");
    free(samples);
}

static hsa_status start_sampler(const struct prof_hsa_agent *agent, const prof_pc_config *config,
                                const struct prof_gpu_options *options)
{
    struct sampler *sampler = &samplers[sampler_count];
    *sampler = (struct sampler){
        .architecture = agent->architecture, .agent = agent->id, .method = config->method};
    uint64_t interval =
        prof_gpu_pc_interval(options, config, agent->clock_mhz, DEFAULT_INTERVAL_NS);
    hsa_status status =
        pcs.create(agent->handle, config->method - 1, config->unit - 1, interval,
                   LATENCY_MICROSECONDS, BUFFER_BYTES, on_samples, sampler, &sampler->session);
    if (status != HSA_SUCCESS)
        return status;
    /* The runtime remembers from an earlier session which half of the buffer is in use, while the
     * device begins with the first, and a flush would then wait for ever for the samples. One made
     * while there are none puts the two in step. */
    pcs.flush(sampler->session);
    status = pcs.start(sampler->session);
    if (status == HSA_SUCCESS)
        sampler_count++;
    else
        pcs.destroy(sampler->session);
    return status;
}

static const struct prof_obstacle not_offered = {
    "the GPU or its driver does not offer PC sampling",
    "it takes an MI200 or later, and an amdgpu driver with PC sampling"};

static bool is_allowed(uint32_t method, const struct prof_hsa_agent *agent,
                       const struct prof_gpu_options *options)
{
    if (options->pc_method && options->pc_method != method)
        return false;
    /* ROCm 6 accepts a stochastic session, but has no buffer for it, and crashes in the flush.
     * Later families of GPUs lay its words out differently. */
    return method == PROF_PC_HOST_TRAP ||
           (PROF_HSA_IS_AT_LEAST_7 && strncmp(agent->architecture, "gfx9", 4) == 0);
}

static const char *text_of(hsa_status status)
{
    const char *text = NULL;
    HSA(status_string)(status, &text);
    return text ? text : "an unknown error";
}

static void start_agent(const struct prof_hsa_agent *agent, const struct prof_gpu_options *options,
                        struct prof_obstacle *obstacle)
{
    static const uint32_t preferred[] = {PROF_PC_STOCHASTIC, PROF_PC_HOST_TRAP};
    prof_pc_config configs[MAX_CONFIGS];
    size_t count = prof_hsa_list_pc_configs(agent->handle, configs, MAX_CONFIGS);
    hsa_status refusal = HSA_SUCCESS;
    for (size_t rank = 0; rank < sizeof preferred / sizeof *preferred; rank++) {
        for (size_t i = 0; i < count && i < MAX_CONFIGS; i++) {
            if (configs[i].method != preferred[rank] ||
                !is_allowed(preferred[rank], agent, options))
                continue;
            refusal = start_sampler(agent, &configs[i], options);
            if (refusal == HSA_SUCCESS)
                return;
        }
    }
    if (refusal == HSA_RESOURCE_BUSY)
        *obstacle = (struct prof_obstacle){"another process or tool is sampling the GPU",
                                           "end that one, or use the same method and interval"};
    else if (refusal != HSA_SUCCESS)
        *obstacle = (struct prof_obstacle){text_of(refusal),
                                           "see whether another tool is sampling the GPU"};
    else if (count)
        *obstacle = (struct prof_obstacle){
            "that method is not to be had here (stochastic takes ROCm 7 and an MI300 or later)",
            "set gpu-pc-sample to on, which takes the best there is"};
    else
        *obstacle = not_offered;
}

/* `obstacle` is that of the last GPU that cannot be sampled. */
static void start_agent_safely(const struct prof_hsa_agent *agent,
                               const struct prof_gpu_options *options,
                               struct prof_obstacle *obstacle)
{
    const char *no_blocks = getenv("HSA_DISABLE_FRAGMENT_ALLOCATOR");
    const bool overruns = !PROF_HSA_IS_AT_LEAST_7;
    const bool has_fine_memory = prof_hsa_fine_memory_lock(agent->id);
    if (overruns && no_blocks && strcmp(no_blocks, "1") == 0)
        *obstacle = (struct prof_obstacle){
            "this HSA runtime would clear the memory behind its sample buffer",
            "unset HSA_DISABLE_FRAGMENT_ALLOCATOR, or use ROCm 7"};
    else if (overruns && has_fine_memory)
        *obstacle = (struct prof_obstacle){
            "this HSA runtime could clear the program's fine-grained memory as sampling starts",
            "start the session before the program allocates that, or use ROCm 7"};
    else
        start_agent(agent, options, obstacle);
    prof_hsa_fine_memory_unlock();
}

static void judge(size_t sampled, size_t gpus, struct prof_obstacle obstacle,
                  struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    if (!atomic_load(&has_functions)) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "this HSA runtime has no PC sampling, which came with ROCm 6.2",
                               "use ROCm 6.2 or later");
    } else if (sampled < gpus) {
        prof_source_status_set(status, sampled ? PROF_SOURCE_DEGRADED : PROF_SOURCE_UNAVAILABLE,
                               NULL, obstacle.remedy);
        snprintf(status->reason, sizeof status->reason, "%zu of %zu GPUs cannot be sampled: %s",
                 gpus - sampled, gpus, obstacle.reason);
    } else if (prof_elfutils_load()) {
        prof_source_status_set(status, PROF_SOURCE_DEGRADED, NULL,
                               PROF_HAVE_ELFUTILS ? "install elfutils"
                                                  : "build prof with libdw-dev");
        snprintf(status->reason, sizeof status->reason, "samples have no source lines, since %s",
                 prof_elfutils_load());
    }
}

static void probe(const struct prof_hsa_agents *agents, struct prof_source_status *status)
{
    size_t capable = 0;
    for (size_t i = 0; i < agents->count; i++)
        capable += agents->at[i].is_gpu && prof_hsa_list_pc_configs(agents->at[i].handle, NULL, 0);
    judge(capable, agents->gpu_count, not_offered, status);
}

static void start(const struct prof_gpu_options *options, struct prof_source_status *status)
{
    struct prof_obstacle obstacle = not_offered;
    prof_hsa_executables_set_detail(PROF_HSA_IMAGES);
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < prof_hsa_agents.count; i++)
        if (prof_hsa_agents.at[i].is_gpu)
            start_agent_safely(&prof_hsa_agents.at[i], options, &obstacle);
    size_t sampled = sampler_count;
    atomic_store(&is_running, sampled > 0);
    pthread_mutex_unlock(&mutex);
    judge(sampled, prof_hsa_agents.gpu_count, obstacle, status);
}

bool prof_hsa_sampler_is_running(void)
{
    return atomic_load(&is_running);
}

void prof_hsa_sampler_flush(void)
{
    if (!prof_hsa_sampler_is_running())
        return;
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < sampler_count; i++)
        pcs.flush(samplers[i].session);
    pthread_mutex_unlock(&mutex);
}

static void stop(void)
{
    pthread_mutex_lock(&mutex);
    atomic_store(&is_running, false);
    for (size_t i = 0; i < sampler_count; i++) {
        pcs.stop(samplers[i].session);
        pcs.flush(samplers[i].session);
        pcs.destroy(samplers[i].session);
    }
    sampler_count = 0;
    pthread_mutex_unlock(&mutex);
}

static void prepare(void)
{
    prof_elfutils_load();
    prof_hsa_sampler_prepare();
}

const struct prof_hsa_feature prof_hsa_pc_sampling = {
    PROF_HSA_PC_SOURCE, "gpu-pc-sample", prepare, probe, start, prof_hsa_sampler_flush, stop};

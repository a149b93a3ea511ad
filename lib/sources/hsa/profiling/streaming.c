/* Streaming counters (SPM): the hardware samples its counters by itself, whatever runs. Only one
 * process can stream from a GPU, so a stream begins with this one's first kernel there. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "sources/hsa/feature.h"
#include "sources/hsa/profiling/instruments.h"
#include "sources/hsa/profiling/series.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define PACKET_TIMEOUT_NS (5 * PROF_SECOND)
#define POLL_NS 50000

enum {
    QUEUE_SLOTS = 64,
    READ_EVERY_MILLISECONDS = 20,
    /* The hardware takes a multiple of the first. The second is aqlprofile's usual interval. */
    SHORTEST_SAMPLE_CYCLES = 32,
    LONGEST_SAMPLE_CYCLES = 8192
};

struct stream {
    struct prof_hsa_series_plan plan;
    uint64_t sample_cycles;
    bool was_tried;
    bool runs;

    /* How far it has come, for the way back. */
    hsa_handle done;
    struct hsa_queue *queue;
    bool has_packets;
    hsa_handle handle;
    struct aql_packets packets;
    struct prof_hsa_series *series;
    bool is_read;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct stream *of_agent[PROF_HSA_MAX_AGENTS];

/* On a queue of prof's own, since the stream outlasts any of the program's. */
static bool submit(const struct stream *stream, union hsa_packet packet)
{
    struct hsa_queue *queue = stream->queue;
    _Atomic int64_t *pending = &prof_hsa_signal_block(stream->done)->value;
    atomic_fetch_add(pending, 1);
    packet = prof_aql_finish_packet(packet);
    packet.any.completion = stream->done;
    const uint64_t index = HSA(queue_add_write_index_screlease)(queue, 1);
    uint32_t *slot = (uint32_t *)((union hsa_packet *)queue->ring + index % queue->size);
    uint32_t words[sizeof packet / sizeof(uint32_t)];
    memcpy(words, &packet, sizeof words);
    memcpy(slot + 1, words + 1, sizeof words - sizeof *words);
    /* Release pairs with the device's reading of the header, before the rest. */
    atomic_store_explicit((_Atomic uint32_t *)slot, words[0], memory_order_release);
    HSA(signal_store_screlease)(queue->doorbell, (int64_t)index);
    for (uint64_t waited_ns = 0; atomic_load(pending) > 0 && waited_ns < PACKET_TIMEOUT_NS;
         waited_ns += POLL_NS)
        prof_sleep(POLL_NS);
    return atomic_load(pending) <= 0;
}

static void end(struct stream *stream)
{
    if (stream->is_read) {
        submit(stream, stream->packets.stop);
        prof_aql.spm.stop(stream->handle);
    }
    prof_hsa_series_destroy(stream->series);
    if (stream->queue)
        HSA(queue_destroy)(stream->queue);
    if (stream->has_packets)
        prof_aql.spm.destroy(stream->handle);
    if (stream->done)
        HSA(signal_destroy)(stream->done);
    prof_list_free(&stream->plan.events);
    free(stream);
}

static bool make_packets(struct stream *stream)
{
    const struct prof_hsa_series_plan *plan = &stream->plan;
    const struct aql_spm_parameter parameters[] = {
        {AQL_SPM_INTERVAL_CYCLES, stream->sample_cycles},
        {AQL_SPM_TIMEOUT_MILLISECONDS, READ_EVERY_MILLISECONDS}};
    const struct aql_spm_profile profile = {.registered_agent = plan->registers.registered,
                                            .agent = plan->gpu->handle,
                                            .events = plan->events.items,
                                            .event_count = plan->events.count,
                                            .parameters = parameters,
                                            .parameter_count = PROF_LENGTH_OF(parameters),
                                            .allocate = prof_aql_allocate,
                                            .deallocate = prof_aql_free,
                                            .copy = prof_aql_copy,
                                            .gpu = (void *)plan->gpu};
    struct aql_spm_layout layout = {0};
    stream->has_packets =
        prof_aql.spm.create(&stream->handle, &layout, &stream->packets, profile, 0) == HSA_SUCCESS;
    stream->series = stream->has_packets ? prof_hsa_series_create(plan, layout) : NULL;
    return stream->series != NULL;
}

static bool refuse(struct prof_source_status *status, const char *reason, const char *remedy)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, reason, remedy);
    return false;
}

static bool begin(struct stream *stream, struct prof_source_status *status)
{
    const struct prof_hsa_agent *gpu = stream->plan.gpu;
    /* aqlprofile would tell of this failure on the program's own output. */
    if (HSA(amd_spm_acquire)(gpu->handle) != HSA_SUCCESS)
        return refuse(status, "the driver refused the stream",
                      "see that no other process streams from the GPU, that this one may "
                      "(CAP_PERFMON), and that amdgpu is 6.19 or later");
    HSA(amd_spm_release)(gpu->handle);
    if (!make_packets(stream))
        return refuse(status, "aqlprofile could not make the packets for these counters",
                      "name fewer counters");
    stream->is_read =
        HSA(amd_signal_create)(0, 0, NULL, HSA_SIGNAL_WITHOUT_INTERRUPT, &stream->done) ==
            HSA_SUCCESS &&
        HSA(queue_create)(gpu->handle, QUEUE_SLOTS, HSA_QUEUE_MULTI, NULL, NULL, 0, 0,
                          &stream->queue) == HSA_SUCCESS &&
        prof_aql.spm.start(stream->handle, prof_hsa_series_add, stream->series) == HSA_SUCCESS;
    return (stream->is_read && submit(stream, stream->packets.start)) ||
           refuse(status, "the stream could not be started", "see the kernel's log, with dmesg");
}

bool prof_hsa_streaming_begin(const struct prof_hsa_agent *gpu)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    pthread_mutex_lock(&mutex);
    struct stream *stream = of_agent[prof_hsa_agent_number(gpu)];
    if (stream && !stream->was_tried) {
        stream->was_tried = true;
        stream->runs = prof_aql_can_take_agents(&status) && begin(stream, &status);
    }
    const bool runs = stream && stream->runs;
    pthread_mutex_unlock(&mutex);
    if (status.state != PROF_SOURCE_AVAILABLE)
        prof_source_report(PROF_HSA_SPM_SOURCE, &status);
    return runs;
}

static bool is_virtual_function(void)
{
    glob_t found = {0};
    const bool is_found = glob("/sys/class/drm/card*/device/physfn", 0, NULL, &found) == 0;
    globfree(&found);
    return is_found;
}

/* aqlprofile refuses these too, but says so on the program's own output. */
static bool judge_gpu(const struct prof_hsa_agent *gpu, struct prof_source_status *status)
{
    const char *override = getenv("AQLPROFILE_SPM_OVERRIDE_AGENT_CHECK");
    const bool is_supported =
        (override && *override && *override != '0') ||
        (prof_hsa_family_of(gpu->architecture) != PROF_HSA_GFX90A && !is_virtual_function());
    return prof_hsa_metrics_judge(gpu, status) &&
           (is_supported ||
            refuse(status, "AMD does not support streaming counters on gfx90a, nor under SR-IOV",
                   "use gpu-counters, or an MI300 that is not virtualised"));
}

static bool choose_events(struct prof_hsa_series_plan *plan, struct prof_source_status *status)
{
    for (size_t i = 0; i < plan->metrics.count; i++) {
        const struct prof_hsa_metric *metric = &plan->metrics.at[i];
        const struct aql_event event = {.number = metric->terms[0].event,
                                        .block =
                                            plan->registers.of_block[metric->terms[0].block].id};
        const bool is_supported = prof_aql.spm.supports(plan->registers.registered, event);
        if (is_supported && prof_hsa_event_set_add(&plan->set, metric, &plan->registers))
            continue;
        refuse(status, NULL, "leave it out of gpu-spm");
        snprintf(status->reason, sizeof status->reason,
                 is_supported ? "%s does not fit the registers beside the counters before it"
                              : "%s cannot be streamed",
                 metric->name);
        return false;
    }
    return prof_hsa_event_set_expand(&plan->set, &plan->registers, &plan->events) ||
           refuse(status, "out of memory", NULL);
}

static void choose_interval(struct stream *stream, uint64_t interval_ns)
{
    const uint64_t mhz = stream->plan.gpu->clock_mhz ? stream->plan.gpu->clock_mhz : 1000;
    const uint64_t cycles = prof_greater(interval_ns * mhz / 1000, SHORTEST_SAMPLE_CYCLES);
    const uint64_t samples = (cycles + LONGEST_SAMPLE_CYCLES - 1) / LONGEST_SAMPLE_CYCLES;
    stream->sample_cycles = cycles / samples / SHORTEST_SAMPLE_CYCLES * SHORTEST_SAMPLE_CYCLES;
    stream->plan.samples_in_value = samples;
    stream->plan.sample_ns = stream->sample_cycles * 1000 / mhz;
}

static struct stream *plan_stream(const struct prof_hsa_agent *gpu,
                                  const struct prof_gpu_options *options,
                                  struct prof_source_status *status)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        refuse(status, "out of memory", NULL);
        return NULL;
    }
    struct prof_hsa_series_plan *plan = &stream->plan;
    plan->gpu = gpu;
    choose_interval(stream, options->stream_interval_ns);
    if (judge_gpu(gpu, status) &&
        prof_hsa_metrics_parse("gpu-spm", options->streamed_counters, gpu, &plan->metrics,
                               status) &&
        prof_hsa_registers_query(gpu, &plan->metrics, &plan->registers, status) &&
        choose_events(plan, status))
        return stream;
    end(stream);
    return NULL;
}

static void replace(size_t agent, struct stream *stream)
{
    pthread_mutex_lock(&mutex);
    struct stream *earlier = of_agent[agent];
    of_agent[agent] = stream;
    pthread_mutex_unlock(&mutex);
    if (earlier)
        end(earlier);
}

static void stop(void)
{
    for (size_t i = 0; i < prof_hsa_agents.count; i++)
        replace(i, NULL);
    atomic_store(&prof_hsa_counter_use, PROF_HSA_NOT_COUNTING);
}

static bool judge_library(struct prof_source_status *status)
{
    return prof_aql_judge(prof_aql.spm.create != NULL, "ROCm 7.2", status);
}

static void start(const struct prof_gpu_options *options, struct prof_source_status *status)
{
    if (!judge_library(status) || !prof_hsa_counters_claim(PROF_HSA_STREAMING, status))
        return;
    size_t working = 0;
    for (size_t i = 0; i < prof_hsa_agents.count; i++) {
        const struct prof_hsa_agent *agent = &prof_hsa_agents.at[i];
        struct stream *stream = agent->is_gpu ? plan_stream(agent, options, status) : NULL;
        working += stream != NULL;
        replace(i, stream);
    }
    prof_hsa_feature_judge(working, prof_hsa_agents.gpu_count, status);
    if (!working)
        stop();
}

static void probe(const struct prof_hsa_agents *agents, struct prof_source_status *status)
{
    size_t capable = 0;
    for (size_t i = 0; i < agents->count; i++)
        capable += agents->at[i].is_gpu && judge_gpu(&agents->at[i], status);
    prof_hsa_feature_judge(capable, agents->gpu_count, status);
    judge_library(status);
}

const struct prof_hsa_feature prof_hsa_streaming_counters = {
    PROF_HSA_SPM_SOURCE, "gpu-spm", prof_aql_load, probe, start, .stop = stop};

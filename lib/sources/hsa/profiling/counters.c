/* Hardware counters for each dispatch. Those that do not fit the registers together are spread
 * over passes, and each kernel's dispatches go through the passes in turn. */
#include "sources/gpu/gpu.h"
#include "sources/hsa/feature.h"
#include "sources/hsa/profiling/event_set.h"
#include "sources/hsa/profiling/instruments.h"

#include <stdio.h>
#include <stdlib.h>

struct pass {
    struct prof_hsa_event_set events;
    uint64_t metrics; /* a bit for each */
    hsa_handle handle;
    bool has_packets;
    struct aql_packets packets;
};

struct counters {
    struct prof_hsa_instrument instrument;
    const struct prof_hsa_agent *gpu;
    struct prof_hsa_registers registers;
    struct prof_hsa_metrics metrics;
    uint32_t ids[PROF_HSA_MAX_METRICS];
    uint64_t in_every_pass;
    size_t pass_count;
    struct pass passes[PROF_HSA_MAX_METRICS];
};

_Atomic(enum prof_hsa_counter_use) prof_hsa_counter_use;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct counters *of_agent[PROF_HSA_MAX_AGENTS];

bool prof_hsa_counters_claim(enum prof_hsa_counter_use use, struct prof_source_status *status)
{
    enum prof_hsa_counter_use none = PROF_HSA_NOT_COUNTING;
    if (atomic_compare_exchange_strong(&prof_hsa_counter_use, &none, use))
        return true;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                           "gpu-counters and gpu-spm need the same registers",
                           "use them in separate runs");
    return false;
}

#define METRIC_BIT(index) (UINT64_C(1) << (index))

struct reading {
    const struct counters *counters;
    const struct prof_hsa_event_set *events;
    /* The last place takes events that were not asked for. */
    double sums[PROF_HSA_MAX_SET + 1];
    double largest[PROF_HSA_MAX_SET + 1];
};

static hsa_status add_count(struct aql_event event, uint64_t unit, uint64_t count, void *data)
{
    (void)unit;
    struct reading *reading = data;
    const size_t place =
        prof_hsa_event_set_locate(reading->events, event, &reading->counters->registers);
    reading->sums[place] += (double)count;
    if ((double)count > reading->largest[place])
        reading->largest[place] = (double)count;
    return HSA_SUCCESS;
}

static void lose(const struct prof_hsa_instrument *instrument, size_t pass, const char *why)
{
    const struct counters *counters = (const struct counters *)instrument;
    prof_gpu_emit_loss(PROF_KIND_DISPATCH_COUNTER, counters->gpu->id, PROF_LOSS_LIMIT,
                       (uint64_t)__builtin_popcountll(counters->passes[pass].metrics), why);
}

static void read_counts(const struct prof_hsa_instrument *instrument, size_t index,
                        const prof_dispatch *dispatch)
{
    const struct counters *counters = (const struct counters *)instrument;
    const struct pass *pass = &counters->passes[index];
    struct reading reading = {.counters = counters, .events = &pass->events};
    if (prof_aql.pmc.iterate(pass->handle, add_count, &reading) != HSA_SUCCESS) {
        lose(instrument, index, "aqlprofile could not read the counters");
        return;
    }
    prof_dispatch_counter record = {.header = {sizeof record, PROF_KIND_DISPATCH_COUNTER,
                                               .thread = dispatch->header.thread,
                                               .agent = dispatch->header.agent},
                                    .time_ns = dispatch->end_ns,
                                    .kernel_name = dispatch->name,
                                    .dispatch = dispatch->id,
                                    .kernel = dispatch->kernel,
                                    .region = dispatch->region,
                                    .correlation = dispatch->correlation};
    for (size_t i = 0; i < counters->metrics.count; i++) {
        const struct prof_hsa_metric *metric = &counters->metrics.at[i];
        if (!(pass->metrics & METRIC_BIT(i)))
            continue;
        record.name = metric->name;
        record.counter = counters->ids[i];
        record.passes = counters->in_every_pass & METRIC_BIT(i) ? 1 : counters->pass_count;
        record.value = prof_hsa_event_set_value(
            &pass->events, metric, metric->takes_largest ? reading.largest : reading.sums);
        prof_capture_emit(&record.header);
    }
}

static void destroy(struct prof_hsa_instrument *instrument)
{
    struct counters *counters = (struct counters *)instrument;
    for (size_t i = 0; i < counters->pass_count; i++)
        if (counters->passes[i].has_packets)
            prof_aql.pmc.destroy(counters->passes[i].handle);
    free(counters);
}

static bool add_to_pass(struct counters *counters, size_t pass, size_t metric)
{
    const bool fits = prof_hsa_event_set_add(&counters->passes[pass].events,
                                             &counters->metrics.at[metric], &counters->registers);
    if (fits)
        counters->passes[pass].metrics |= METRIC_BIT(metric);
    return fits;
}

static bool fits_every_pass(const struct counters *counters, size_t metric)
{
    for (size_t pass = 0; pass < counters->pass_count; pass++) {
        struct prof_hsa_event_set trial = counters->passes[pass].events;
        if (!prof_hsa_event_set_add(&trial, &counters->metrics.at[metric], &counters->registers))
            return false;
    }
    return true;
}

/* Each goes into the first pass with room. Then those for which all passes have room go in all. */
static bool plan_passes(struct counters *counters)
{
    for (size_t metric = 0; metric < counters->metrics.count; metric++) {
        size_t pass = 0;
        while (pass < counters->pass_count && !add_to_pass(counters, pass, metric))
            pass++;
        if (pass == counters->pass_count && !add_to_pass(counters, counters->pass_count++, metric))
            return false;
    }
    for (size_t metric = 0; metric < counters->metrics.count; metric++) {
        if (!fits_every_pass(counters, metric))
            continue;
        counters->in_every_pass |= METRIC_BIT(metric);
        for (size_t pass = 0; pass < counters->pass_count; pass++)
            add_to_pass(counters, pass, metric);
    }
    return true;
}

static bool make_packets(struct counters *counters, struct pass *pass)
{
    struct prof_list events = {0};
    pass->has_packets =
        prof_hsa_event_set_expand(&pass->events, &counters->registers, &events) &&
        prof_aql.pmc.create(
            &pass->handle, &pass->packets,
            (struct aql_pmc_profile){counters->registers.registered, events.items, events.count},
            prof_aql_allocate, prof_aql_free, prof_aql_copy, (void *)counters->gpu) == HSA_SUCCESS;
    prof_list_free(&events);
    return pass->has_packets;
}

static void describe(struct counters *counters)
{
    for (size_t i = 0; i < counters->metrics.count; i++) {
        const struct prof_hsa_metric *metric = &counters->metrics.at[i];
        const prof_counter_info info = {
            .header = {.size = sizeof info, .kind = PROF_KIND_COUNTER, .agent = counters->gpu->id},
            .id = counters->ids[i] = prof_source_new_id(PROF_KIND_COUNTER),
            .name = metric->name,
            .unit = metric->unit,
            .description = metric->description};
        prof_source_keep_description(&info.header);
    }
}

static bool set_up(struct counters *counters, const char *names, struct prof_source_status *status)
{
    if (!prof_hsa_metrics_parse("gpu-counters", names, counters->gpu, &counters->metrics, status) ||
        !prof_hsa_registers_query(counters->gpu, &counters->metrics, &counters->registers, status))
        return false;
    bool is_made = plan_passes(counters);
    for (size_t i = 0; i < counters->pass_count && is_made; i++)
        is_made = make_packets(counters, &counters->passes[i]);
    if (is_made)
        describe(counters);
    else
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "aqlprofile could not make the packets for these counters",
                               "name fewer counters, or use a newer ROCm");
    return is_made;
}

static struct counters *create(const struct prof_hsa_agent *gpu, const char *names,
                               struct prof_source_status *status)
{
    struct counters *counters = calloc(1, sizeof *counters);
    if (!counters) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "out of memory", NULL);
        return NULL;
    }
    counters->instrument = (struct prof_hsa_instrument){1, read_counts, lose, destroy};
    counters->gpu = gpu;
    if (set_up(counters, names, status))
        return counters;
    destroy(&counters->instrument);
    return NULL;
}

static void replace(size_t agent, struct counters *counters)
{
    pthread_mutex_lock(&mutex);
    struct counters *earlier = of_agent[agent];
    of_agent[agent] = counters;
    pthread_mutex_unlock(&mutex);
    if (earlier)
        prof_hsa_instrument_release(&earlier->instrument);
}

static void stop(void)
{
    for (size_t i = 0; i < prof_hsa_agents.count; i++)
        replace(i, NULL);
    prof_hsa_serializer_stop();
    atomic_store(&prof_hsa_counter_use, PROF_HSA_NOT_COUNTING);
}

static bool judge_library(struct prof_source_status *status)
{
    return prof_aql_judge(true, "ROCm 6.2", status);
}

static void start(const struct prof_gpu_options *options, struct prof_source_status *status)
{
    if (!judge_library(status) || !prof_hsa_counters_claim(PROF_HSA_COUNTING_DISPATCHES, status))
        return;
    if (!prof_hsa_serializer_start(options->timeout_ns, status)) {
        atomic_store(&prof_hsa_counter_use, PROF_HSA_NOT_COUNTING);
        return;
    }
    size_t working = 0;
    size_t passes = 1;
    for (size_t i = 0; i < prof_hsa_agents.count; i++) {
        const struct prof_hsa_agent *agent = &prof_hsa_agents.at[i];
        struct counters *counters = agent->is_gpu ? create(agent, options->counters, status) : NULL;
        working += counters != NULL;
        passes = counters && counters->pass_count > passes ? counters->pass_count : passes;
        replace(i, counters);
    }
    prof_hsa_feature_judge(working, prof_hsa_agents.gpu_count, status);
    if (!working) {
        stop();
    } else if (passes > 1 && status->state == PROF_SOURCE_AVAILABLE) {
        prof_source_status_set(status, PROF_SOURCE_DEGRADED, NULL,
                               "go by their means, or name fewer at once to get totals");
        snprintf(status->reason, sizeof status->reason,
                 "the counters take %zu passes, so some are read for only one in %zu of a "
                 "kernel's dispatches",
                 passes, passes);
    }
}

void prof_hsa_counters_measure(const struct prof_hsa_agent *gpu, struct prof_hsa_kernel *kernel,
                               struct prof_hsa_measurement *measurement)
{
    pthread_mutex_lock(&mutex);
    struct counters *counters = of_agent[prof_hsa_agent_number(gpu)];
    if (counters) {
        atomic_fetch_add(&counters->instrument.references, 1);
        const size_t pass = kernel->counted_dispatches++ % counters->pass_count;
        const struct aql_packets *packets = &counters->passes[pass].packets;
        *measurement =
            (struct prof_hsa_measurement){&counters->instrument,
                                          pass,
                                          .before_count = 1,
                                          .after_count = 2,
                                          .before = {prof_aql_finish_packet(packets->start)},
                                          .after = {prof_aql_finish_packet(packets->read),
                                                    prof_aql_finish_packet(packets->stop)}};
    }
    pthread_mutex_unlock(&mutex);
}

static void probe(const struct prof_hsa_agents *agents, struct prof_source_status *status)
{
    size_t known = 0;
    for (size_t i = 0; i < agents->count; i++)
        known += agents->at[i].is_gpu && prof_hsa_metrics_judge(&agents->at[i], status);
    prof_hsa_feature_judge(known, agents->gpu_count, status);
    judge_library(status);
}

const struct prof_hsa_feature prof_hsa_dispatch_counters = {
    PROF_HSA_COUNTERS_SOURCE, "gpu-counters", prof_aql_load, probe, start, .stop = stop};

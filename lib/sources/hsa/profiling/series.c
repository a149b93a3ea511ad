#include "sources/hsa/profiling/series.h"

#include "base/arithmetic.h"
#include "sources/gpu/gpu.h"
#include "sources/hsa/runtime/timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_ENGINES = 8, /* in one XCC */
    /* The last row is for the blocks that an XCC's engines share. */
    ROWS = MAX_ENGINES + 1,
    SATURATED = 0xFFFF
};

/* An XCC has a stream of its own. */
struct xcc {
    struct prof_hsa_series *series;
    uint64_t start_ns; /* of the value that is being added up; 0 before the first sample */
    uint64_t tick;     /* of the latest sample */
    uint64_t samples;
    uint64_t seen[ROWS]; /* a bit for each place of the set */
    double counts[ROWS][PROF_HSA_MAX_SET];
    uint32_t ids[ROWS][PROF_HSA_MAX_METRICS];
};

struct prof_hsa_series {
    const struct prof_hsa_series_plan *plan;
    struct aql_spm_layout layout;
    uint8_t *places; /* in the set, of each of the plan's events */
    struct xcc xccs[];
};

struct prof_hsa_series *prof_hsa_series_create(const struct prof_hsa_series_plan *plan,
                                               struct aql_spm_layout layout)
{
    const size_t xccs = plan->gpu->xccs;
    struct prof_hsa_series *series =
        calloc(1, sizeof *series + xccs * sizeof(struct xcc) + plan->events.count);
    if (!series)
        return NULL;
    *series = (struct prof_hsa_series){plan, layout, (uint8_t *)&series->xccs[xccs]};
    for (size_t i = 0; i < xccs; i++)
        series->xccs[i].series = series;
    const struct aql_event *events = plan->events.items;
    for (size_t i = 0; i < plan->events.count; i++)
        series->places[i] =
            (uint8_t)prof_hsa_event_set_locate(&plan->set, events[i], &plan->registers);
    return series;
}

static uint32_t describe(const struct xcc *xcc, size_t row, const struct prof_hsa_metric *metric)
{
    const struct prof_hsa_agent *gpu = xcc->series->plan->gpu;
    const size_t number = (size_t)(xcc - xcc->series->xccs);
    char name[96];
    char unit[32];
    if (row < MAX_ENGINES)
        snprintf(name, sizeof name, "%s.se%zu", metric->name,
                 number * (gpu->shader_engines / gpu->xccs) + row);
    else
        snprintf(name, sizeof name, "%s.xcc%zu", metric->name, number);
    snprintf(unit, sizeof unit, "%s/s", metric->unit);
    const prof_counter_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_COUNTER, .agent = gpu->id},
        .id = prof_source_new_id(PROF_KIND_COUNTER),
        .name = name,
        .unit = unit,
        .description = metric->description};
    prof_source_keep_description(&info.header);
    return info.id;
}

static uint64_t ns_of(const struct xcc *xcc, uint64_t tick)
{
    HSA(amd_profiling_convert_tick_to_system_domain)(xcc->series->plan->gpu->handle, tick, &tick);
    return prof_hsa_timeline_ns(tick);
}

/* Without a duration, the values say that what follows is unknown. Returns how many are NaN. */
static uint64_t emit_values(struct xcc *xcc, uint64_t duration_ns)
{
    const struct prof_hsa_series_plan *plan = xcc->series->plan;
    prof_counter_value value = {
        .header = {sizeof value, PROF_KIND_COUNTER_VALUE, .agent = plan->gpu->id},
        .time_ns = xcc->start_ns};
    uint64_t unknown = 0;
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0; i < plan->metrics.count && xcc->seen[row]; i++) {
            const struct prof_hsa_metric *metric = &plan->metrics.at[i];
            if (!(xcc->seen[row] >> prof_hsa_event_set_find(&plan->set, metric->terms[0]) & 1))
                continue;
            if (!xcc->ids[row][i])
                xcc->ids[row][i] = describe(xcc, row, metric);
            const double count = prof_hsa_event_set_value(&plan->set, metric, xcc->counts[row]);
            value.counter = xcc->ids[row][i];
            value.value = duration_ns ? count * PROF_SECOND / (double)duration_ns : NAN;
            unknown += isnan(value.value) != 0;
            prof_capture_emit(&value.header);
        }
    }
    return unknown;
}

static void finish_value(struct xcc *xcc)
{
    if (!xcc->samples)
        return;
    const uint64_t end_ns = prof_greater(ns_of(xcc, xcc->tick), xcc->start_ns + 1);
    prof_gpu_emit_loss(PROF_KIND_COUNTER_VALUE, xcc->series->plan->gpu->id, PROF_LOSS_LIMIT,
                       emit_values(xcc, end_ns - xcc->start_ns),
                       "a count passed the 16 bits of a sample; a shorter gpu-spm-interval avoids "
                       "that");
    memset(xcc->counts, 0, sizeof xcc->counts);
    xcc->samples = 0;
    xcc->start_ns = end_ns;
}

/* The series ends here, or has a gap. */
static void break_off(struct xcc *xcc)
{
    finish_value(xcc);
    if (xcc->start_ns)
        emit_values(xcc, 0);
    xcc->start_ns = 0;
}

static void add_count(uint64_t tick, uint64_t count, uint64_t event, int engine, void *data)
{
    struct xcc *xcc = data;
    const struct prof_hsa_series_plan *plan = xcc->series->plan;
    if (event >= plan->events.count || engine >= MAX_ENGINES)
        return;
    if (tick != xcc->tick || !xcc->start_ns) {
        if (xcc->samples == plan->samples_in_value)
            finish_value(xcc);
        if (!xcc->start_ns)
            xcc->start_ns = ns_of(xcc, tick) - plan->sample_ns;
        xcc->tick = tick;
        xcc->samples++;
    }
    const size_t row = engine < 0 ? MAX_ENGINES : (size_t)engine;
    const size_t place = xcc->series->places[event];
    xcc->seen[row] |= UINT64_C(1) << place;
    xcc->counts[row][place] += count == SATURATED ? NAN : (double)count;
}

void prof_hsa_series_add(size_t number, void *stream, size_t bytes, int flags, void *data)
{
    struct prof_hsa_series *series = data;
    const struct prof_hsa_agent *gpu = series->plan->gpu;
    if (number >= gpu->xccs)
        return;
    struct xcc *xcc = &series->xccs[number];
    /* The driver does not say where in this stretch the samples are missing, nor how many. */
    const bool is_whole =
        !(flags & AQL_SPM_DATA_WAS_LOST) &&
        prof_aql.spm.decode(series->layout, add_count, stream, bytes, xcc) == HSA_SUCCESS;
    if (is_whole)
        return;
    break_off(xcc);
    prof_gpu_emit_loss(PROF_KIND_COUNTER_VALUE, gpu->id, PROF_LOSS_FULL, 1,
                       "the GPU's stream was not read in time; name fewer counters in gpu-spm, "
                       "or raise gpu-spm-interval if it is below 5 us");
}

void prof_hsa_series_destroy(struct prof_hsa_series *series)
{
    for (size_t i = 0; series && i < series->plan->gpu->xccs; i++)
        break_off(&series->xccs[i]);
    free(series);
}

/* The counter sampler and the counters of regions, as a source of sessions. */
#include "base/error.h"
#include "base/sanitizers.h"
#include "session/inside.h"
#include "sources/counters/api.h"
#include "sources/counters/catalog/registry.h"
#include "sources/counters/perf/perf_events.h"
#include "sources/counters/perf/regions.h"
#include "sources/counters/placement.h"
#include "sources/counters/problems.h"
#include "sources/counters/providers/built_in.h"
#include "sources/counters/sampler.h"
#include "sources/counters/series.h"
#include "sources/gpu/gpu.h"

#include <stdlib.h>

static const struct prof_setting settings[] = {
    {"counters", &prof_text_type, 0, "sample these counters, as in process.rss,amdgpu.*", false},
    {"counter-agents", &prof_text_type, 0, "only those of these devices, as in gpu0,c1:00.0",
     false},
    {"counter-interval", &prof_period_type, 10 * PROF_MILLISECOND,
     "the time between readings of counters (10ms)", false},
    {"counter-delay", &prof_duration_type, 0, "the time before the first reading (0)", false},
    {"counter-duration", &prof_duration_type, PROF_FOREVER,
     "the time from the first reading to the last (no limit)", false},
    {"region-counters", &prof_text_type, 0, "add the growth of these perf counters to each region",
     false},
    {0},
};

struct state {
    struct prof_sampler_job *job;
    struct prof_sampler_job *running_job; /* its own, or another session's that is alike */
    struct prof_counter_catalog of_regions;
    uint32_t observed_events;
};

static void probe(struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    struct prof_obstacle refusal = prof_perf_try(PROF_PERF_TASK_CLOCK);
    if (refusal.reason)
        prof_counter_problem(status, "perf counters", refusal.reason, refusal.remedy);
}

static int create_job(const struct prof_settings *given, struct state *state)
{
    enum prof_inside_creation creation = prof_inside_creation();
    bool is_shared = creation != PROF_INSIDE_NOT_CREATING && !prof_counters_need_tools();
    if (is_shared && !prof_devices_are_counted_inside(given))
        return 0;
    /* A program hangs if NVML is started from there. */
    if (creation == PROF_INSIDE_CREATING_IN_CUDA_START &&
        prof_counters_may_name_devices(prof_setting_text(given, "counters")))
        return PROF_FAIL(
            EBUSY,
            "CUDA started before the session, and devices cannot be opened from within cuInit");
    return prof_sampler_job_create(given, is_shared ? PROF_DEVICE_COUNTERS : PROF_ALL_COUNTERS,
                                   NULL, &state->job);
}

static void destroy(void *opaque)
{
    struct state *state = opaque;
    prof_sampler_job_release(state->job);
    prof_counter_catalog_free(&state->of_regions);
    free(state);
}

static int create(const struct prof_settings *given, void **result)
{
    const struct prof_counter_request of_regions = {
        .names = prof_setting_text(given, "region-counters"), .only_provider = &prof_perf_provider};
    if (!prof_counters_are_named(prof_setting_text(given, "counters")) &&
        !prof_counters_are_named(of_regions.names))
        return 0;
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot choose the counters");
    int error = of_regions.names ? prof_counters_choose(&of_regions, &state->of_regions) : 0;
    if (!error)
        error = create_job(given, state);
    if (error || (!state->job && !state->of_regions.counters.count))
        destroy(state);
    else
        *result = state;
    return error;
}

static uint32_t observe_regions(const struct prof_counter_catalog *chosen,
                                struct prof_source_status *status)
{
    uint32_t events = 0;
    for (size_t i = 0; i < chosen->counters.count; i++) {
        const prof_counter_spec *counter = &prof_listed_at(chosen, i)->spec;
        if (counter->reason) {
            prof_counter_is_unavailable(status, counter);
            continue;
        }
        events |= UINT32_C(1) << counter->key;
        /* Its description tells readers that the argument of this name is a counter. */
        prof_series_return(prof_series_borrow(counter));
    }
    if (!events || prof_region_counters_add(events))
        return events;
    prof_counter_problem(status, "region-counters", "regions cannot be observed",
                         "turn other sources off");
    return 0;
}

static bool start(void *opaque, struct prof_source_status *status)
{
    struct state *state = opaque;
    if (state->job)
        state->running_job = prof_sampler_start(state->job, status);
    bool samples = state->job && status->state != PROF_SOURCE_UNAVAILABLE;
    state->observed_events = observe_regions(&state->of_regions, status);
    if (status->state != PROF_SOURCE_AVAILABLE)
        status->state =
            samples || state->observed_events ? PROF_SOURCE_DEGRADED : PROF_SOURCE_UNAVAILABLE;
    return true;
}

static void stop(void *opaque, uint64_t timeout_ns)
{
    struct state *state = opaque;
    if (state->observed_events)
        prof_region_counters_remove(state->observed_events);
    if (state->running_job)
        prof_sampler_stop(state->running_job, timeout_ns);
    state->observed_events = 0;
    state->running_job = NULL;
}

static void forget(void)
{
    prof_counter_registry_after_fork();
    prof_sampler_forget();
    prof_series_forget();
    prof_region_counters_forget();
    prof_gpu_forget();
}

static int list(const char *names, const char *agents, prof_counter_visitor *visit, void *context)
{
    if (!visit)
        return PROF_FAIL(EINVAL, "prof_counter_list needs a visitor");
    const struct prof_counter_request request = {
        .names = names, .agents = agents, .is_for_listing = true};
    struct prof_counter_catalog chosen = {0};
    int error = prof_counters_choose(&request, &chosen);
    for (size_t i = 0; i < chosen.counters.count; i++) {
        const prof_counter_spec *spec = &prof_listed_at(&chosen, i)->spec;
        prof_sanitizer_publish(spec, sizeof *spec);
        prof_sanitizer_publish(spec->agent, sizeof *spec->agent);
        PROF_CALL_HOST(visit(spec, context));
    }
    prof_counter_catalog_free(&chosen);
    return error;
}

static const struct prof_counters_api api = {
    .size = sizeof api, .list = list, .provider_register = prof_counter_provider_add};

const struct prof_source prof_counters_source = {
    .name = "counters",
    .settings = settings,
    .probe = probe,
    .create = create,
    .start = start,
    .stop = stop,
    .destroy = destroy,
    .forget = forget,
    .api = &api,
};

#include "sources/hsa/feature.h"

#include "sources/hsa/runtime/api_calls.h"

#include <stdio.h>
#include <stdlib.h>

static struct use {
    const struct prof_hsa_feature *feature;
    _Atomic unsigned sessions;
    bool is_running;
    struct prof_gpu_options options; /* with copies of the texts, and no filter */
    struct prof_source_status status;
} uses[PROF_HSA_FEATURE_COUNT] = {
    {.feature = &prof_hsa_pc_sampling},
    {.feature = &prof_hsa_dispatch_counters},
    {.feature = &prof_hsa_streaming_counters},
    {.feature = &prof_hsa_thread_trace},
};

static struct use *use_of(const struct prof_hsa_feature *feature)
{
    struct use *use = uses;
    while (use->feature != feature)
        use++;
    return use;
}

void prof_hsa_feature_judge(size_t working, size_t gpus, struct prof_source_status *status)
{
    if (!working || working == gpus)
        return;
    const struct prof_source_status failure = *status;
    status->state = PROF_SOURCE_DEGRADED;
    snprintf(status->reason, sizeof status->reason, "on %zu of %zu GPUs, %.200s", gpus - working,
             gpus, failure.reason);
}

void prof_hsa_features_prepare(void)
{
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++)
        if (atomic_load(&use->sessions))
            use->feature->prepare();
}

static void start(struct use *use, const struct prof_source_status *runtime)
{
    use->status = *runtime;
    if (runtime->state == PROF_SOURCE_UNAVAILABLE)
        return;
    prof_source_status_set(&use->status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    const bool was_hiding = prof_hsa_hide_calls(true);
    use->feature->start(&use->options, &use->status);
    prof_hsa_hide_calls(was_hiding);
    use->is_running = use->status.state != PROF_SOURCE_UNAVAILABLE;
}

static void stop(struct use *use)
{
    const bool was_hiding = prof_hsa_hide_calls(true);
    if (use->is_running)
        use->feature->stop();
    prof_hsa_hide_calls(was_hiding);
    use->is_running = false;
}

static const char *names_for(const struct use *use, const struct prof_gpu_options *options)
{
    if (use->feature == &prof_hsa_dispatch_counters)
        return options->counters;
    return use->feature == &prof_hsa_streaming_counters ? options->streamed_counters : "";
}

bool prof_hsa_feature_retain(const struct prof_hsa_feature *feature,
                             const struct prof_gpu_options *options,
                             const struct prof_source_status *runtime,
                             struct prof_source_status *status)
{
    struct use *use = use_of(feature);
    if (!atomic_load(&use->sessions)) {
        if (!prof_gpu_options_copy(options, &use->options))
            return false;
        if (runtime)
            start(use, runtime);
    }
    atomic_fetch_add(&use->sessions, 1);
    if (runtime)
        *status = use->status;
    if (status->state != PROF_SOURCE_UNAVAILABLE &&
        strcmp(names_for(use, options), names_for(use, &use->options)) != 0)
        prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                               "an earlier session has chosen other counters, and this gets those",
                               "stop that session first, or name the same");
    return true;
}

void prof_hsa_feature_release(const struct prof_hsa_feature *feature)
{
    struct use *use = use_of(feature);
    if (atomic_fetch_sub(&use->sessions, 1) > 1)
        return;
    stop(use);
    prof_gpu_options_free_copy(&use->options);
}

void prof_hsa_features_start(const struct prof_source_status *runtime,
                             struct prof_hsa_feature_outcome outcomes[PROF_HSA_FEATURE_COUNT])
{
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++) {
        const bool is_wanted = atomic_load(&use->sessions) > 0;
        if (is_wanted)
            start(use, runtime);
        outcomes[use - uses] =
            (struct prof_hsa_feature_outcome){is_wanted ? use->feature->source : NULL, use->status};
    }
}

void prof_hsa_features_stop(void)
{
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++)
        stop(use);
}

bool prof_hsa_features_use_aqlprofile(void)
{
    bool is_used = false;
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++)
        is_used |= use->is_running && use->feature != &prof_hsa_pc_sampling;
    return is_used;
}

void prof_hsa_features_flush(void)
{
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++)
        if (use->is_running && use->feature->flush)
            use->feature->flush();
}

void prof_hsa_features_forget(void)
{
    for (struct use *use = uses; use < uses + PROF_HSA_FEATURE_COUNT; use++) {
        atomic_store(&use->sessions, 0);
        use->is_running = false;
    }
}

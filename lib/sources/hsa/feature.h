/* What may come on top of tracing: PC sampling, counters and thread trace. Each is a source of its
 * own, with its own state, and runs while a session wants it and the runtime is hooked. */
#ifndef PROF_SOURCES_HSA_FEATURE_H
#define PROF_SOURCES_HSA_FEATURE_H

#include "sources/hsa/runtime/agents.h"

#define PROF_HSA_PC_SOURCE "hsa-pc"
#define PROF_HSA_COUNTERS_SOURCE "hsa-counters"
#define PROF_HSA_SPM_SOURCE "hsa-spm"
#define PROF_HSA_TRACE_SOURCE "hsa-thread-trace"

struct prof_hsa_feature {
    const char *source;
    const char *setting; /* that asks for it */
    /* Loads libraries, with no lock held. */
    void (*prepare)(void);
    /* Whether those agents of a running runtime could have it. `status` comes as available. */
    void (*probe)(const struct prof_hsa_agents *, struct prof_source_status *status);

    /* These run under the tracer's mutex. The options last until the stop, which is due only if
     * `status` did not become unavailable. `flush` may be NULL. */
    void (*start)(const struct prof_gpu_options *, struct prof_source_status *status);
    void (*flush)(void);
    void (*stop)(void);
};

extern const struct prof_hsa_feature prof_hsa_pc_sampling;
extern const struct prof_hsa_feature prof_hsa_dispatch_counters;
extern const struct prof_hsa_feature prof_hsa_streaming_counters;
extern const struct prof_hsa_feature prof_hsa_thread_trace;

/* Sums up the outcomes for the single GPUs: `status` has that of the last one that failed. */
void prof_hsa_feature_judge(size_t working, size_t gpus, struct prof_source_status *status);

/* The rest is for the tracer. All but the first call run under its mutex. */
void prof_hsa_features_prepare(void);

/* A session starts or stops wanting it. The first one's options serve for all. `runtime` says
 * whether it can be traced, and is NULL before it has started; `status` is then left alone. False
 * without memory. */
bool prof_hsa_feature_retain(const struct prof_hsa_feature *feature,
                             const struct prof_gpu_options *options,
                             const struct prof_source_status *runtime,
                             struct prof_source_status *status);
void prof_hsa_feature_release(const struct prof_hsa_feature *feature);

enum {
    PROF_HSA_FEATURE_COUNT = 4
};

struct prof_hsa_feature_outcome {
    const char *source; /* NULL if no session wants it */
    struct prof_source_status status;
};

/* When the runtime starts, and when it shuts down. */
void prof_hsa_features_start(const struct prof_source_status *runtime,
                             struct prof_hsa_feature_outcome outcomes[PROF_HSA_FEATURE_COUNT]);
void prof_hsa_features_stop(void);

bool prof_hsa_features_use_aqlprofile(void);
void prof_hsa_features_flush(void);

/* In the child of a fork. */
void prof_hsa_features_forget(void);

#endif

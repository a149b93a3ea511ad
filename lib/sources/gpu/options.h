/* The gpu-* settings, and what one session asks for with them. */
#ifndef PROF_SOURCES_GPU_OPTIONS_H
#define PROF_SOURCES_GPU_OPTIONS_H

#include "session/source.h"
#include "sources/gpu/filter.h"

#include <prof/gpu.h>

extern const struct prof_setting prof_gpu_settings[];

struct prof_gpu_options {
    bool traces_api;
    bool samples_pcs;
    uint32_t pc_method; /* enum prof_pc_method; 0 for the best there is */
    bool may_serialize; /* run kernels one at a time, if only that ties samples to dispatches */
    /* At most one of these is set; none for the default. */
    uint64_t pc_interval_ns;
    uint64_t pc_interval_cycles;
    /* Both as typed, or NULL. They live as long as the session. */
    const char *counters;
    const char *streamed_counters;
    uint64_t stream_interval_ns;
    bool traces_threads;
    uint32_t trace_engines;
    uint32_t trace_unit;
    uint32_t trace_bytes;
    uint64_t timeout_ns;
    bool has_ranges; /* in its filter */
    struct prof_gpu_filter filter;

    /* These belong to the prof_gpu_selection that it is in. */
    struct prof_gpu_options *next;
    uint64_t dispatch_count;
};

/* By gpu, or by a setting that implies it. The second looks only at the variables. */
bool prof_gpu_is_asked_for(const struct prof_settings *settings);
bool prof_gpu_environment_asks(void);

/* Fails with a message, and then leaves nothing to free. */
int prof_gpu_options_read(const struct prof_settings *settings, struct prof_gpu_options *options);
void prof_gpu_options_free(struct prof_gpu_options *options);

/* A copy that outlasts the session. It has no filter, and "" for a text that was NULL. False
 * without memory. */
bool prof_gpu_options_copy(const struct prof_gpu_options *options, struct prof_gpu_options *copy);
void prof_gpu_options_free_copy(struct prof_gpu_options *copy);

/* The interval nearest to the one asked for (or to `default_ns`) that `config` allows, in its unit.
 * An instruction counts as a cycle. */
uint64_t prof_gpu_pc_interval(const struct prof_gpu_options *options, const prof_pc_config *config,
                              uint64_t clock_mhz, uint64_t default_ns);

#endif

/* What gpu-counters and gpu-spm name: an event, or a weighted sum of a few. */
#ifndef PROF_SOURCES_HSA_PROFILING_METRICS_H
#define PROF_SOURCES_HSA_PROFILING_METRICS_H

#include "sources/hsa/profiling/events.h"
#include "sources/hsa/runtime/agents.h"

#include <prof/counters.h>

enum {
    PROF_HSA_MAX_METRICS = 64,
    PROF_HSA_MAX_TERMS = 7
};

struct prof_hsa_term {
    uint16_t block; /* in prof_hsa_blocks */
    uint16_t event;
    double weight;
};

/* Its texts are literals. */
struct prof_hsa_metric {
    const char *name;
    const char *unit;
    const char *description;
    bool takes_largest; /* of the units' counts of its one event, and not their sum */
    size_t term_count;
    struct prof_hsa_term terms[PROF_HSA_MAX_TERMS];
};

struct prof_hsa_metrics {
    size_t count;
    struct prof_hsa_metric at[PROF_HSA_MAX_METRICS];
};

/* "cycles, flops-fp64, SQ_WAVES", in any letter case. A name that stands for several gives them
 * all. False, with the reason and a remedy for that setting, if the GPU lacks one. */
bool prof_hsa_metrics_parse(const char *setting, const char *text, const struct prof_hsa_agent *gpu,
                            struct prof_hsa_metrics *metrics, struct prof_source_status *status);

/* Visits each name that such a GPU has. `common` has the members that are the same for all. With
 * a reason in it, only the vendor-neutral names are visited. */
void prof_hsa_metrics_list(enum prof_hsa_family family, prof_counter_spec common,
                           prof_counter_visitor *visit, void *user);

/* False, with the reason, if the GPU's events are not known. */
bool prof_hsa_metrics_judge(const struct prof_hsa_agent *gpu, struct prof_source_status *status);

#endif

/* Events that a GPU's counter registers can count at once. */
#ifndef PROF_SOURCES_HSA_PROFILING_EVENT_SET_H
#define PROF_SOURCES_HSA_PROFILING_EVENT_SET_H

#include "base/list.h"
#include "sources/hsa/profiling/aqlprofile.h"
#include "sources/hsa/profiling/metrics.h"

/* What aqlprofile says of a GPU's blocks, in the order of prof_hsa_blocks. */
struct prof_hsa_registers {
    hsa_handle registered;
    struct {
        uint32_t id;
        uint32_t instances;
        uint32_t counters;
    } of_block[PROF_HSA_BLOCK_COUNT];
};

/* False, with the reason, unless it knows the blocks that these metrics need. */
bool prof_hsa_registers_query(const struct prof_hsa_agent *gpu,
                              const struct prof_hsa_metrics *metrics,
                              struct prof_hsa_registers *registers,
                              struct prof_source_status *status);

#define PROF_HSA_MAX_SET 48

/* Zeroed, it is empty. The terms' weights mean nothing here. */
struct prof_hsa_event_set {
    size_t count;
    struct prof_hsa_term at[PROF_HSA_MAX_SET];
};

/* Adds all of the metric's events, or none if a block has no register left for one. */
bool prof_hsa_event_set_add(struct prof_hsa_event_set *set, const struct prof_hsa_metric *metric,
                            const struct prof_hsa_registers *registers);

/* The place of a term's event, or set->count. */
size_t prof_hsa_event_set_find(const struct prof_hsa_event_set *set, struct prof_hsa_term term);

/* The same for one of aqlprofile's events. */
size_t prof_hsa_event_set_locate(const struct prof_hsa_event_set *set, struct aql_event event,
                                 const struct prof_hsa_registers *registers);

/* The metric's value, from a count for each place of the set. */
double prof_hsa_event_set_value(const struct prof_hsa_event_set *set,
                                const struct prof_hsa_metric *metric, const double *counts);

/* Appends an aql_event for each event and each instance of its block. False without memory. */
bool prof_hsa_event_set_expand(const struct prof_hsa_event_set *set,
                               const struct prof_hsa_registers *registers,
                               struct prof_list *events);

#endif

/* Turns a GPU's stream of counter samples into a time series for each shader engine.
 *
 * The hardware's counts have 16 bits, so it samples every few microseconds. Several samples are
 * added up here, and emitted as a rate at the time of their start.
 */
#ifndef PROF_SOURCES_HSA_PROFILING_SERIES_H
#define PROF_SOURCES_HSA_PROFILING_SERIES_H

#include "sources/hsa/profiling/event_set.h"

struct prof_hsa_series_plan {
    const struct prof_hsa_agent *gpu;
    struct prof_hsa_metrics metrics;
    struct prof_hsa_registers registers;
    struct prof_hsa_event_set set;
    struct prof_list events; /* the set's aql_event, by which the stream counts */
    uint64_t sample_ns;      /* between the hardware's samples, at the peak clock */
    uint64_t samples_in_value;
};

struct prof_hsa_series;

/* The plan must outlast it. NULL without memory. */
struct prof_hsa_series *prof_hsa_series_create(const struct prof_hsa_series_plan *plan,
                                               struct aql_spm_layout layout);

/* For aqlprofile's thread, with the series as data. */
aql_spm_handler prof_hsa_series_add;

/* Emits the rest. Accepts NULL. */
void prof_hsa_series_destroy(struct prof_hsa_series *series);

#endif

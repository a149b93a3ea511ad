/* Starts and stops tracing. It is on while a session runs and the runtime is between hsa_init and
 * the last hsa_shut_down, whichever began first. */
#ifndef PROF_SOURCES_HSA_TRACER_H
#define PROF_SOURCES_HSA_TRACER_H

#include "sources/hsa/feature.h"

/* Has the runtime hooked whenever it starts from now on. */
void prof_hsa_tracer_arm(void);

/* For `prof run`, whose own library is the runtime's tool. */
void prof_hsa_tracer_on_load(void *table);
void prof_hsa_tracer_on_unload(void);

/* As in struct prof_source. The state is a struct prof_gpu_options. */
bool prof_hsa_tracer_start(void *state, struct prof_source_status *status);
void prof_hsa_tracer_flush(void *state, uint64_t timeout_ns);
void prof_hsa_tracer_stop(void *state, uint64_t timeout_ns);

/* Within a start and stop of the tracer. */
bool prof_hsa_tracer_start_feature(const struct prof_hsa_feature *feature,
                                   const struct prof_gpu_options *options,
                                   struct prof_source_status *status);
void prof_hsa_tracer_stop_feature(const struct prof_hsa_feature *feature, uint64_t timeout_ns);

void prof_hsa_tracer_forget(void);

/* Whether this is the child of a process whose runtime was hooked, which is of no use here. */
bool prof_hsa_tracer_is_inherited(void);

#endif

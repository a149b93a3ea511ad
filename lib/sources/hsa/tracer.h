/* Starts and stops tracing. It is on while a session runs and the runtime is between hsa_init and
 * the last hsa_shut_down, whichever began first. */
#ifndef PROF_SOURCES_HSA_TRACER_H
#define PROF_SOURCES_HSA_TRACER_H

#include "sources/gpu/options.h"

extern const struct prof_source prof_hsa_source;
extern const struct prof_source prof_hsa_pc_source;

/* Has the runtime hooked whenever it starts from now on. */
void prof_hsa_tracer_arm(void);

/* For `prof run`, whose own library is the runtime's tool. */
void prof_hsa_tracer_on_load(void *table);
void prof_hsa_tracer_on_unload(void);

void prof_hsa_tracer_start(struct prof_gpu_options *options, struct prof_source_status *status);
void prof_hsa_tracer_flush(uint64_t timeout_ns);
void prof_hsa_tracer_stop(struct prof_gpu_options *options, uint64_t timeout_ns);

/* Within a start and stop of the tracer. The first session's method and interval serve for all. */
void prof_hsa_tracer_start_sampling(const struct prof_gpu_options *options,
                                    struct prof_source_status *status);
void prof_hsa_tracer_stop_sampling(uint64_t timeout_ns);

void prof_hsa_tracer_forget(void);

/* Whether this is the child of a process whose runtime was hooked, which is of no use here. */
bool prof_hsa_tracer_is_inherited(void);

#endif

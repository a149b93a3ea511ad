/* The runtime's PC sampling sessions: one for each GPU that can have one. */
#ifndef PROF_SOURCES_HSA_PC_SAMPLER_H
#define PROF_SOURCES_HSA_PC_SAMPLER_H

#include "sources/hsa/runtime/agents.h"

/* Finds the runtime's sampling functions, which came with ROCm 6.2. Takes the loader's lock. */
void prof_hsa_sampler_prepare(void);

/* Of a running runtime. Returns how many there are, and fills at most `capacity`. */
size_t prof_hsa_list_pc_configs(hsa_handle agent, prof_pc_config *configs, size_t capacity);

/* How many of those agents offer sampling, as a status. */
void prof_hsa_sampler_probe(const struct prof_hsa_agents *agents,
                            struct prof_source_status *status);

/* On the hooked runtime's GPUs. */
void prof_hsa_sampler_start(const struct prof_gpu_options *options,
                            struct prof_source_status *status);
bool prof_hsa_sampler_is_running(void);

/* Both emit the samples taken so far, and do nothing unless it runs. */
void prof_hsa_sampler_flush(void);
void prof_hsa_sampler_stop(void);

#endif

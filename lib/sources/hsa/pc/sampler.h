/* The runtime's PC sampling sessions: one for each GPU that can have one. */
#ifndef PROF_SOURCES_HSA_PC_SAMPLER_H
#define PROF_SOURCES_HSA_PC_SAMPLER_H

#include "sources/hsa/runtime/agents.h"

/* Finds the runtime's sampling functions, which came with ROCm 6.2. Takes the loader's lock. */
void prof_hsa_sampler_prepare(void);

/* Of a running runtime. Returns how many there are, and fills at most `capacity`. */
size_t prof_hsa_list_pc_configs(hsa_handle agent, prof_pc_config *configs, size_t capacity);

bool prof_hsa_sampler_is_running(void);

/* Emits the samples taken so far, and does nothing unless it runs. */
void prof_hsa_sampler_flush(void);

#endif

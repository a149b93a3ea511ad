/* CUDA's devices, as agents. */
#ifndef PROF_SOURCES_CUDA_DEVICES_H
#define PROF_SOURCES_CUDA_DEVICES_H

#include "sources/cuda/libraries.h"
#include "sources/gpu/gpu.h"

/* The one way in which these GPUs are sampled. */
extern const prof_pc_config prof_cuda_pc_config;

/* All of these need CUDA to be initialised, and give 0 if the driver has no answer. */
uint32_t prof_cuda_agent(uint32_t device);
uint32_t prof_cuda_device_of(CUcontext context);
uint64_t prof_cuda_clock_mhz(uint32_t device);

/* As in struct prof_gpu_vendor. */
void prof_cuda_list_agents(void);
size_t prof_cuda_list_pc_configs(const prof_agent_info *agent, prof_pc_config *configs,
                                 size_t capacity);

#endif

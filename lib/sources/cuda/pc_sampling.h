/* PC sampling. It runs continuously, so kernels overlap as they would without it. */
#ifndef PROF_SOURCES_CUDA_PC_SAMPLING_H
#define PROF_SOURCES_CUDA_PC_SAMPLING_H

#include "sources/cuda/libraries.h"
#include "sources/gpu/options.h"

/* Contexts are sampled from their creation or their next launch on. */
void prof_cuda_pc_sampling_start(const struct prof_gpu_options *options);
bool prof_cuda_pc_sampling_is_on(void);

/* The rest do nothing unless it is on. */
void prof_cuda_pc_sampling_attach(CUcontext context);
void prof_cuda_pc_sampling_detach(CUcontext context);
void prof_cuda_pc_sampling_fetch(void);
void prof_cuda_pc_sampling_stop(void);

void prof_cuda_pc_sampling_forget(void);

#endif

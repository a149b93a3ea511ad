/* PC sampling. Continuous sampling lets kernels overlap as they would without it, but only with
 * serialized sampling does CUPTI tell which launch a sample belongs to. */
#ifndef PROF_SOURCES_CUDA_PC_PC_SAMPLING_H
#define PROF_SOURCES_CUDA_PC_PC_SAMPLING_H

#include "sources/cuda/calls/origins.h"
#include "sources/cuda/libraries.h"
#include "sources/gpu/options.h"

/* Contexts are sampled from their creation or their next launch on. */
void prof_cuda_pc_sampling_start(const struct prof_gpu_options *options);
bool prof_cuda_pc_sampling_is_on(void);

/* The rest do nothing unless it is on. */
void prof_cuda_pc_sampling_attach(CUcontext context);
void prof_cuda_pc_sampling_detach(CUcontext context);
void prof_cuda_pc_sampling_begin_launch(CUcontext context, const struct prof_cuda_origin *origin);
void prof_cuda_pc_sampling_end_launch(CUcontext context);
void prof_cuda_pc_sampling_fetch(void);
void prof_cuda_pc_sampling_stop(void);

void prof_cuda_pc_sampling_forget(void);

#endif

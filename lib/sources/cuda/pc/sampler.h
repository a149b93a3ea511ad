/* CUPTI's PC sampling of one context. All samplers are used by one thread at a time. */
#ifndef PROF_SOURCES_CUDA_PC_SAMPLER_H
#define PROF_SOURCES_CUDA_PC_SAMPLER_H

#include "sources/cuda/calls/origins.h"
#include "sources/cuda/libraries.h"

struct prof_cuda_sampler;

/* `cycles` is a power of two. NULL, with the problem reported, on failure. */
struct prof_cuda_sampler *prof_cuda_sampler_create(CUcontext context, uint32_t agent,
                                                   uint64_t cycles, bool is_serialized);

/* Before a launch. If the sampler is serialized, that kernel's samples then get its origin. */
void prof_cuda_sampler_expect(struct prof_cuda_sampler *sampler,
                              const struct prof_cuda_origin *origin);

/* Emits the last samples first. NULL is fine. */
void prof_cuda_sampler_destroy(struct prof_cuda_sampler *sampler);

/* Emits the samples that CUPTI has decoded so far. */
void prof_cuda_sampler_fetch(struct prof_cuda_sampler *sampler);

#endif

/* The source "cuda". */
#ifndef PROF_SOURCES_CUDA_SOURCE_H
#define PROF_SOURCES_CUDA_SOURCE_H

/* Under `prof run`, the driver calls this from the first cuInit(). Until then no session loads the
 * driver or CUPTI, so a program that brings its own CUPTI has had time to load that. */
void prof_cuda_on_injection(void *unused);

#endif

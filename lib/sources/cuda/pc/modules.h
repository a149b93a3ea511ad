/* The GPU code that is loaded while PCs are sampled: its descriptions, and its source lines. */
#ifndef PROF_SOURCES_CUDA_PC_MODULES_H
#define PROF_SOURCES_CUDA_PC_MODULES_H

#include "sources/cuda/libraries.h"

#include <prof/gpu.h>

void prof_cuda_module_loaded(const CUpti_ModuleResourceData *loaded);

/* Fills in the code object, file and line, as far as they are known. One thread at a time. */
void prof_cuda_module_locate(const CUpti_PCSamplingPCData *pc, prof_pc_sample *sample);

void prof_cuda_modules_forget(void);

#endif

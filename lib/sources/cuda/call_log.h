/* API calls on their way to the collector. Encoding them there keeps that cost off the launch. */
#ifndef PROF_SOURCES_CUDA_CALL_LOG_H
#define PROF_SOURCES_CUDA_CALL_LOG_H

#include <prof/gpu.h>

/* From any thread. Its strings must last for ever. */
void prof_cuda_call_log_add(const prof_api_call *call);

/* For the collector. */
void prof_cuda_call_log_emit(void);
void prof_cuda_call_log_free(void);

void prof_cuda_call_log_forget(void);

#endif

/* API calls on their way to the collector. Encoding them there keeps that cost off the launch. */
#ifndef PROF_SOURCES_CUDA_CALLS_CALL_LOG_H
#define PROF_SOURCES_CUDA_CALLS_CALL_LOG_H

#include "session/source.h"
#include "sources/cuda/calls/mailbox.h"

#include <prof/gpu.h>

extern struct prof_cuda_mailbox prof_cuda_call_log;

/* From any thread, with its own page. The call's strings must last for ever. */
static inline void prof_cuda_call_log_add(struct prof_cuda_page **page, const prof_api_call *call)
{
    /* Without room, the session's policy decides whether this thread waits. */
    if (!prof_cuda_mailbox_post(&prof_cuda_call_log, page, call, sizeof *call))
        prof_capture_emit(&call->header);
}

/* For the collector. */
void prof_cuda_call_log_emit(void);
void prof_cuda_call_log_free(void);

void prof_cuda_call_log_forget(void);

#endif

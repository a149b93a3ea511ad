/* The one CUPTI client, which all sessions share. It subscribes when the first session
 * starts, but traces, and has threads, only once the program has initialised CUDA. */
#ifndef PROF_SOURCES_CUDA_CLIENT_H
#define PROF_SOURCES_CUDA_CLIENT_H

#include "sources/gpu/options.h"

/* These need prof_cuda_open(). What goes wrong is reported through problems.h. From within
 * cuInit(), the driver is not called. */
void prof_cuda_client_join(struct prof_gpu_options *session, uint64_t timeout_ns,
                           bool is_in_cuda_start);
void prof_cuda_client_flush(uint64_t timeout_ns);
void prof_cuda_client_leave(struct prof_gpu_options *session, uint64_t timeout_ns);

/* Whether it has subscribed, and CUDA has not come up since. */
bool prof_cuda_client_awaits_cuda(void);

/* After a tool has added or removed a callback. */
void prof_cuda_client_rewatch(void);

void prof_cuda_client_forget(void);

#endif

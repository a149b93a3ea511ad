/* The thread that empties the buffers. It runs while any session or an observer wants samples. */
#ifndef PROF_SOURCES_SAMPLING_SAMPLER_H
#define PROF_SOURCES_SAMPLING_SAMPLER_H

#include "sources/sampling/method.h"

/* For a session. The first request decides for all. False, and why in `status`, if it cannot. */
bool prof_cpu_sampler_join(const struct prof_sample_request *request,
                           struct prof_source_status *status);
/* `store`, unless it is NULL, gets a copy of each sampled file that has been deleted. */
void prof_cpu_sampler_leave(const char *store, uint64_t timeout_ns);

/* Between those two: waits until the samples so far have been emitted. */
void prof_cpu_sampler_flush(uint64_t timeout_ns);

void prof_cpu_sampler_forget(void);

#endif

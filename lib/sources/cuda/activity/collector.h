/* Activity tracing, and the thread that fetches and translates its records and the PC samples.
 * Only that thread waits for CUPTI, so a stuck GPU costs the others their timeout at most.
 * These are called one at a time. */
#ifndef PROF_SOURCES_CUDA_ACTIVITY_COLLECTOR_H
#define PROF_SOURCES_CUDA_ACTIVITY_COLLECTOR_H

#include <stdbool.h>
#include <stdint.h>

/* False, with the problem reported, if nothing can be traced. */
bool prof_cuda_collector_start(uint64_t timeout_ns);

/* Emits what CUPTI has complete. */
void prof_cuda_collector_flush(uint64_t timeout_ns);

/* Gives running work a moment to finish, emits everything, and ends the thread. Kernels that
 * were launched and never came are counted as lost. */
void prof_cuda_collector_stop(uint64_t failed_launches, uint64_t timeout_ns);

void prof_cuda_collector_forget(void);

#endif

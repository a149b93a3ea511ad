/* Sampling by perf_event: the kernel copies registers and stack, and the thread sees nothing. */
#ifndef PROF_SOURCES_SAMPLING_PERF_H
#define PROF_SOURCES_SAMPLING_PERF_H

#include "sources/sampling/buffer.h"

/* Whether perf_event can follow the plan: 0 or a negative errno value. Sets `includes_kernel`. */
int prof_perf_negotiate(struct prof_sample_plan *plan);

/* Buffers are locked memory, of which each gets less as it runs out and the more threads share it.
 * As a last resort, samples hold less of the stack. If it `wakes`, its descriptor can be polled for
 * a quarter's filling; otherwise it also tells of mapped code. Returns the descriptor, or a
 * negative errno value; -ESRCH if the thread has gone. */
int prof_perf_buffer_open(const struct prof_sample_plan *plan, uint32_t tid, size_t sharers,
                          bool wakes, struct prof_perf_buffer *buffer);

#endif

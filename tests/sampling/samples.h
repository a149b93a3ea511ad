/* Finding a session's threads and samples, and naming their frames. */
#ifndef TESTS_SAMPLING_SAMPLES_H
#define TESTS_SAMPLING_SAMPLES_H

#include "support/check.h"
#include "support/listener.h"
#include "symbols/symbols.h"

/* The listener hears all but regions. Look at its records only after the stop. */
struct listener *sampling_start(const char *settings);
void sampling_stop(struct listener *listener);

/* Knows the modules of the session that stopped last. */
struct prof_symbols *sampled_symbols(void);

/* Fails the test unless exactly one has that name. */
const prof_thread_info *thread_named(const struct listener *listener, const char *name);

#define FOR_EACH_SAMPLE(sample, listener) \
    TRACE_FOREACH (prof_cpu_sample, sample, (listener)->trace, PROF_KIND_CPU_SAMPLE)

size_t count_samples(const struct listener *listener);
size_t samples_of_thread(const struct listener *listener, const char *name);

/* Its functions, innermost first, as in "<leaf<caller<main<". Valid until the next call. */
const char *stack_text(const prof_cpu_sample *sample);

/* Uses that much of the thread's CPU time, nearly all of it in its caller's own code. */
uint64_t thread_cpu_us(void);
#define BURN(microseconds)                                                              \
    for (uint64_t end_us = thread_cpu_us() + (microseconds); thread_cpu_us() < end_us;) \
        for (volatile int spin = 0; spin < 20000; spin++)                               \
    continue

#endif

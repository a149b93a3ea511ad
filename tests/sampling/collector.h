/* A session that keeps its threads, create calls and samples for a test to look at. */
#ifndef TESTS_SAMPLING_COLLECTOR_H
#define TESTS_SAMPLING_COLLECTOR_H

#include "base/list.h"
#include "support/check.h"
#include "symbols/symbols.h"

#include <prof/prof.h>

struct collector {
    prof_session *session;
    struct prof_symbols *symbols;
    struct prof_list threads; /* prof_thread_info, by id: the latest description */
    struct prof_list creates; /* prof_thread_create_record */
    struct prof_list samples; /* prof_cpu_sample */
    uint64_t lost_samples;
    prof_source_info sampling;
};

/* They live until exit. Look at one only while its session is stopped. */
struct collector *collector_start(const char *settings);
void collector_stop(struct collector *collector);

/* Fails the test unless exactly one has that name. */
const prof_thread_info *collector_thread(const struct collector *collector, const char *name);

#define FOR_EACH_SAMPLE(sample, collector)                                            \
    for (const prof_cpu_sample *(sample) = (collector)->samples.items;                \
         (sample) && (sample) < (const prof_cpu_sample *)(collector)->samples.items + \
                                    (collector)->samples.count;                       \
         (sample)++)

size_t samples_of_thread(const struct collector *collector, const char *name);

/* Its functions, innermost first, as in "<leaf<caller<main<". Valid until the next call. */
const char *stack_text(const struct collector *collector, const prof_cpu_sample *sample);

/* Uses that much of the thread's CPU time, nearly all of it in its caller's own code. */
uint64_t thread_cpu_us(void);
#define BURN(microseconds)                                                              \
    for (uint64_t end_us = thread_cpu_us() + (microseconds); thread_cpu_us() < end_us;) \
        for (volatile int spin = 0; spin < 20000; spin++)                               \
    continue

#endif

#include "samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct prof_symbols *symbols;

struct listener *sampling_start(const char *settings)
{
    const uint64_t kinds = ~PROF_KIND_BIT(PROF_KIND_REGION) & ~PROF_KIND_BIT(0);
    return listen_with(settings, BUFFER_OPTS(.kinds = kinds));
}

void sampling_stop(struct listener *listener)
{
    REQUIRE(prof_session_destroy(listener->session) == 0);
    if (symbols)
        prof_symbols_destroy(symbols);
    symbols = prof_symbols_create();
    TRACE_FOREACH (prof_module_info, module, listener->trace, PROF_KIND_MODULE)
        REQUIRE(prof_symbols_add_module(symbols, 0, module) == 0);
    FOR_EACH_SAMPLE (sample, listener)
        REQUIRE(sample->name);
}

struct prof_symbols *sampled_symbols(void)
{
    return symbols;
}

const prof_thread_info *thread_named(const struct listener *listener, const char *name)
{
    struct trace *threads = trace_latest(listener->trace, PROF_KIND_THREAD);
    const prof_thread_info *found = NULL;
    size_t count = 0;
    TRACE_FOREACH (prof_thread_info, thread, threads, PROF_KIND_THREAD) {
        if (thread->name && strcmp(thread->name, name) == 0) {
            found = thread;
            count++;
        }
    }
    cr_assert_eq(count, 1, "%zu threads are named %s", count, name);
    return found;
}

size_t count_samples(const struct listener *listener)
{
    return trace_count(listener->trace, PROF_KIND_CPU_SAMPLE);
}

size_t samples_of_thread(const struct listener *listener, const char *name)
{
    uint32_t id = thread_named(listener, name)->id;
    size_t count = 0;
    FOR_EACH_SAMPLE (sample, listener)
        count += sample->header.thread == id;
    return count;
}

const char *stack_text(const prof_cpu_sample *sample)
{
    static char text[16384];
    size_t length = (size_t)snprintf(text, sizeof text, "<");
    for (size_t i = 0; i < sample->frame_count; i++) {
        const struct prof_location *locations;
        int count = prof_symbols_resolve(symbols, 0, sample->frames[i], &locations);
        REQUIRE(count > 0);
        for (int j = 0; j < count && length < sizeof text; j++)
            length +=
                (size_t)snprintf(text + length, sizeof text - length, "%s<", locations[j].function);
    }
    return text;
}

uint64_t thread_cpu_us(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

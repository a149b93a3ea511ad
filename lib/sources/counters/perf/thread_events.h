/* perf events that a thread of the host reads for itself, though it has no descriptor for them. */
#ifndef PROF_SOURCES_COUNTERS_PERF_THREAD_EVENTS_H
#define PROF_SOURCES_COUNTERS_PERF_THREAD_EVENTS_H

#include "sources/counters/perf/perf_events.h"

struct prof_thread_events {
    size_t count;
    uint8_t events[PROF_PERF_EVENT_COUNT];
    const struct perf_event_mmap_page *pages[PROF_PERF_EVENT_COUNT]; /* each may be NULL */
    /* Those that need a descriptor: a group, in the isolated table, and their places above. */
    size_t file_count;
    struct prof_perf_file files[PROF_PERF_EVENT_COUNT];
    uint8_t places[PROF_PERF_EVENT_COUNT];
};

/* For the calling thread. `wanted` has a bit for each event. 0, or a negative errno value, which
 * leaves no events. */
int prof_thread_events_open(struct prof_thread_events *events, uint32_t wanted);

/* On that thread. Gives `count` counts. */
bool prof_thread_events_read(const struct prof_thread_events *events,
                             struct prof_perf_count *counts);

/* On any thread. It leaves no events. */
void prof_thread_events_close(struct prof_thread_events *events);

/* A hardware event's count, from its page and the CPU's register. False if the kernel does not
 * allow that, or the event has had to share the register. */
bool prof_perf_read_page(const volatile struct perf_event_mmap_page *page,
                         uint64_t (*read_register)(uint32_t number), struct prof_perf_count *count);

#endif

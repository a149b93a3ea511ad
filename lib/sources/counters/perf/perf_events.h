/* The kernel's generic perf events, opened for counting. Nothing here is a cancellation point.
 * The functions that take or give a file are for an isolated thread. */
#ifndef PROF_SOURCES_COUNTERS_PERF_PERF_EVENTS_H
#define PROF_SOURCES_COUNTERS_PERF_PERF_EVENTS_H

#include <linux/perf_event.h>

#include "session/source.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define PROF_PERF_PREFIX "perf."

enum {
    PROF_PERF_TASK_CLOCK = 0,
    PROF_PERF_EVENT_COUNT = 20
};

struct prof_perf_event {
    const char *name; /* with the prefix */
    const char *unit;
    const char *description;
    uint64_t config;
    uint32_t type;
    bool is_in_kernel; /* it would read 0 if only user space were counted */
};

extern const struct prof_perf_event prof_perf_events[PROF_PERF_EVENT_COUNT];

struct prof_perf_file {
    int descriptor;
    uint64_t id;
};

/* What a read gives. For a group, the time is the whole group's. */
struct prof_perf_count {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

/* These return 0 or a negative errno value, which is -EMFILE once these files would take more than
 * a quarter of the descriptors that the process may have. */

/* Counts thread `tid`, and the threads that it creates from now on. */
int prof_perf_open_inherited(size_t event, pid_t tid, struct prof_perf_file *file);

/* Counts that thread alone, as a group that the first file leads. */
int prof_perf_open_group(const uint8_t *events, size_t count, pid_t tid,
                         struct prof_perf_file *files);

/* A software event of that thread, which writes a bare header to its buffer at each occurrence. */
int prof_perf_open_tally(size_t event, pid_t tid, struct prof_perf_file *file);

/* False also if a host that shares our table has closed the descriptor. */
bool prof_perf_read(struct prof_perf_file file, struct prof_perf_count *count);
bool prof_perf_read_group(struct prof_perf_file leader, size_t count,
                          struct prof_perf_count *counts);

void prof_perf_close(struct prof_perf_file file);

/* The growth between two reads, scaled up if the event had to share the hardware. False if it never
 * had its turn. */
bool prof_perf_growth(struct prof_perf_count before, struct prof_perf_count after,
                      uint64_t *growth);

/* The reason is NULL for an error of 0. */
struct prof_obstacle prof_perf_explain(size_t event, int error);

/* Opens and closes the event. */
struct prof_obstacle prof_perf_try(size_t event);

#endif

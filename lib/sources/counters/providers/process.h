/* What the two halves of the provider `process` share. */
#ifndef PROF_SOURCES_COUNTERS_PROVIDERS_PROCESS_H
#define PROF_SOURCES_COUNTERS_PROVIDERS_PROCESS_H

#include <prof/counters.h>

/* The keys. Times are in nanoseconds. */
enum prof_process_counter {
    PROF_PROCESS_CPU_TIME,
    PROF_PROCESS_USER_TIME,
    PROF_PROCESS_SYSTEM_TIME,
    PROF_PROCESS_MINOR_FAULTS,
    PROF_PROCESS_MAJOR_FAULTS,
    PROF_PROCESS_VOLUNTARY_SWITCHES,
    PROF_PROCESS_INVOLUNTARY_SWITCHES,
    PROF_PROCESS_PEAK_RSS,
    PROF_PROCESS_RSS,
    PROF_PROCESS_VIRTUAL_MEMORY,
    PROF_PROCESS_THREADS,
    PROF_PROCESS_READ_BYTES,
    PROF_PROCESS_WRITE_BYTES,
    PROF_PROCESS_READ_CALLS,
    PROF_PROCESS_WRITE_CALLS,
    PROF_PROCESS_DISK_READ_BYTES,
    PROF_PROCESS_DISK_WRITE_BYTES,
    PROF_PROCESS_COUNTER_COUNT
};

/* For a set whose `user` is a remote process. With any other, open and close do nothing. */
int prof_other_process_open(prof_counter_set *set);
void prof_other_process_read(prof_counter_set *set);
void prof_other_process_close(prof_counter_set *set);

/* Sets the values that a /proc/PID/io has. */
void prof_process_parse_io(const char *text, uint64_t *values);

#endif

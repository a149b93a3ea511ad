/* What the kernel accounts to this process: CPU time, memory, I/O and faults. */
#include "base/file.h"
#include "base/sync.h"
#include "sources/counters/providers/built_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum counter {
    CPU_TIME,
    USER_TIME,
    SYSTEM_TIME,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    PEAK_RSS,
    RSS,
    VIRTUAL_MEMORY,
    THREADS,
    READ_BYTES,
    WRITE_BYTES,
    READ_CALLS,
    WRITE_CALLS,
    DISK_READ_BYTES,
    DISK_WRITE_BYTES,
    COUNTERS
};

/* Each fills in several values, and returns whether it could. */
typedef bool origin(uint64_t *values);

static bool from_clock(uint64_t *values)
{
    struct timespec time;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) != 0)
        return false;
    values[CPU_TIME] = (uint64_t)time.tv_sec * PROF_SECOND + (uint64_t)time.tv_nsec;
    return true;
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * PROF_SECOND + (uint64_t)time.tv_usec * 1000;
}

static bool from_usage(uint64_t *values)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return false;
    values[USER_TIME] = nanoseconds_of(usage.ru_utime);
    values[SYSTEM_TIME] = nanoseconds_of(usage.ru_stime);
    values[MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    values[MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    values[VOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nvcsw;
    values[INVOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nivcsw;
    values[PEAK_RSS] = (uint64_t)usage.ru_maxrss * 1024;
    return true;
}

static bool from_statm(uint64_t *values)
{
    /* The process's own file reads zero once its first thread has exited. */
    char text[256];
    if (prof_read_text("/proc/thread-self/statm", text, sizeof text) <= 0)
        return false;
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    char *rest;
    values[VIRTUAL_MEMORY] = strtoull(text, &rest, 10) * page_size;
    values[RSS] = strtoull(rest, NULL, 10) * page_size;
    return true;
}

static bool from_stat(uint64_t *values)
{
    struct prof_process_state state;
    if (prof_read_process_state(0, &state) != 0)
        return false;
    /* Ours count themselves only once they run, which at a session's start some do not yet. */
    unsigned not_the_hosts = prof_own_thread_count() + prof_spawns_pending() + state.leader_exited;
    values[THREADS] = state.thread_count > not_the_hosts ? state.thread_count - not_the_hosts : 0;
    return true;
}

static uint64_t field_of(const char *text, const char *label)
{
    const char *field = strstr(text, label);
    return field ? strtoull(field + strlen(label), NULL, 10) : 0;
}

/* The sampler's own reads are taken off, or an idle process would seem to read all the time. Its
 * file does not yet count the calls that read it: one for the text, and one to find the end. */
static bool from_io(uint64_t *values)
{
    char own[512];
    char all[512];
    ssize_t own_length = prof_read_text("/proc/thread-self/io", own, sizeof own);
    if (own_length <= 0 || prof_read_text("/proc/self/io", all, sizeof all) <= 0)
        return false;
    values[READ_BYTES] = field_of(all, "rchar:") - field_of(own, "rchar:") - (uint64_t)own_length;
    values[READ_CALLS] = field_of(all, "syscr:") - field_of(own, "syscr:") - 2;
    values[WRITE_BYTES] = field_of(all, "wchar:");
    values[WRITE_CALLS] = field_of(all, "syscw:");
    values[DISK_READ_BYTES] = field_of(all, "\nread_bytes:");
    values[DISK_WRITE_BYTES] = field_of(all, "\nwrite_bytes:");
    return true;
}

#define LEVEL .flags = 0
#define TOTAL .flags = PROF_COUNTER_CUMULATIVE
#define SECONDS TOTAL, .scale = 1e-9

/* Those of one origin lie together. */
static const struct row {
    const char *name;
    const char *unit;
    const char *description;
    origin *fill;
    double scale;
    uint32_t flags;
} rows[COUNTERS] = {
    [CPU_TIME] = {"cpu_time", "s", "CPU time of all threads", from_clock, SECONDS},
    [USER_TIME] = {"user_time", "s", "CPU time in user space", from_usage, SECONDS},
    [SYSTEM_TIME] = {"system_time", "s", "CPU time in the kernel", from_usage, SECONDS},
    [MINOR_FAULTS] = {"minor_faults", "faults", "Page faults served from memory", from_usage,
                      TOTAL},
    [MAJOR_FAULTS] = {"major_faults", "faults", "Page faults that waited for a disk", from_usage,
                      TOTAL},
    [VOLUNTARY_SWITCHES] = {"voluntary_switches", "switches", "Times a thread went to sleep",
                            from_usage, TOTAL},
    [INVOLUNTARY_SWITCHES] = {"involuntary_switches", "switches", "Times a thread was preempted",
                              from_usage, TOTAL},
    [PEAK_RSS] = {"peak_rss", "bytes", "The most memory that has been resident", from_usage, LEVEL},
    [RSS] = {"rss", "bytes", "Resident memory", from_statm, LEVEL},
    [VIRTUAL_MEMORY] = {"virtual_memory", "bytes", "Mapped address space", from_statm, LEVEL},
    [THREADS] = {"threads", "threads", "Threads, without prof's own", from_stat, LEVEL},
    [READ_BYTES] = {"read_bytes", "bytes", "Data from read calls, cached or not", from_io, TOTAL},
    [WRITE_BYTES] = {"write_bytes", "bytes", "Data given to write calls", from_io, TOTAL},
    [READ_CALLS] = {"read_calls", "calls", "Calls of read and its relatives", from_io, TOTAL},
    [WRITE_CALLS] = {"write_calls", "calls", "Calls of write and its relatives", from_io, TOTAL},
    [DISK_READ_BYTES] = {"disk_read_bytes", "bytes", "Data fetched from storage", from_io, TOTAL},
    [DISK_WRITE_BYTES] = {"disk_write_bytes", "bytes", "Data bound for storage", from_io, TOTAL},
};

struct snapshot {
    origin *latest;
    bool is_valid;
    uint64_t values[COUNTERS];
};

static bool fetch(struct snapshot *snapshot, uint64_t counter)
{
    if (snapshot->latest != rows[counter].fill) {
        snapshot->latest = rows[counter].fill;
        snapshot->is_valid = rows[counter].fill(snapshot->values);
    }
    return snapshot->is_valid;
}

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    struct snapshot snapshot = {0};
    for (uint64_t i = 0; i < COUNTERS; i++) {
        prof_counter_spec spec = {.size = sizeof spec,
                                  .name = rows[i].name,
                                  .unit = rows[i].unit,
                                  .description = rows[i].description,
                                  .key = i,
                                  .scale = rows[i].scale,
                                  .flags = rows[i].flags};
        if (!fetch(&snapshot, i))
            spec.reason = "its file in /proc cannot be read";
        visit(&spec, context);
    }
}

static void read_counters(prof_counter_set *set)
{
    struct snapshot snapshot = {0};
    for (size_t i = 0; i < set->count; i++)
        if (fetch(&snapshot, set->readings[i].key))
            prof_reading_set_count(&set->readings[i], snapshot.values[set->readings[i].key]);
}

const prof_counter_provider prof_process_provider = {
    .size = sizeof prof_process_provider,
    .name = "process",
    .list = list_counters,
    .read = read_counters,
};

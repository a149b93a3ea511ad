/* What the kernel accounts to this process, or to another one: CPU time, memory, I/O and faults. */
#include "sources/counters/providers/process.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "base/sync.h"
#include "sources/counters/providers/built_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Each fills in several values, and returns whether it could. */
typedef bool origin(uint64_t *values);

static bool from_clock(uint64_t *values)
{
    values[PROF_PROCESS_CPU_TIME] = prof_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    return values[PROF_PROCESS_CPU_TIME] != 0;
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
    values[PROF_PROCESS_USER_TIME] = nanoseconds_of(usage.ru_utime);
    values[PROF_PROCESS_SYSTEM_TIME] = nanoseconds_of(usage.ru_stime);
    values[PROF_PROCESS_MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    values[PROF_PROCESS_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    values[PROF_PROCESS_VOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nvcsw;
    values[PROF_PROCESS_INVOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nivcsw;
    values[PROF_PROCESS_PEAK_RSS] = (uint64_t)usage.ru_maxrss * 1024;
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
    values[PROF_PROCESS_VIRTUAL_MEMORY] = strtoull(text, &rest, 10) * page_size;
    values[PROF_PROCESS_RSS] = strtoull(rest, NULL, 10) * page_size;
    return true;
}

static bool from_stat(uint64_t *values)
{
    struct prof_proc_stat state;
    if (prof_proc_read_stat(0, 0, &state) != 0)
        return false;
    /* prof's threads count themselves only once they run, which at a session's start some do not
     * yet. */
    unsigned not_the_hosts = prof_own_thread_count() + prof_spawns_pending() + state.has_exited;
    values[PROF_PROCESS_THREADS] =
        state.thread_count > not_the_hosts ? state.thread_count - not_the_hosts : 0;
    return true;
}

void prof_process_parse_io(const char *text, uint64_t *values)
{
    values[PROF_PROCESS_READ_BYTES] = prof_proc_field(text, "rchar:");
    values[PROF_PROCESS_READ_CALLS] = prof_proc_field(text, "syscr:");
    values[PROF_PROCESS_WRITE_BYTES] = prof_proc_field(text, "wchar:");
    values[PROF_PROCESS_WRITE_CALLS] = prof_proc_field(text, "syscw:");
    values[PROF_PROCESS_DISK_READ_BYTES] = prof_proc_field(text, "\nread_bytes:");
    values[PROF_PROCESS_DISK_WRITE_BYTES] = prof_proc_field(text, "\nwrite_bytes:");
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
    prof_process_parse_io(all, values);
    values[PROF_PROCESS_READ_BYTES] -= prof_proc_field(own, "rchar:") + (uint64_t)own_length;
    values[PROF_PROCESS_READ_CALLS] -= prof_proc_field(own, "syscr:") + 2;
    return true;
}

#define LEVEL .flags = 0
#define TOTAL .flags = PROF_COUNTER_CUMULATIVE
#define SECONDS TOTAL, .scale = 1e-9

/* The counters that one function fills lie together. */
static const struct row {
    const char *name;
    const char *unit;
    const char *description;
    origin *fill;
    double scale;
    uint32_t flags;
} rows[PROF_PROCESS_COUNTER_COUNT] = {
    [PROF_PROCESS_CPU_TIME] = {"cpu_time", "s", "CPU time of all threads", from_clock, SECONDS},
    [PROF_PROCESS_USER_TIME] = {"user_time", "s", "CPU time in user space", from_usage, SECONDS},
    [PROF_PROCESS_SYSTEM_TIME] = {"system_time", "s", "CPU time in the kernel", from_usage,
                                  SECONDS},
    [PROF_PROCESS_MINOR_FAULTS] = {"minor_faults", "faults", "Page faults served from memory",
                                   from_usage, TOTAL},
    [PROF_PROCESS_MAJOR_FAULTS] = {"major_faults", "faults", "Page faults that waited for a disk",
                                   from_usage, TOTAL},
    [PROF_PROCESS_VOLUNTARY_SWITCHES] = {"voluntary_switches", "switches",
                                         "Times a thread went to sleep", from_usage, TOTAL},
    [PROF_PROCESS_INVOLUNTARY_SWITCHES] = {"involuntary_switches", "switches",
                                           "Times a thread was preempted", from_usage, TOTAL},
    [PROF_PROCESS_PEAK_RSS] = {"peak_rss", "bytes", "The most memory that has been resident",
                               from_usage, LEVEL},
    [PROF_PROCESS_RSS] = {"rss", "bytes", "Resident memory", from_statm, LEVEL},
    [PROF_PROCESS_VIRTUAL_MEMORY] = {"virtual_memory", "bytes", "Mapped address space", from_statm,
                                     LEVEL},
    [PROF_PROCESS_THREADS] = {"threads", "threads", "Threads, without prof's own", from_stat,
                              LEVEL},
    [PROF_PROCESS_READ_BYTES] = {"read_bytes", "bytes", "Data from read calls, cached or not",
                                 from_io, TOTAL},
    [PROF_PROCESS_WRITE_BYTES] = {"write_bytes", "bytes", "Data given to write calls", from_io,
                                  TOTAL},
    [PROF_PROCESS_READ_CALLS] = {"read_calls", "calls", "Calls of read and its relatives", from_io,
                                 TOTAL},
    [PROF_PROCESS_WRITE_CALLS] = {"write_calls", "calls", "Calls of write and its relatives",
                                  from_io, TOTAL},
    [PROF_PROCESS_DISK_READ_BYTES] = {"disk_read_bytes", "bytes", "Data fetched from storage",
                                      from_io, TOTAL},
    [PROF_PROCESS_DISK_WRITE_BYTES] = {"disk_write_bytes", "bytes", "Data bound for storage",
                                       from_io, TOTAL},
};

struct snapshot {
    origin *latest;
    bool is_valid;
    uint64_t values[PROF_PROCESS_COUNTER_COUNT];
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
    for (uint64_t i = 0; i < PROF_PROCESS_COUNTER_COUNT; i++) {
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
    if (set->user) {
        prof_other_process_read(set);
        return;
    }
    struct snapshot snapshot = {0};
    for (size_t i = 0; i < set->count; i++)
        if (fetch(&snapshot, set->readings[i].key))
            prof_reading_set_count(&set->readings[i], snapshot.values[set->readings[i].key]);
}

const prof_counter_provider prof_process_provider = {
    .size = sizeof prof_process_provider,
    .name = "process",
    .list = list_counters,
    .open = prof_other_process_open,
    .read = read_counters,
    .close = prof_other_process_close,
};

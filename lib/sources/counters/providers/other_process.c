/* The counters of the provider `process`, read from outside through /proc/PID. */
#include "base/clock.h"
#include "base/map.h"
#include "base/proc.h"
#include "base/sync.h"
#include "sources/counters/providers/built_in.h"
#include "sources/counters/providers/process.h"
#include "sources/counters/remote.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct process {
    const struct prof_remote_process *remote;
    struct prof_bytes text;
    /* /proc has switches only for each living thread, so their growth is added up here. By tid,
     * each map has the thread's last count. */
    struct prof_map switches[2];
    uint64_t values[PROF_PROCESS_COUNTER_COUNT];
};

/* Each fills in several values, and returns whether it could. */
typedef bool origin(struct process *process);

static const char *read_file(struct process *process, const char *name)
{
    return prof_proc_read(process->remote->pid, name, &process->text) == 0 && process->text.size
               ? (const char *)process->text.data
               : NULL;
}

static const char *read_thread_status(struct process *process, uint32_t tid)
{
    char name[48];
    snprintf(name, sizeof name, "task/%u/status", tid);
    return read_file(process, name);
}

static bool from_clock(struct process *process)
{
    clockid_t clock;
    struct timespec used;
    /* A child that has not yet been charged for any time reads 0, which is no failure. */
    if (clock_getcpuclockid((pid_t)process->remote->pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return false;
    process->values[PROF_PROCESS_CPU_TIME] = prof_ns_of(used);
    return true;
}

static bool from_stat(struct process *process)
{
    struct prof_proc_stat stat;
    if (prof_proc_read_stat(process->remote->pid, 0, &stat) != 0 || !prof_proc_is_alive(&stat))
        return false;
    uint64_t *values = process->values;
    uint64_t tick_ns = PROF_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    values[PROF_PROCESS_USER_TIME] = stat.user_ticks * tick_ns;
    values[PROF_PROCESS_SYSTEM_TIME] = stat.system_ticks * tick_ns;
    values[PROF_PROCESS_MINOR_FAULTS] = stat.minor_faults;
    values[PROF_PROCESS_MAJOR_FAULTS] = stat.major_faults;
    unsigned not_the_hosts = process->remote->own_threads + stat.has_exited;
    values[PROF_PROCESS_THREADS] =
        stat.thread_count > not_the_hosts ? stat.thread_count - not_the_hosts : 0;
    return true;
}

static bool take_memory(struct process *process, const char *status)
{
    if (!status || !strstr(status, "\nVmRSS:"))
        return false;
    process->values[PROF_PROCESS_PEAK_RSS] = prof_proc_field(status, "\nVmHWM:") * 1024;
    process->values[PROF_PROCESS_RSS] = prof_proc_field(status, "\nVmRSS:") * 1024;
    process->values[PROF_PROCESS_VIRTUAL_MEMORY] = prof_proc_field(status, "\nVmSize:") * 1024;
    return true;
}

static bool from_status(struct process *process)
{
    if (take_memory(process, read_file(process, "status")))
        return true;
    /* The process's own file has no memory once its first thread has exited. */
    struct prof_list threads;
    if (prof_proc_list_threads(process->remote->pid, &threads) != 0)
        return false;
    const uint32_t *tids = threads.items;
    bool is_read = false;
    for (size_t i = 0; i < threads.count && !is_read; i++)
        is_read = take_memory(process, read_thread_status(process, tids[i]));
    prof_list_free(&threads);
    return is_read;
}

static bool from_threads(struct process *process)
{
    static const char *const labels[] = {"\nvoluntary_ctxt_switches:",
                                         "\nnonvoluntary_ctxt_switches:"};
    struct prof_list threads;
    if (prof_proc_list_threads(process->remote->pid, &threads) != 0)
        return false;
    const uint32_t *tids = threads.items;
    struct prof_map latest[2] = {{0}};
    for (size_t i = 0; i < threads.count; i++) {
        uint32_t tid = tids[i];
        const char *status = read_thread_status(process, tid);
        for (int kind = 0; status && kind < 2; kind++) {
            uint64_t count = prof_proc_field(status, labels[kind]);
            uint64_t kept = prof_map_get(&process->switches[kind], tid);
            uint64_t before = kept <= count ? kept : 0;
            process->values[PROF_PROCESS_VOLUNTARY_SWITCHES + kind] += count - before;
            prof_map_set(&latest[kind], tid, count);
        }
    }
    prof_list_free(&threads);
    for (int kind = 0; kind < 2; kind++) {
        prof_map_free(&process->switches[kind]);
        process->switches[kind] = latest[kind];
    }
    return true;
}

static bool from_io(struct process *process)
{
    const char *text = read_file(process, "io");
    if (text)
        prof_process_parse_io(text, process->values);
    return text != NULL;
}

static origin *origin_of(uint64_t counter)
{
    switch (counter) {
    case PROF_PROCESS_CPU_TIME:
        return from_clock;
    case PROF_PROCESS_VOLUNTARY_SWITCHES:
    case PROF_PROCESS_INVOLUNTARY_SWITCHES:
        return from_threads;
    case PROF_PROCESS_PEAK_RSS:
    case PROF_PROCESS_RSS:
    case PROF_PROCESS_VIRTUAL_MEMORY:
        return from_status;
    default:
        return counter >= PROF_PROCESS_READ_BYTES ? from_io : from_stat;
    }
}

int prof_other_process_open(prof_counter_set *set)
{
    if (!set->user)
        return 0;
    struct process *process = calloc(1, sizeof *process);
    if (!process)
        return -ENOMEM;
    process->remote = set->user;
    set->state = process;
    return 0;
}

void prof_other_process_read(prof_counter_set *set)
{
    struct process *process = set->state;
    origin *latest = NULL;
    bool is_valid = false;
    for (size_t i = 0; i < set->count; i++) {
        uint64_t counter = set->readings[i].key;
        if (origin_of(counter) != latest) {
            latest = origin_of(counter);
            is_valid = latest(process);
        }
        if (is_valid)
            prof_reading_set_count(&set->readings[i], process->values[counter]);
        else
            snprintf(set->reason, sizeof set->reason, "its file in /proc cannot be read");
    }
}

void prof_other_process_close(prof_counter_set *set)
{
    struct process *process = set->state;
    if (!process)
        return;
    prof_bytes_free(&process->text);
    prof_map_free(&process->switches[0]);
    prof_map_free(&process->switches[1]);
    free(process);
}

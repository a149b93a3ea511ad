/* perf events, summed over the threads of this process, or of another one. */
#include "base/error.h"
#include "base/isolation.h"
#include "base/proc.h"
#include "sources/counters/perf/perf_events.h"
#include "sources/counters/providers/built_in.h"
#include "sources/counters/remote.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One event of one thread and its descendants. */
struct instance {
    struct prof_perf_file file;
    struct prof_perf_count previous;
    size_t reading;
};

struct instances {
    uint64_t totals[PROF_PERF_EVENT_COUNT]; /* by reading */
    size_t count;
    struct instance instances[];
};

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    for (size_t i = 0; i < PROF_PERF_EVENT_COUNT; i++) {
        struct prof_obstacle refusal = prof_perf_try(i);
        prof_counter_spec spec = {.size = sizeof spec,
                                  .name = prof_perf_events[i].name + strlen(PROF_PERF_PREFIX),
                                  .unit = prof_perf_events[i].unit,
                                  .description = prof_perf_events[i].description,
                                  .key = i,
                                  .flags = PROF_COUNTER_CUMULATIVE,
                                  .reason = refusal.reason,
                                  .remedy = refusal.remedy};
        visit(&spec, context);
    }
}

static void close_instances(void *argument)
{
    const prof_counter_set *set = argument;
    struct instances *instances = set->state;
    for (size_t i = 0; i < instances->count; i++)
        prof_perf_close(instances->instances[i].file);
    free(instances);
}

static int instance_thread(prof_counter_set *set, pid_t tid)
{
    struct instances *instances = set->state;
    for (size_t i = 0; i < set->count; i++) {
        struct instance *instance = &instances->instances[instances->count];
        int error = prof_perf_open_inherited(set->readings[i].key, tid, &instance->file);
        /* The thread has ended since it was listed. */
        if (error == -ESRCH)
            return 0;
        if (error) {
            struct prof_obstacle refusal = prof_perf_explain(set->readings[i].key, error);
            snprintf(set->reason, sizeof set->reason, "%s%s%s", refusal.reason,
                     refusal.remedy ? "; " : "", refusal.remedy ? refusal.remedy : "");
            return error;
        }
        instance->reading = i;
        instances->count++;
    }
    return 0;
}

/* The kernel has no counter for a whole process: each thread that exists needs its own. */
static int open_instances(prof_counter_set *set)
{
    const struct prof_remote_process *remote = set->user;
    struct prof_list threads;
    int error = prof_proc_list_threads(remote ? remote->pid : 0, &threads);
    if (error)
        return error;
    set->state =
        calloc(1, sizeof(struct instances) + threads.count * set->count * sizeof(struct instance));
    if (!set->state)
        error = -ENOMEM;
    for (size_t i = 0; i < threads.count && !error; i++)
        error = instance_thread(set, ((const pid_t *)threads.items)[i]);
    prof_list_free(&threads);
    if (error && set->state)
        close_instances(set);
    return error;
}

static void read_instances(void *argument)
{
    prof_counter_set *set = argument;
    struct instances *instances = set->state;
    bool is_lost[PROF_PERF_EVENT_COUNT] = {false};
    bool had_no_turn[PROF_PERF_EVENT_COUNT] = {false};
    for (struct instance *instance = instances->instances;
         instance < instances->instances + instances->count; instance++) {
        struct prof_perf_count now;
        uint64_t growth;
        if (!prof_perf_read(instance->file, &now)) {
            is_lost[instance->reading] = true;
            snprintf(set->reason, sizeof set->reason, "its descriptor was closed");
        } else if (prof_perf_growth(instance->previous, now, &growth)) {
            instances->totals[instance->reading] += growth;
            instance->previous = now;
        } else {
            /* This stretch is estimated along with the next. */
            had_no_turn[instance->reading] = true;
        }
    }
    /* An event that never gets the hardware must not read as zero. */
    for (size_t i = 0; i < set->count; i++)
        if (!is_lost[i] && (instances->totals[i] || !had_no_turn[i]))
            prof_reading_set_count(&set->readings[i], instances->totals[i]);
}

static int try_to_open(void *set)
{
    int error = open_instances(set);
    return error ? PROF_FAIL_SYSTEM(-error, "cannot open perf events") : 0;
}

static int open_counters(prof_counter_set *set)
{
    return prof_try_isolated(try_to_open, set);
}

static void read_counters(prof_counter_set *set)
{
    prof_run_isolated(read_instances, set);
}

static void close_counters(prof_counter_set *set)
{
    prof_run_isolated(close_instances, set);
}

const prof_counter_provider prof_perf_provider = {
    .size = sizeof prof_perf_provider,
    .name = "perf",
    .list = list_counters,
    .open = open_counters,
    .read = read_counters,
    .close = close_counters,
};

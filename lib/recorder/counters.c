#include "recorder/counters.h"

#include "base/error.h"
#include "base/string_pool.h"
#include "recorder/part.h"
#include "sources/counters/placement.h"
#include "sources/counters/problems.h"
#include "sources/counters/sampler.h"

#include <stdlib.h>

#define SOURCE "counters"

enum {
    /* A client counts its own ids of counters and agents from 1. */
    FIRST_ID = 1 << 20
};

enum phase {
    WANTED,
    RUNNING,
    ENDED
};

struct reading {
    const prof_counter_spec *counter;
    uint64_t time_ns;
    double value;
};

struct prof_tracee_counters {
    struct prof_work work; /* starts, stops and frees them, each of which may take long */
    struct prof_remote_process remote;
    const struct prof_settings *settings;
    enum prof_counter_scope scope;
    /* The work's store is sequentially consistent with the loads of workers that drain. */
    _Atomic(struct prof_sampler_job *) job;
    bool is_started;     /* the work's */
    bool is_left_behind; /* the work's: the sampler may still call the functions of `remote` */

    /* Under the tracer's lock. */
    struct prof_tracee *tracee; /* NULL once it has been freed */
    enum phase phase;
    bool must_end;

    pthread_mutex_t mutex; /* the last in the lock order */
    struct prof_bytes readings;
    struct prof_source_status status; /* its state is 0 if there is no news */

    struct prof_map ids; /* the upkeep's: by the address of a counter or an agent */
};

/* Devices are sampled once, for the first tracee that asks. */
static const struct prof_tracee *tracee_with_devices;

bool prof_recorder_cannot_count(const struct prof_settings *settings)
{
    return prof_gpu_is_asked_for(settings) &&
           prof_counters_may_name_devices(prof_setting_text(settings, SOURCE));
}

/* ---- What the sampler calls. ---- */

static struct prof_tracee_counters *owner_of(struct prof_remote_process *remote)
{
    return (void *)((char *)remote - offsetof(struct prof_tracee_counters, remote));
}

static void take_reading(struct prof_remote_process *remote, const prof_counter_spec *counter,
                         uint64_t time_ns, double value)
{
    struct prof_tracee_counters *counters = owner_of(remote);
    struct reading reading = {counter, time_ns, value};
    prof_lock(&counters->mutex);
    prof_bytes_put(&counters->readings, &reading, sizeof reading);
    prof_unlock(&counters->mutex);
}

/* Every process of the tree is apt to have the same problem, so each is warned of once. */
static bool is_new_problem(const char *reason)
{
    static struct prof_strings told;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    prof_lock(&mutex);
    bool is_new =
        !prof_strings_find(&told, reason) && prof_strings_keep(&told, reason, &reason) == 0;
    prof_unlock(&mutex);
    return is_new;
}

static void take_status(struct prof_remote_process *remote, const struct prof_source_status *status)
{
    struct prof_tracee_counters *counters = owner_of(remote);
    prof_lock(&counters->mutex);
    counters->status = *status;
    prof_unlock(&counters->mutex);
    if (status->remedy[0] && is_new_problem(status->reason))
        prof_source_warn(SOURCE, status);
}

/* ---- The work. ---- */

static void start(struct prof_tracee_counters *counters)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    struct prof_sampler_job *job;
    if (prof_sampler_job_create(counters->settings, counters->scope, &counters->remote, &job) != 0)
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, prof_local_last_error(),
                               PROF_SEE_COUNTERS);
    else if (!job)
        return;
    counters->job = job;
    counters->is_started = job && prof_sampler_start(job, &status);
    take_status(&counters->remote, &status);
}

static void stop(struct prof_tracee_counters *counters)
{
    uint64_t timeout_ns = prof_own_setting(counters->settings, PROF_SETTING_TIMEOUT);
    counters->is_left_behind =
        counters->is_started && !prof_sampler_stop(counters->job, timeout_ns);
}

static void destroy(struct prof_tracee_counters *counters)
{
    if (counters->is_left_behind)
        return;
    prof_sampler_job_release(counters->job);
    prof_bytes_free(&counters->readings);
    prof_map_free(&counters->ids);
    free(counters);
}

static void run_unlocked(void (*step)(struct prof_tracee_counters *),
                         struct prof_tracee_counters *counters)
{
    prof_pool_begin_wait();
    prof_tracer_unlock();
    step(counters);
    prof_tracer_lock();
    prof_pool_end_wait();
}

static bool advance(struct prof_work *work)
{
    struct prof_tracee_counters *counters = (struct prof_tracee_counters *)work;
    if (counters->phase == WANTED && (!counters->must_end || counters->tracee)) {
        run_unlocked(start, counters);
        counters->phase = RUNNING;
    }
    if (counters->phase != ENDED && counters->must_end) {
        run_unlocked(stop, counters);
        counters->phase = ENDED;
        if (counters->tracee)
            prof_pool_request(&counters->tracee->upkeep, false);
    }
    if (counters->tracee || work->is_queued)
        return true;
    run_unlocked(destroy, counters);
    return false;
}

/* ---- Under the tracer's lock. ---- */

static bool are_asked_for(const struct prof_tracee *tracee)
{
    return !tracee->identity.is_left_out &&
           prof_counters_are_named(prof_setting_text(tracee->identity.settings, SOURCE)) &&
           !prof_counters_need_tools();
}

static void begin(struct prof_tracee *tracee)
{
    struct prof_tracee_counters *counters = malloc(sizeof *counters);
    if (!counters)
        return;
    if (!tracee_with_devices && !prof_devices_are_counted_inside(tracee->identity.settings))
        tracee_with_devices = tracee;
    *counters = (struct prof_tracee_counters){
        .work.run = advance,
        .remote = {.pid = tracee->pid, .emit = take_reading, .report = take_status},
        .settings = tracee->identity.settings,
        .scope = tracee_with_devices == tracee ? PROF_ALL_COUNTERS : PROF_PROCESS_COUNTERS,
        .tracee = tracee,
        .mutex = PTHREAD_MUTEX_INITIALIZER};
    tracee->counters = counters;
    prof_pool_request(&counters->work, true);
}

void prof_tracee_counters_update(struct prof_tracee *tracee)
{
    /* An exec has changed the settings of a tracee that has no part yet. */
    if (tracee->counters && !tracee->is_engaged &&
        (tracee->counters->settings != tracee->identity.settings || tracee->identity.is_left_out))
        prof_tracee_counters_release(tracee);
    if (!tracee->counters && are_asked_for(tracee))
        begin(tracee);
    if (!tracee->counters)
        return;
    unsigned count = 0;
    for (const struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        count += thread->is_profs_own && !thread->end_ns;
    tracee->counters->remote.own_threads = count;
}

bool prof_tracee_counters_have_values(const struct prof_tracee *tracee)
{
    struct prof_tracee_counters *counters = tracee->counters;
    if (!counters)
        return false;
    prof_lock(&counters->mutex);
    bool has_values = counters->readings.size > 0;
    prof_unlock(&counters->mutex);
    return has_values;
}

void prof_tracee_counters_end(struct prof_tracee *tracee)
{
    if (tracee_with_devices == tracee)
        tracee_with_devices = NULL;
    if (!tracee->counters)
        return;
    tracee->counters->must_end = true;
    prof_pool_request(&tracee->counters->work, false);
}

bool prof_tracee_counters_have_ended(const struct prof_tracee *tracee)
{
    return !tracee->counters || tracee->counters->phase == ENDED;
}

void prof_tracee_counters_release(struct prof_tracee *tracee)
{
    prof_tracee_counters_end(tracee);
    if (tracee->counters)
        tracee->counters->tracee = NULL;
    tracee->counters = NULL;
}

/* ---- For workers. ---- */

/* `*is_new` if it has yet to be described. 0 if out of memory. */
static uint32_t id_of(struct prof_tracee_counters *counters, const void *address, bool *is_new)
{
    uint64_t id = prof_map_get(&counters->ids, (uintptr_t)address);
    *is_new = !id;
    if (!id)
        id = FIRST_ID + counters->ids.count;
    return !*is_new || prof_map_set(&counters->ids, (uintptr_t)address, id) ? (uint32_t)id : 0;
}

static uint32_t agent_of(struct prof_tracee *tracee, const prof_counter_spec *counter)
{
    if (!counter->agent)
        return 0;
    bool is_new;
    prof_agent_info agent = *counter->agent;
    agent.id = id_of(tracee->counters, counter->agent, &is_new);
    agent.node = PROF_OWN_NODE;
    if (is_new && agent.id)
        prof_tracee_part_describe(tracee, &agent.header);
    return agent.id;
}

static void store_reading(struct prof_forwarder *forwarder, const struct reading *reading,
                          uint64_t latest_ns)
{
    struct prof_tracee *tracee = forwarder->tracee;
    const prof_counter_spec *counter = reading->counter;
    uint32_t agent = agent_of(tracee, counter);
    bool is_new;
    prof_counter_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_COUNTER, .agent = agent},
        .id = id_of(tracee->counters, counter, &is_new),
        .cumulative = (counter->flags & PROF_COUNTER_CUMULATIVE) != 0,
        .name = counter->name,
        .unit = counter->unit,
        .description = counter->description};
    if (is_new && info.id)
        prof_tracee_part_describe(tracee, &info.header);

    prof_counter_value value = {
        .header = {.size = sizeof value, .kind = PROF_KIND_COUNTER_VALUE, .agent = agent},
        .time_ns = reading->time_ns < latest_ns ? reading->time_ns : latest_ns,
        .name = counter->name,
        .value = reading->value,
        .counter = info.id};
    union prof_any_record record;
    struct prof_bytes scratch = {0};
    if (prof_record_import(&value.header, &tracee->part->names, &scratch, &record) == 0)
        prof_forwarder_add(forwarder, &record.header);
    prof_bytes_free(&scratch);
}

void prof_tracee_counters_store(struct prof_forwarder *forwarder, bool is_last)
{
    struct prof_tracee *tracee = forwarder->tracee;
    struct prof_tracee_counters *counters = tracee->counters;
    prof_lock(&counters->mutex);
    struct prof_bytes readings = counters->readings;
    struct prof_source_status status = counters->status;
    counters->readings = (struct prof_bytes){0};
    counters->status.state = 0;
    prof_unlock(&counters->mutex);

    /* The last reading is taken just after the process has ended. */
    uint64_t latest_ns = is_last ? tracee->end_ns : PROF_FOREVER;
    const struct reading *all = (const void *)readings.data;
    for (size_t i = 0; i < readings.size / sizeof *all; i++)
        store_reading(forwarder, &all[i], latest_ns);
    if (readings.failed)
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED,
                               "there was no memory for some readings", NULL);
    if (is_last && status.state && status.state != PROF_SOURCE_UNAVAILABLE &&
        !counters->ids.count) {
        prof_counter_problem(&status, NULL, PROF_ENDED_TOO_SOON, NULL);
        status.state = PROF_SOURCE_UNAVAILABLE;
    }
    if (status.state)
        prof_tracee_part_describe_source(tracee, SOURCE, &status);
    prof_bytes_free(&readings);
}

bool prof_tracee_counters_include(const struct prof_tracee *tracee, const char *name)
{
    const struct prof_tracee_counters *counters = tracee->counters;
    const struct prof_sampler_job *job = counters ? counters->job : NULL;
    return job && name && prof_sampler_job_reads(job, name);
}

#include "sources/counters/sampler.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/isolation.h"
#include "sources/counters/problems.h"

#include <stdlib.h>

#define LONGEST_START (10 * PROF_SECOND)
#define LONGEST_STOP (2 * PROF_SECOND)

enum phase {
    IDLE,
    OPENING,
    RUNNING
};

struct prof_sampler_job {
    struct prof_bank *bank;
    struct prof_timing timing;

    /* Under the mutex. A job is in the list unless it is idle, and ends when no session is left. */
    struct prof_sampler_job *next;
    enum phase phase;
    unsigned references; /* its creator, the sessions that it runs for, and the list */
    unsigned sessions;
    bool is_readable;
    struct prof_source_status status; /* written only while it is opening */

    struct prof_schedule schedule; /* the thread's own */
};

static struct sampler {
    pthread_mutex_t mutex;
    struct prof_event has_work;
    struct prof_event phase_changed;
    struct prof_sampler_job *jobs; /* the thread runs as long as there is one */
    pthread_t thread;
    bool is_joinable;
} sampler = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static struct prof_timing timing_of(const struct prof_settings *settings)
{
    struct prof_timing timing = {.delay_ns = prof_setting_number(settings, "counter-delay"),
                                 .interval_ns = prof_setting_number(settings, "counter-interval"),
                                 .duration_ns = prof_setting_number(settings, "counter-duration")};
    /* "none" and "off" read as an endless time, and a duration of 0 is the usual "no limit". */
    if (timing.delay_ns == PROF_FOREVER)
        timing.delay_ns = 0;
    if (!timing.duration_ns)
        timing.duration_ns = PROF_FOREVER;
    return timing;
}

int prof_sampler_job_create(const struct prof_settings *settings, enum prof_counter_scope scope,
                            struct prof_remote_process *remote, struct prof_sampler_job **job)
{
    const struct prof_counter_request request = {.names = prof_setting_text(settings, "counters"),
                                                 .agents =
                                                     prof_setting_text(settings, "counter-agents"),
                                                 .scope = scope};
    *job = NULL;
    if (!prof_counters_are_named(request.names))
        return 0;
    struct prof_bank *bank;
    int error = prof_bank_create(&request, remote, &bank);
    if (error || prof_bank_is_empty(bank)) {
        prof_bank_destroy(bank);
        return error;
    }
    *job = malloc(sizeof **job);
    if (!*job) {
        prof_bank_destroy(bank);
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot choose the counters");
    }
    **job = (struct prof_sampler_job){.bank = bank, .timing = timing_of(settings), .references = 1};
    return 0;
}

bool prof_sampler_job_reads(const struct prof_sampler_job *job, const char *name)
{
    return prof_bank_reads(job->bank, name);
}

static void release_locked(struct prof_sampler_job *job)
{
    if (--job->references)
        return;
    prof_bank_destroy(job->bank);
    free(job);
}

void prof_sampler_job_release(struct prof_sampler_job *job)
{
    if (!job)
        return;
    prof_lock(&sampler.mutex);
    release_locked(job);
    prof_unlock(&sampler.mutex);
}

/* ---- On the sampler's thread. Each step lets go of the mutex while it calls providers. ---- */

static void take_reading(struct prof_sampler_job *job, bool is_last)
{
    uint64_t missed = prof_schedule_advance(&job->schedule, prof_local_now());
    prof_bank_sample(job->bank, is_last);
    prof_bank_count_missed_ticks(job->bank, missed);
    if (job->schedule.is_over)
        prof_bank_close(job->bank);
}

static void open_job(struct prof_sampler_job *job)
{
    prof_unlock(&sampler.mutex);
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    bool is_readable = prof_bank_open(job->bank, &status);
    job->schedule = prof_schedule_begin(job->timing, prof_local_now());
    job->schedule.is_over = !is_readable;
    if (!is_readable)
        status.state = PROF_SOURCE_UNAVAILABLE;
    else if (!job->timing.delay_ns)
        take_reading(job, false);
    prof_lock(&sampler.mutex);
    job->status = status;
    job->is_readable = is_readable;
    job->phase = RUNNING;
    prof_event_wake_all(&sampler.phase_changed);
}

static void tick_job(struct prof_sampler_job *job)
{
    prof_unlock(&sampler.mutex);
    take_reading(job, false);
    prof_lock(&sampler.mutex);
}

static void report_gaps(const struct prof_sampler_job *job)
{
    /* The remedy is left out, so that the warning from the start is not repeated. */
    struct prof_source_status status = job->status;
    status.remedy[0] = '\0';
    bool has_news = prof_bank_review(job->bank, &status);
    if (job->is_readable && !job->schedule.next_tick) {
        prof_counter_problem(&status, NULL, "it was stopped before counter-delay had passed", NULL);
        has_news = true;
    }
    if (has_news)
        prof_bank_report(job->bank, &status);
}

static void end_job(struct prof_sampler_job *job)
{
    prof_unlock(&sampler.mutex);
    if (!job->schedule.is_over && prof_local_now() >= job->schedule.first_ns)
        take_reading(job, true);
    prof_bank_close(job->bank);
    report_gaps(job);
    prof_lock(&sampler.mutex);

    struct prof_sampler_job **link = &sampler.jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    job->phase = IDLE;
    release_locked(job);
    prof_event_wake_all(&sampler.phase_changed);
}

static uint64_t deadline_of(const struct prof_sampler_job *job)
{
    return job->phase == OPENING || !job->sessions ? 0 : prof_schedule_deadline(&job->schedule);
}

static void run_jobs(void *unused)
{
    (void)unused;
    prof_lock(&sampler.mutex);
    while (sampler.jobs) {
        struct prof_sampler_job *soonest = sampler.jobs;
        for (struct prof_sampler_job *job = soonest->next; job; job = job->next)
            if (deadline_of(job) < deadline_of(soonest))
                soonest = job;
        uint64_t deadline_ns = deadline_of(soonest);
        uint64_t now_ns = prof_local_now();
        if (deadline_ns > now_ns)
            prof_event_wait(&sampler.has_work, &sampler.mutex,
                            deadline_ns == PROF_FOREVER ? PROF_FOREVER : deadline_ns - now_ns);
        else if (soonest->phase == OPENING)
            open_job(soonest);
        else if (soonest->sessions)
            tick_job(soonest);
        else
            end_job(soonest);
    }
    prof_unlock(&sampler.mutex);
    prof_isolation_release();
}

/* ---- On the threads that start and stop sessions, under the mutex. ---- */

/* Whether the job reached that state. A provider that calls exit() stops sessions on the thread
 * itself. */
static bool await_phase(const struct prof_sampler_job *job, enum phase phase, uint64_t timeout_ns)
{
    bool can_wait = !(sampler.jobs && pthread_equal(sampler.thread, pthread_self()));
    struct prof_watchdog watchdog = {.timeout_ns = timeout_ns};
    while (job->phase != phase && can_wait)
        can_wait = prof_watchdog_wait(&watchdog, 0, &sampler.phase_changed, &sampler.mutex);
    return job->phase == phase;
}

/* A delay or duration counts from each session's own start, so such jobs are never alike. */
static bool are_alike(const struct prof_sampler_job *left, const struct prof_sampler_job *right)
{
    return !left->timing.delay_ns && !right->timing.delay_ns &&
           left->timing.duration_ns == PROF_FOREVER && right->timing.duration_ns == PROF_FOREVER &&
           left->timing.interval_ns == right->timing.interval_ns &&
           prof_banks_have_same_counters(left->bank, right->bank);
}

static struct prof_sampler_job *find_alike(const struct prof_sampler_job *wanted)
{
    struct prof_sampler_job *job = sampler.jobs;
    while (job && !(job->sessions && are_alike(job, wanted)))
        job = job->next;
    return job;
}

/* The sampler's thread has the host's descriptors, which the providers of users and of GPU
 * libraries need. The built-in ones keep isolated files, which must last as long as it does. */
static int start_thread(void)
{
    int error = prof_isolation_retain();
    if (error)
        return error;
    error = prof_spawn(&sampler.thread, "prof-counters", run_jobs, NULL);
    if (error)
        prof_isolation_release();
    return error;
}

static int launch(struct prof_sampler_job *job)
{
    if (job->phase != IDLE)
        return PROF_FAIL(EBUSY, "a provider has not returned since the last stop");
    if (!sampler.jobs) {
        if (sampler.is_joinable)
            pthread_detach(sampler.thread);
        int error = start_thread();
        sampler.is_joinable = !error;
        if (error)
            return error;
    }
    job->phase = OPENING;
    job->references++;
    job->next = sampler.jobs;
    sampler.jobs = job;
    prof_event_wake_all(&sampler.has_work);
    return 0;
}

struct prof_sampler_job *prof_sampler_start(struct prof_sampler_job *job,
                                            struct prof_source_status *status)
{
    prof_lock(&sampler.mutex);
    struct prof_sampler_job *running = find_alike(job);
    if (!running && launch(job) == 0)
        running = job;
    if (!running) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, prof_local_last_error(),
                               "start the session again later");
    } else {
        running->sessions++;
        running->references++;
        if (await_phase(running, RUNNING, LONGEST_START))
            *status = running->status;
        else
            prof_counter_problem(status, NULL, "a provider is slow, so the first values are late",
                                 "choose fewer counters");
    }
    prof_unlock(&sampler.mutex);
    return running;
}

bool prof_sampler_stop(struct prof_sampler_job *job, uint64_t timeout_ns)
{
    prof_lock(&sampler.mutex);
    bool is_left_behind = false;
    if (--job->sessions == 0) {
        prof_event_wake_all(&sampler.has_work);
        is_left_behind =
            !await_phase(job, IDLE, timeout_ns < LONGEST_STOP ? timeout_ns : LONGEST_STOP) &&
            !job->sessions;
    }
    bool must_join = !sampler.jobs && sampler.is_joinable;
    pthread_t thread = sampler.thread;
    if (must_join)
        sampler.is_joinable = false;
    prof_unlock(&sampler.mutex);

    if (must_join)
        pthread_join(thread, NULL);
    if (is_left_behind) {
        struct prof_source_status status;
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED,
                               "the sampler did not stop in time, so its last values are missing",
                               "look for a provider that blocks");
        prof_bank_report(job->bank, &status);
    }
    prof_sampler_job_release(job);
    return !is_left_behind;
}

void prof_sampler_forget(void)
{
    sampler = (struct sampler){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

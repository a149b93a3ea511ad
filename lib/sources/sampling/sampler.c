#include "sources/sampling/sampler.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/isolation.h"
#include "sources/sampling/targets.h"
#include "sources/threads/follow.h"
#include "sources/threads/roster.h"

#define SHORTEST_REST_NS PROF_MILLISECOND
#define LONGEST_REST_NS (25 * PROF_MILLISECOND)
/* Drain workers give each sample its region when they drain the thread's ring. After this long,
 * they are woken for that. */
#define ASK_AFTER_NS (50 * PROF_MILLISECOND)
/* A worker that is held up must not make samples pile up, nor a stop wait, without end. */
#define GIVE_UP_AFTER_NS (10 * PROF_SECOND)
#define GIVE_UP_FLUSH_AFTER_NS (2 * PROF_SECOND)
/* perf_event tells of new code only if a sampled thread mapped it. */
#define REFRESH_INTERVAL_NS PROF_SECOND

static struct sampler {
    pthread_mutex_t control; /* for the first four */
    unsigned users;
    pthread_t thread;
    struct prof_source_status status;
    uint64_t period_ns;

    _Atomic unsigned sessions;
    _Atomic(const struct prof_sample_observer *) observer;
    atomic_bool is_ending;
    struct prof_event wake;
    _Atomic uint64_t wanted_ns;    /* someone waits for the samples up to this time */
    _Atomic uint64_t delivered_ns; /* those before this time have been */
    struct prof_event delivered;

    /* The worst problem that the sampler's thread has found. A start gives it as its status; after
     * that, the thread reports it. */
    pthread_mutex_t problem_mutex;
    unsigned problem_level;
    struct prof_source_status problem;
    bool has_started;

    /* For modules.h. Not for prof_lock(), since records are emitted under it. */
    pthread_mutex_t modules_mutex;

    /* The thread's own. */
    struct prof_targets targets;
    struct prof_mappings mappings;
    uint64_t refreshed_ns;
} sampler;

static void take_samples(uint64_t now)
{
    bool has_active_timer = false;
    for (struct prof_target *target = sampler.targets.first; target; target = target->next) {
        prof_target_search(target, &sampler.mappings);
        has_active_timer |= target->timer && target->searched > target->taken;
    }
    if (has_active_timer || now - sampler.refreshed_ns > REFRESH_INTERVAL_NS) {
        prof_mappings_refresh(&sampler.mappings);
        sampler.refreshed_ns = now;
    }
    const struct prof_sample_observer *observer = sampler.observer;
    for (struct prof_target *target = sampler.targets.first; target; target = target->next) {
        prof_target_take(target, &sampler.mappings, now, observer);
        if (target->end_ns)
            prof_target_close_buffer(target);
    }
    prof_mappings_settle(&sampler.mappings, now);
}

/* Returns the time of its oldest sample that has to wait. */
static uint64_t deliver(struct prof_target *target, uint64_t now, uint64_t wanted_ns)
{
    bool emits = sampler.sessions > 0;
    uint64_t oldest_ns = prof_target_deliver(target, emits);
    bool is_wanted = oldest_ns <= wanted_ns;
    if (oldest_ns == UINT64_MAX || (!is_wanted && now - oldest_ns < ASK_AFTER_NS))
        return oldest_ns;
    bool is_overdue = now - oldest_ns > GIVE_UP_AFTER_NS ||
                      (is_wanted && now > wanted_ns + GIVE_UP_FLUSH_AFTER_NS);
    if (emits && !is_overdue && prof_source_request_answers(target->thread))
        return oldest_ns;
    prof_target_give_up(target, now);
    return prof_target_deliver(target, emits);
}

static void deliver_all(uint64_t now)
{
    uint64_t wanted_ns = sampler.wanted_ns;
    uint64_t delivered_ns = now;
    for (struct prof_target **link = &sampler.targets.first; *link;) {
        struct prof_target *target = *link;
        uint64_t oldest_ns = deliver(target, now, wanted_ns);
        delivered_ns = oldest_ns < delivered_ns ? oldest_ns : delivered_ns;
        if (target->end_ns && oldest_ns == UINT64_MAX) {
            *link = target->next;
            prof_target_destroy(target);
        } else {
            link = &target->next;
        }
    }
    sampler.delivered_ns = delivered_ns;
    prof_event_wake_all(&sampler.delivered);
}

/* A quarter of the time in which the smallest busy buffer fills. */
static uint64_t rest_ns(uint64_t now)
{
    if (sampler.delivered_ns <= sampler.wanted_ns)
        return SHORTEST_REST_NS / 4;
    const struct prof_sample_plan *plan = &sampler.targets.request.plan;
    const struct prof_sample_observer *observer = sampler.observer;
    uint64_t rest = LONGEST_REST_NS;
    if (observer && observer->interval_ns && observer->interval_ns < rest)
        rest = observer->interval_ns;
    for (const struct prof_target *target = sampler.targets.first; target; target = target->next) {
        uint64_t span = target->buffer.size / prof_raw_sample_size(plan) * plan->period_ns;
        if (target->buffer.control && target->active_ns + PROF_SECOND > now && span / 4 < rest)
            rest = span / 4;
    }
    return rest > SHORTEST_REST_NS ? rest : SHORTEST_REST_NS;
}

static void pass_on_problem(void)
{
    if (sampler.problem_level == sampler.targets.problem_level)
        return;
    prof_lock(&sampler.problem_mutex);
    sampler.problem_level = sampler.targets.problem_level;
    sampler.problem = sampler.targets.problem;
    bool reports = sampler.has_started;
    prof_unlock(&sampler.problem_mutex);
    if (reports)
        prof_source_report("sampling", &sampler.targets.problem);
}

static void run(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&sampler.modules_mutex);
    prof_mappings_refresh(&sampler.mappings);
    pthread_mutex_unlock(&sampler.modules_mutex);
    for (;;) {
        uint32_t ticket = prof_event_ticket(&sampler.wake);
        if (sampler.is_ending)
            break;
        prof_targets_update(&sampler.targets);
        pass_on_problem();
        uint64_t now = prof_local_now();
        pthread_mutex_lock(&sampler.modules_mutex);
        take_samples(now);
        pthread_mutex_unlock(&sampler.modules_mutex);
        deliver_all(now);
        prof_event_sleep(&sampler.wake, ticket, rest_ns(now));
    }
    prof_targets_free(&sampler.targets);
    prof_mappings_free(&sampler.mappings);
    prof_modules_close();
}

void prof_cpu_sampler_flush(uint64_t timeout_ns)
{
    uint64_t now = prof_local_now();
    for (uint64_t seen = sampler.wanted_ns;
         seen < now && !atomic_compare_exchange_weak(&sampler.wanted_ns, &seen, now);)
        continue;
    prof_event_wake_all(&sampler.wake);
    struct prof_watchdog watchdog = {.timeout_ns = timeout_ns};
    for (;;) {
        uint32_t ticket = prof_event_ticket(&sampler.delivered);
        uint64_t delivered_ns = sampler.delivered_ns;
        if (delivered_ns > now ||
            !prof_watchdog_sleep(&watchdog, delivered_ns, &sampler.delivered, ticket))
            return;
    }
}

static bool start(struct prof_sample_request request, struct prof_source_status *status)
{
    prof_sample_method_choose(&request, status);
    if (status->state == PROF_SOURCE_UNAVAILABLE || !prof_threads_follow(status))
        return false;
    sampler.period_ns = request.plan.period_ns;
    sampler.targets = (struct prof_targets){.request = request};
    sampler.problem_level = 0;
    sampler.has_started = false;
    sampler.is_ending = false;
    if (prof_spawn_isolated(&sampler.thread, "prof-sampler", run, NULL) != 0) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, prof_local_last_error(),
                               "raise the limit on threads");
        prof_threads_unfollow();
        return false;
    }
    prof_source_set_questions(&prof_target_questions);
    prof_roster_listen(&sampler.wake);
    /* After one pass, the threads that exist are being sampled. */
    prof_cpu_sampler_flush(GIVE_UP_FLUSH_AFTER_NS);
    return true;
}

static bool join(const struct prof_sample_request *request, struct prof_source_status *status)
{
    pthread_mutex_lock(&sampler.control);
    bool is_running = sampler.users || start(*request, &sampler.status);
    sampler.users += is_running;
    prof_lock(&sampler.problem_mutex);
    *status = is_running && sampler.problem_level ? sampler.problem : sampler.status;
    sampler.has_started = is_running;
    prof_unlock(&sampler.problem_mutex);
    pthread_mutex_unlock(&sampler.control);
    return is_running;
}

static void leave(void)
{
    pthread_mutex_lock(&sampler.control);
    if (--sampler.users == 0) {
        prof_roster_listen(NULL);
        prof_source_set_questions(NULL);
        sampler.is_ending = true;
        prof_event_wake_all(&sampler.wake);
        pthread_join(sampler.thread, NULL);
        prof_threads_unfollow();
    }
    pthread_mutex_unlock(&sampler.control);
}

bool prof_cpu_sampler_join(const struct prof_sample_request *request,
                           struct prof_source_status *status)
{
    if (!join(request, status))
        return false;
    sampler.sessions++;
    if (sampler.period_ns != request->plan.period_ns)
        prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                               "another session is sampling at another rate, which stays",
                               "give all sessions the same cpu-sample");
    return true;
}

static void save_deleted_modules(void *store)
{
    prof_modules_save_deleted(store);
}

void prof_cpu_sampler_leave(const char *store, uint64_t timeout_ns)
{
    const uint64_t now = prof_local_now();
    prof_cpu_sampler_flush(timeout_ns);
    /* After a flush that has timed out, the thread may be stuck with the mutex. */
    if (store && sampler.delivered_ns > now) {
        pthread_mutex_lock(&sampler.modules_mutex);
        prof_run_isolated(save_deleted_modules, (void *)store);
        pthread_mutex_unlock(&sampler.modules_mutex);
    }
    sampler.sessions--;
    leave();
}

bool prof_sampling_observe(const struct prof_sample_observer *observer,
                           struct prof_source_status *status)
{
    struct prof_sample_request request = {
        .plan = {.period_ns = PROF_SECOND / (observer->frequency ? observer->frequency : 1000),
                 .stack_bytes = PROF_DEFAULT_STACK_BYTES}};
    if (!join(&request, status))
        return false;
    sampler.observer = observer;
    prof_event_wake_all(&sampler.wake);
    return true;
}

void prof_sampling_stop_observing(uint64_t timeout_ns)
{
    sampler.observer = NULL;
    prof_cpu_sampler_flush(timeout_ns);
    leave();
}

void prof_cpu_sampler_forget(void)
{
    /* The parent's thread may have been half-way through it, so it is kept, never freed. */
    static volatile struct sampler inherited;
    if (!inherited.users)
        inherited = sampler;
    sampler = (struct sampler){0};
    prof_targets_forget();
    prof_modules_forget();
    prof_perf_buffers_forget();
}

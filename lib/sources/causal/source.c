/* The causal source. A process runs one series of experiments, however many sessions ask for it. */
#include "session/source.h"

#include "base/error.h"
#include "base/sanitizers.h"
#include "sources/causal/api.h"
#include "sources/causal/names.h"
#include "sources/causal/progress.h"
#include "sources/causal/samples.h"
#include "sources/causal/trials.h"
#include "sources/threads/hooks.h"

#include <prof/causal.h>

#include <stdlib.h>

/* Not under prof_lock(), since the experiments' thread is joined with it held. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned users;
static struct prof_trials *trials;
static struct prof_source_status first_status;

/* Kept for ever, since a region's observer may still be running after the stop. */
static struct prof_candidates *candidates;

static const struct prof_thread_hooks thread_hooks = {
    .creating = prof_delays_creating_thread,
    .started = prof_delays_thread_started,
};

static _Atomic(struct prof_candidates *) region_candidates;
static _Atomic(const char *) progress_name;

static void region_began(const char *name)
{
    struct prof_candidates *targets = atomic_load(&region_candidates);
    prof_sanitizer_enter_unordered();
    if (targets)
        prof_candidates_add_region(targets, name);
    prof_sanitizer_leave_unordered();
    prof_delays_enter_region(name);
}

static void region_ending(uint32_t inner)
{
    const char *name = prof_delays_leave_region(inner);
    const char *progress = atomic_load(&progress_name);
    if (name && progress && strcmp(name, progress) == 0)
        prof_progress_visit(progress);
}

static const struct prof_region_observer observer = {region_began, region_ending};
static bool is_watching;

/* Either may be NULL; both must stay valid for ever. False if there are too many observers. */
static bool watch_regions(struct prof_candidates *targets, const char *progress_region)
{
    atomic_store(&region_candidates, targets);
    atomic_store(&progress_name, progress_region);
    is_watching = prof_capture_observe_regions(&observer, true);
    return is_watching;
}

static void unwatch_regions(void)
{
    if (is_watching)
        prof_capture_observe_regions(&observer, false);
    is_watching = false;
}

static void probe(struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    prof_causal_probe_samples(status);
    /* Regions need nothing. */
    if (status->state == PROF_SOURCE_UNAVAILABLE)
        status->state = PROF_SOURCE_DEGRADED;
}

static int create(const struct prof_settings *settings, void **state)
{
    struct prof_causal_options options;
    int error = prof_causal_options_read(settings, &options);
    if (error || !options.target_type)
        return error;
    *state = malloc(sizeof options);
    if (!*state)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot set up causal profiling");
    memcpy(*state, &options, sizeof options);
    return 0;
}

static bool end_experiments(uint64_t timeout_ns)
{
    bool has_tried = prof_trials_stop(trials);
    trials = NULL;
    prof_threads_set_hooks(NULL);
    unwatch_regions();
    prof_causal_unwatch_samples(timeout_ns);
    prof_delays_stop();
    return has_tried;
}

static bool fail(struct prof_source_status *status, const char *reason)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, reason, NULL);
    return false;
}

static bool begin_experiments(const struct prof_causal_options *options,
                              struct prof_source_status *status)
{
    trials = NULL; /* after a fork, they are the parent's */
    if (candidates)
        prof_candidates_clear(candidates);
    else
        candidates = calloc(1, sizeof *candidates);
    if (!candidates)
        return fail(status, "out of memory");
    prof_progress_reset();
    if (prof_delays_start())
        return fail(status, prof_local_last_error());
    prof_threads_set_hooks(&thread_hooks);

    /* Regions are watched in any case: their ends are more chances to pay. */
    bool on_regions = options->target_type == PROF_CAUSAL_REGION;
    if (!watch_regions(on_regions ? candidates : NULL, options->progress_region))
        return fail(status, "too many sources observe regions");
    if ((!on_regions || options->progress_function) &&
        !prof_causal_watch_samples(options, on_regions ? NULL : candidates, status))
        return false;
    if (prof_trials_start(options, candidates, &trials))
        return fail(status, prof_local_last_error());

    if (!prof_delays_see_pthread_calls())
        prof_source_status_set(
            status, PROF_SOURCE_DEGRADED,
            "pthread calls are not followed, so gains in threads that others wait for are missed",
            "use prof run, or link with prof::wrap (pkg-config: prof-wrap)");
    return true;
}

static bool start(void *options, struct prof_source_status *status)
{
    pthread_mutex_lock(&mutex);
    bool is_user = users || begin_experiments(options, status);
    if (!is_user)
        end_experiments(PROF_SECOND);
    else if (users++)
        *status = first_status;
    else
        first_status = *status;
    pthread_mutex_unlock(&mutex);
    return is_user;
}

/* Why the results are fewer than the user expects, or NULL. */
static const char *shortcoming(bool has_tried)
{
    struct prof_progress_points points;
    prof_progress_read(&points);
    if (!points.count)
        return "no progress point was reached";
    if (!has_tried)
        return "the program ended, or ran nothing that may be tried, before the first experiment";
    if (prof_delays_missed_a_thread())
        return "threads past the limit of 4096 were not delayed";
    if (points.has_overflowed)
        return "progress points past the limit of 64 were ignored";
    if (atomic_load(&candidates->has_overflowed))
        return "targets past the limit of 4096 were never tried";
    return NULL;
}

static void stop(void *options, uint64_t timeout_ns)
{
    (void)options;
    pthread_mutex_lock(&mutex);
    const char *reason = --users ? NULL : shortcoming(end_experiments(timeout_ns));
    pthread_mutex_unlock(&mutex);
    if (reason) {
        /* No remedy, and so no warning: every shell and helper of a job would print one. */
        struct prof_source_status status;
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED, reason, NULL);
        prof_source_report("causal", &status);
    }
}

static void forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    users = 0;
    prof_delays_forget();
    unwatch_regions();
    prof_causal_forget_samples();
    prof_causal_names_forget();
    prof_progress_forget();
}

static const struct prof_causal_api api = {
    .size = sizeof api,
    .progress = prof_progress_visit,
    .scope_begin = prof_delays_scope_begin,
    .scope_end = prof_delays_scope_end,
    .waking = prof_delays_waking,
    .waiting = prof_delays_waiting,
    .waited = prof_delays_waited,
};

const struct prof_source prof_causal_source = {
    .name = "causal",
    .settings = prof_causal_settings,
    .probe = probe,
    .create = create,
    .start = start,
    .stop = stop,
    .destroy = free,
    .forget = forget,
    .api = &api,
};

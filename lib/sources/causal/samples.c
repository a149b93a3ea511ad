#include "sources/causal/samples.h"

#include "base/module.h"
#include "sources/causal/places.h"
#include "sources/causal/progress.h"
#include "sources/sampling/observer.h"
#include "sources/sampling/sampler.h"
#include "symbols/core/demangle.h"
#include "symbols/core/object.h"

#include <prof/causal.h>

#include <stdio.h>

/* Not a round number, which could keep step with the program. */
#define FREQUENCY 997

static struct watch {
    pthread_mutex_t mutex; /* a last sample may still be under way at the stop */
    bool is_on;
    struct prof_places places;
    struct prof_candidates *candidates;
    const char *progress_function;
} watch = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Time in the system's libraries goes to the code that called them, which the user can change. */
static struct prof_place attribute(const struct prof_taken_sample *sample)
{
    for (size_t i = 0; i < sample->frame_count; i++) {
        struct prof_place place = prof_places_find(&watch.places, sample->frames[i]);
        if (place.owner != PROF_PLACE_SYSTEM)
            return place;
    }
    return prof_places_find(&watch.places, sample->frames[0]);
}

/* A C++ function may be given without its parameters. */
static bool is_progress(const char *function)
{
    if (!function || !watch.progress_function)
        return false;
    size_t length = strlen(watch.progress_function);
    return strncmp(function, watch.progress_function, length) == 0 &&
           (function[length] == '\0' || function[length] == '(');
}

static void count_sample(const struct prof_taken_sample *sample, struct prof_place place)
{
    const char *name = NULL;
    if (watch.candidates)
        name = watch.places.wants_lines ? place.line : place.function;
    if (name)
        prof_candidates_add_sample(watch.candidates, name);
    struct prof_causal_moment moment;
    if (prof_delays_add_sample(sample->tid, name, sample->time_ns, sample->period_ns, &moment) &&
        is_progress(place.function))
        prof_progress_count(watch.progress_function, moment);
}

static void taken(const struct prof_taken_sample *sample)
{
    prof_lock(&watch.mutex);
    if (watch.is_on && sample->frame_count) {
        struct prof_place place = attribute(sample);
        if (place.owner != PROF_PLACE_PROFILER)
            count_sample(sample, place);
    }
    prof_unlock(&watch.mutex);
}

static const struct prof_sample_observer observer = {
    .frequency = FREQUENCY, .interval_ns = PROF_MILLISECOND, .taken = taken};

/* With the shortest timeout: the sampler may need a lock that the calling thread holds. */
static void collect(void)
{
    prof_cpu_sampler_flush(1);
}

void prof_causal_probe_samples(struct prof_source_status *status)
{
    const char *problem = prof_elfutils_load();
    if (!problem)
        return;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL,
                           prof_library_remedy(PROF_HAVE_ELFUTILS
                                                   ? "install elfutils (libdw1), or use regions"
                                                   : "build prof with libdw-dev, or use regions"));
    snprintf(status->reason, sizeof status->reason, "functions and lines need elfutils, but %s",
             problem);
}

static void release(void)
{
    prof_lock(&watch.mutex);
    prof_places_free(&watch.places);
    watch.is_on = false;
    prof_unlock(&watch.mutex);
}

bool prof_causal_watch_samples(const struct prof_causal_options *options,
                               struct prof_candidates *candidates,
                               struct prof_source_status *status)
{
    if (prof_elfutils_load()) {
        prof_causal_probe_samples(status);
        return false;
    }
    prof_demangle_prepare();
    prof_lock(&watch.mutex);
    watch.is_on = true;
    watch.candidates = candidates;
    watch.places.wants_lines = options->target_type == PROF_CAUSAL_LINE;
    watch.progress_function = options->progress_function;
    prof_unlock(&watch.mutex);

    bool observes = prof_sampling_observe(&observer, status);
    if (!observes)
        release();
    else if (candidates)
        prof_delays_collect_samples_with(collect);
    return observes;
}

void prof_causal_unwatch_samples(uint64_t timeout_ns)
{
    if (!watch.is_on)
        return;
    prof_delays_collect_samples_with(NULL);
    prof_sampling_stop_observing(timeout_ns);
    release();
}

void prof_causal_forget_samples(void)
{
    /* The sampler may have been changing `watch` at the fork. The old one is kept only for leak
     * checkers to find. */
    static volatile struct watch abandoned;
    abandoned = watch;
    (void)abandoned;
    watch = (struct watch){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

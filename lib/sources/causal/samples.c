#include "sources/causal/samples.h"

#include "base/demangle.h"
#include "base/map.h"
#include "base/module.h"
#include "sources/causal/places.h"
#include "sources/causal/progress.h"
#include "sources/sampling/observer.h"
#include "sources/sampling/sampler.h"

#include <prof/causal.h>

/* Not a round number, which could keep step with the program. */
#define FREQUENCY 997

static struct watch {
    pthread_mutex_t mutex; /* a last sample may still be under way at the stop */
    struct prof_places *places;
    struct prof_census *census;
    bool wants_lines;
    const char *progress_function;

    struct prof_map bias_of_module; /* the inverse of what is added to its frames' addresses */
    struct prof_map place_of_frame; /* an index into `known_places`, plus 1 */
    struct prof_bytes known_places;
} watch = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* A sample gives its innermost frame both as a frame and as an address. */
static void learn_module(const struct prof_taken_sample *sample)
{
    uint32_t module = PROF_FRAME_MODULE(sample->frames[0]);
    uint64_t bias = sample->instruction_pointer - PROF_FRAME_ADDRESS(sample->frames[0]);
    if (module && prof_map_get(&watch.bias_of_module, module) != ~bias &&
        prof_map_set(&watch.bias_of_module, module, ~bias))
        prof_places_refresh(watch.places);
}

static struct prof_place place_of(uint64_t frame)
{
    struct prof_place place = {.owner = PROF_PLACE_SYSTEM};
    uint32_t module = PROF_FRAME_MODULE(frame);
    uint64_t inverse_bias = module ? prof_map_get(&watch.bias_of_module, module) : 0;
    if (!inverse_bias)
        return place;
    uint64_t number = prof_map_get(&watch.place_of_frame, frame);
    if (number) {
        memcpy(&place, watch.known_places.data + (number - 1) * sizeof place, sizeof place);
        return place;
    }
    place = prof_places_find(watch.places, PROF_FRAME_ADDRESS(frame) + ~inverse_bias);
    prof_bytes_put(&watch.known_places, &place, sizeof place);
    if (!watch.known_places.failed)
        prof_map_set(&watch.place_of_frame, frame, watch.known_places.size / sizeof place);
    return place;
}

/* Time in the system's libraries goes to the code that called them, which the user can change. */
static struct prof_place attribute(const struct prof_taken_sample *sample)
{
    for (size_t i = 0; i < sample->frame_count; i++) {
        struct prof_place place = place_of(sample->frames[i]);
        if (place.owner != PROF_PLACE_SYSTEM)
            return place;
    }
    return place_of(sample->frames[0]);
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
    if (watch.census)
        name = watch.wants_lines ? place.line : place.function;
    if (name)
        prof_census_add_sample(watch.census, name);
    struct prof_causal_moment moment;
    if (prof_delays_add_sample(sample->tid, name, sample->time_ns, sample->period_ns, &moment) &&
        is_progress(place.function))
        prof_progress_count(watch.progress_function, moment);
}

static void taken(const struct prof_taken_sample *sample)
{
    prof_lock(&watch.mutex);
    if (watch.places && sample->frame_count) {
        learn_module(sample);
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
    if (!prof_places_are_available())
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "functions and lines need libdw.so.1, which cannot be loaded",
                               prof_library_remedy("install elfutils (libdw1), or use regions"));
}

static void release(void)
{
    prof_lock(&watch.mutex);
    prof_places_destroy(watch.places);
    watch.places = NULL;
    prof_map_free(&watch.bias_of_module);
    prof_map_free(&watch.place_of_frame);
    prof_bytes_free(&watch.known_places);
    prof_unlock(&watch.mutex);
}

bool prof_causal_watch_samples(const struct prof_causal_options *options,
                               struct prof_census *census, struct prof_source_status *status)
{
    bool wants_lines = options->target_type == PROF_CAUSAL_LINE;
    struct prof_places *places = prof_places_create(wants_lines);
    if (!places) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "out of memory", NULL);
        prof_causal_probe_samples(status);
        return false;
    }
    prof_demangle_prepare();
    prof_lock(&watch.mutex);
    watch.places = places;
    watch.census = census;
    watch.wants_lines = wants_lines;
    watch.progress_function = options->progress_function;
    prof_unlock(&watch.mutex);

    bool observes = prof_sampling_observe(&observer, status);
    if (!observes)
        release();
    else if (census)
        prof_delays_collect_samples_with(collect);
    return observes;
}

void prof_causal_unwatch_samples(uint64_t timeout_ns)
{
    if (!watch.places)
        return;
    prof_delays_collect_samples_with(NULL);
    prof_sampling_stop_observing(timeout_ns);
    release();
}

void prof_causal_forget_samples(void)
{
    /* The sampler may have been changing any of it. It is kept only for leak checkers to find. */
    static volatile struct watch abandoned;
    abandoned = watch;
    (void)abandoned;
    watch = (struct watch){.mutex = PTHREAD_MUTEX_INITIALIZER};
}

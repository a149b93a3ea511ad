#include "sources/causal/trials.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/isolation.h"
#include "base/map.h"
#include "session/source.h"
#include "sources/causal/measurement.h"

#include <stdlib.h>

#define LOOKS_PER_DURATION 10

/* The smallest share of the samples that gets a trial. Code with less cannot gain much, and is lost
 * in the noise. */
#define SMALLEST_SHARE_TO_TRY 0.01
#define SMALLEST_SHARE_TO_NOTE 0.001

struct prof_trials {
    struct prof_causal_options options;
    struct prof_candidates *candidates;
    struct prof_gpu_filter only;
    struct prof_measurement measurement;
    uint64_t random;
    bool has_tried;

    struct prof_periodic runner;
};

static _Atomic uint64_t last_trial;

static bool has_region_targets(const struct prof_trials *trials)
{
    return trials->options.target_type == PROF_CAUSAL_REGION;
}

static bool run_experiment(struct prof_trials *trials, prof_causal_experiment *experiment)
{
    struct prof_measurement *measurement = &trials->measurement;
    uint64_t duration_ns = trials->options.duration_ns;
    prof_delays_begin_experiment(experiment->name, experiment->speedup_percent);
    prof_measurement_begin(measurement, prof_local_now(), duration_ns);
    do {
        if (!prof_periodic_rest(&trials->runner, duration_ns / LOOKS_PER_DURATION))
            return false;
        prof_progress_read(&measurement->last);
    } while (!prof_measurement_look(measurement, prof_local_now()));

    bool has_result = false;
    for (size_t point = 0; point < measurement->last.count; point++) {
        if (prof_measurement_result(measurement, point, experiment)) {
            prof_capture_emit(&experiment->header);
            has_result = true;
        }
    }
    return has_result;
}

static void run_trial(struct prof_trials *trials, const char *target, uint64_t number)
{
    /* The one that is not copied is the baseline. */
    uint8_t speedups[PROF_CAUSAL_MAX_SPEEDUPS + 1] = {0};
    memcpy(speedups, trials->options.speedups, trials->options.speedup_count);
    prof_causal_experiment experiment = {
        .header = {.size = sizeof experiment, .kind = PROF_KIND_CAUSAL_EXPERIMENT},
        .name = target,
        .target_type = trials->options.target_type,
        .trial = number,
    };
    for (size_t left = trials->options.speedup_count + 1; left; left--) {
        size_t drawn = prof_mix(prof_mix(++trials->random)) % left;
        experiment.speedup_percent = speedups[drawn];
        speedups[drawn] = speedups[left - 1];
        if (!run_experiment(trials, &experiment))
            break;
    }
    prof_delays_begin_experiment(NULL, 0);
}

static void record_presence(const struct prof_trials *trials, uint64_t number, uint64_t start_ns)
{
    prof_causal_presence presence = {
        .header = {.size = sizeof presence, .kind = PROF_KIND_CAUSAL_PRESENCE},
        .start_ns = start_ns,
        .end_ns = prof_local_now(),
        .target_type = trials->options.target_type,
        .trial = number,
    };
    double smallest_share = has_region_targets(trials) ? 0 : SMALLEST_SHARE_TO_NOTE;
    for (size_t i = 0; i < PROF_CANDIDATES_PLACES; i++) {
        const struct prof_candidate *entry = &trials->candidates->entries[i];
        presence.name = atomic_load(&entry->name);
        presence.samples = has_region_targets(trials) ? 0 : entry->counted_hits;
        if (entry->share > smallest_share)
            prof_capture_emit(&presence.header);
    }
}

static uint64_t count_visits(struct prof_trials *trials)
{
    struct prof_progress_points *points = &trials->measurement.last;
    prof_progress_read(points);
    uint64_t visits = 0;
    for (size_t i = 0; i < points->count; i++)
        visits += points->points[i].visits;
    return visits;
}

/* Nothing is slowed down while there is no progress to measure. */
static void await_progress(struct prof_trials *trials, uint64_t visits_before)
{
    while (prof_periodic_rest(&trials->runner, trials->options.duration_ns) &&
           count_visits(trials) == visits_before)
        continue;
}

/* A round without a trial only watches, for what to try next. */
static void run(void *argument)
{
    struct prof_trials *trials = argument;
    double smallest_share = has_region_targets(trials) ? 0 : SMALLEST_SHARE_TO_TRY;
    const char *target = NULL;
    while (!atomic_load(&trials->runner.must_stop)) {
        uint64_t number = atomic_fetch_add(&last_trial, 1) + 1;
        uint64_t start_ns = prof_local_now();
        uint64_t visits_before = count_visits(trials);
        if (target)
            run_trial(trials, target, number);
        else
            await_progress(trials, visits_before);
        trials->has_tried |= target != NULL;
        prof_candidates_count(trials->candidates);
        if (trials->has_tried)
            record_presence(trials, number, start_ns);
        target = count_visits(trials) == visits_before
                     ? NULL
                     : prof_candidates_choose(trials->candidates, &trials->only, smallest_share);
    }
}

static void destroy(struct prof_trials *trials)
{
    prof_gpu_filter_free(&trials->only);
    free(trials);
}

int prof_trials_start(const struct prof_causal_options *options, struct prof_candidates *candidates,
                      struct prof_trials **trials)
{
    struct prof_trials *made = calloc(1, sizeof *made);
    if (!made)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot start experiments");
    made->options = *options;
    made->candidates = candidates;
    made->random = prof_local_now();
    int error = options->only && !prof_gpu_filter_add_names(&made->only, options->only)
                    ? PROF_FAIL_SYSTEM(ENOMEM, "cannot start experiments")
                    : prof_spawn_isolated(&made->runner.thread, "prof-causal", run, made);
    if (error)
        destroy(made);
    else
        *trials = made;
    return error;
}

bool prof_trials_stop(struct prof_trials *trials)
{
    if (!trials)
        return false;
    prof_periodic_stop(&trials->runner);
    bool has_tried = trials->has_tried;
    destroy(trials);
    return has_tried;
}

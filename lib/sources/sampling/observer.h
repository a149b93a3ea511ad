/* For a source that acts on CPU samples while the program runs. */
#ifndef PROF_SOURCES_SAMPLING_OBSERVER_H
#define PROF_SOURCES_SAMPLING_OBSERVER_H

#include "session/source.h"

#include <prof/sampling.h>

struct prof_taken_sample {
    uint32_t tid;
    uint64_t time_ns;
    uint64_t period_ns;
    /* As in prof_cpu_sample, so ready for a record. Their modules have been described. */
    const uint64_t *frames;
    size_t frame_count;
};

struct prof_sample_observer {
    uint32_t frequency;   /* in Hz; used unless a session's cpu-sample has set one */
    uint64_t interval_ns; /* empty the buffers at least this often; 0 leaves it to the sampler */
    /* On the sampler's thread, each thread's samples in order. It may emit, but should not wait. */
    void (*taken)(const struct prof_taken_sample *sample);
};

/* From a source's `start`: samples every thread, even if no session asked for cpu-sample, in which
 * case no sample is recorded. One observer at a time. False, and why in `status`, if it cannot. */
bool prof_sampling_observe(const struct prof_sample_observer *observer,
                           struct prof_source_status *status);

/* From its `stop`, if that gave true. No call of `taken` starts afterwards. A fork does this too.
 */
void prof_sampling_stop_observing(uint64_t timeout_ns);

#endif
